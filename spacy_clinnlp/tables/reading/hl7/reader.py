"""Each order (OBR) of a result message with its observations, and each document (TXA), is one report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.documents.content import HELD_ELSEWHERE, Unreadable, closed, words_of
from spacy_clinnlp.tables.reading.hl7.damage import check_segments
from spacy_clinnlp.tables.reading.hl7.messages import SEGMENT_NAME, Message, whole_messages
from spacy_clinnlp.tables.reading.hl7.people import identifiers_in
from spacy_clinnlp.tables.reading.hl7.results import Results
from spacy_clinnlp.tables.reading.hl7.syntax import Segment, Syntax
from spacy_clinnlp.tables.reading.sources import Source, lines_of, open_text
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, Header, Notify, ReadOptions, Record, Table

_HEADER = Header(["message_id", "status", "patient_id", "accession", "date", "exam", "names", "text"])
_RESULT_TYPES = ("ORU", "OUL", "ORF", "MDM")
# Each field has a table of its own: "A" is partial for an order, and amended for an observation.
_ORDER_STATUS = {  # OBR-25, table 0123
    "F": "final", "P": "preliminary", "R": "preliminary", "A": "partial", "C": "corrected", "M": "corrected",
    "O": "registered", "I": "registered", "S": "registered", "N": "registered", "X": "cancelled",
    "D": "entered-in-error", "W": "entered-in-error",
}  # fmt: skip
_OBSERVATION_STATUS = {  # OBX-11, table 0085. The first that any observation has is the report's.
    "P": "preliminary", "R": "preliminary", "S": "partial", "C": "corrected", "A": "amended", "B": "appended",
    "F": "final", "U": "final", "V": "final", "I": "registered", "X": "cancelled",
}  # fmt: skip
_DELETED = ("W", "D")
_COMPLETION = {  # TXA-17, table 0271
    "AU": "final", "LA": "final", "PA": "preliminary", "DI": "preliminary", "DO": "preliminary",
    "IN": "partial", "IP": "partial",
}  # fmt: skip
_AVAILABILITY = {"CA": "cancelled", "OB": "superseded"}  # TXA-19, table 0273
# Each order reads the segments of its patient again.
_MAX_SHARED_SEGMENTS = 100_000
_CANCELLING_EVENT = "T11"
_CANCELLED_ORDER = ("CA", "OC", "CR")


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    # Each message names its own character set, unless the whole file has been saved in wide characters.
    encoding = options.encoding or (source.encoding if b"\0" in source.head(64) else "utf-8")
    with open_text(source, encoding) as text:
        lines = lines_of(text, MAX_RECORD_LENGTH, source.name)
        messages = whole_messages(lines, lambda: options.encoding or source.legacy_encoding())
        first = next(messages, None)
        if first is None and not source.is_member:
            raise InputError(f"{source.name}: holds no HL7 message.")
        yield table(source.name, chain(filter(None, [first]), messages), options.notify)


def table(source: str, messages: Iterable[Message], notify: Notify) -> Table:
    return Table(
        source,
        _HEADER,
        (record for message in messages for record in _records(message, notify)),
        text_columns=["text"],
        identifier_columns=["names"],
        patient_column="patient_id",
        status_column="status",
        is_plain_text=True,
    )


@dataclass
class _Order:
    """`shared` holds the segments that stand above all of a patient's orders, and `own` those of this one."""

    shared: list[Segment]
    own: list[Segment] = field(default_factory=list)

    def __getitem__(self, name: str) -> Segment:
        """The first segment of a name, which is empty if there is none."""
        return next((segment for segment in chain(self.own, self.shared) if segment[0] == name), [])


def _records(message: Message, notify: Notify) -> list[Record]:
    syntax, segments, error = message
    if syntax is None:
        return [Record((), error)]
    kind = syntax.first(segments[0], 9)
    if not SEGMENT_NAME.fullmatch(kind):
        return [Record((), "the HL7 message states no type")]
    if kind not in _RESULT_TYPES:
        notify("HL7 messages that carry no result, such as ADT and ORM, are skipped.")
        return []
    orders = _orders(segments, is_document=kind == "MDM")
    if sum(len(order.shared) for order in orders) > _MAX_SHARED_SEGMENTS:
        return [Record((), "the HL7 message has too many orders")]
    reports = [_report(syntax, order, error) for order in orders]
    return reports or [Record((), error or "the HL7 message has no result")]


def _orders(segments: list[Segment], *, is_document: bool) -> list[_Order]:
    """A document is one report, however many orders it answers."""
    orders: list[_Order] = []
    shared: list[Segment] = []
    names: set[str] = set()
    for segment in segments:
        name = segment[0]
        if name == "PID" and names:
            shared, names = segments[:1], set()
        is_next = (name in ("ORC", "OBR") and not names.isdisjoint({name, "OBX"})) and not is_document
        if is_next or (name in ("ORC", "OBR", "OBX", "TXA") and not names):
            orders.append(_Order(shared))
            names = set()
        elif not names:
            shared.append(segment)
            continue
        orders[-1].own.append(segment)
        names.add(name)
    return orders


def _report(syntax: Syntax, order: _Order, error: str) -> Record:
    request, document, patient = order["OBR"], order["TXA"], order["PID"]
    cells = [
        syntax.first(order["MSH"], 10),
        _status(syntax, order),
        syntax.first(patient, 3) or syntax.first(patient, 2),
        syntax.first(request, 3) or syntax.first(request, 2) or syntax.first(document, 15),
        syntax.first(request, 7) or syntax.first(document, 4),
    ]
    try:
        cells = list(map(syntax.unescaped, cells))
        if error:
            raise Unreadable(error)
        segments = [*order.shared, *order.own]
        check_segments(segments, syntax)
        exam = next(iter(syntax.components(request, 4)), [""])[:2]
        results = Results(syntax, exam)
        text = _text(syntax, order, results)
        known = dict.fromkeys([*identifiers_in(segments, syntax), *results.identifiers])
    except Unreadable as reason:
        return Record(cells, str(reason))
    return Record([*cells, exam[-1] or exam[0], "\n".join(known), text])


def _text(syntax: Syntax, order: _Order, results: Results) -> str:
    segments = [
        each for each in chain(order.shared, order.own) if each[0] in ("OBX", "NTE") or each[0][0] == "Z"
    ]
    text = results.text(_standing(syntax, segments))
    if order["TXA"] and not order["OBX"]:
        raise Unreadable("the HL7 message announces a document, and does not hold it")
    if not text.strip():
        if results.has_link:
            raise Unreadable(HELD_ELSEWHERE)
        return ""
    # Why the exam was ordered: its clinical information, and the words of its coded reasons.
    reasons = [
        "".join(parts[1:2]) or (parts[0] if not any(map(str.isdigit, parts[0])) or " " in parts[0] else "")
        for place in (13, 31)
        for parts in syntax.components(order["OBR"], place)
    ]
    said = words_of(text) if reasons else ""
    reasons = [
        closed(reason)
        for reason in dict.fromkeys(reasons)
        if len(reason) > 1 and words_of(reason) not in said
    ]
    return f"{text}\n\nINDICATION: {' '.join(reasons)}" if reasons else text


def _standing(syntax: Syntax, segments: list[Segment]) -> list[Segment]:
    """Without the deleted observations and their notes, unless the whole report was deleted."""
    kept, is_deleted = [], False
    for segment in segments:
        if segment[0] == "OBX":
            is_deleted = syntax.first(segment, 11) in _DELETED
        if not is_deleted or segment[0][0] == "Z":
            kept.append(segment)
    return kept if any(segment[0] == "OBX" for segment in kept) else segments


def _status(syntax: Syntax, order: _Order) -> str:
    codes = {syntax.first(segment, 11) for segment in order.own if segment[0] == "OBX"}
    if codes and codes.issubset(_DELETED):
        return "entered-in-error"
    if _CANCELLING_EVENT in "".join(order["MSH"][9:10]):
        return "cancelled"
    # One observation that could not be made does not cancel the others.
    telling = codes if codes == {"X"} else codes - {"X"}
    is_cancelled = not codes and syntax.first(order["ORC"], 1) in _CANCELLED_ORDER
    return (
        _AVAILABILITY.get(syntax.first(order["TXA"], 19))
        or _COMPLETION.get(syntax.first(order["TXA"], 17))
        or _ORDER_STATUS.get(syntax.first(order["OBR"], 25))
        or next((status for code, status in _OBSERVATION_STATUS.items() if code in telling), None)
        or ("cancelled" if is_cancelled else "unknown")
    )
