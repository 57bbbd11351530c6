"""HL7 v2 result messages. Each order (OBR) with its observations (OBX) is one report."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.reading.composing import opening_section
from spacy_clinnlp.tables.reading.formats.attachments import NO_TEXT_ATTACHMENT, attachment_text
from spacy_clinnlp.tables.reading.formats.hl7_syntax import (
    Segment,
    Syntax,
    is_name,
    split_messages,
    syntax_of,
)
from spacy_clinnlp.tables.reading.formats.values import maskable
from spacy_clinnlp.tables.reading.sources import Source, lines_of, open_text
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, Header, ReadOptions, Record, Table

_HEADER = Header(["message_id", "status", "patient_id", "accession", "date", "names", "text"])
_STATUSES = {
    "F": "final", "P": "preliminary", "R": "preliminary", "C": "corrected", "M": "corrected", "A": "partial",
    "X": "cancelled", "I": "registered", "O": "registered", "S": "registered",
    "W": "entered-in-error", "D": "entered-in-error",
}  # fmt: skip
_WITHDRAWN = ("W", "D")
# The standard's suffixes for the parts of a narrative report, and LOINC's codes for the same.
_SECTIONS = {
    "IMP": "IMPRESSION", "REC": "RECOMMENDATION", "ADT": "ADDENDUM", "19005-8": "IMPRESSION",
    "18782-3": "FINDINGS", "59776-5": "FINDINGS", "18783-1": "RECOMMENDATION", "55107-7": "ADDENDUM",
}  # fmt: skip
_TEXT_TYPES = frozenset(["TX", "FT", "ST"])


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    with open_text(source, options.encoding) as text:
        messages = split_messages(lines_of(text, MAX_RECORD_LENGTH, source.name))
        # Whatever stands before the first header comes as one message.
        first = list(islice(messages, 2))
        if not source.is_member and not any(segments[0].startswith("MSH") for segments in first):
            raise InputError(f"{source.name}: holds no HL7 message.")
        yield Table(
            source.name,
            _HEADER,
            chain.from_iterable(map(_records, chain(first, messages))),
            text_columns=["text"],
            identifier_columns=["names"],
            patient_column="patient_id",
            status_column="status",
        )


@dataclass
class _Order:
    """A segment that the message lacks is empty. `results` holds the observations and notes."""

    patient: Segment
    request: Segment
    results: list[Segment] = field(default_factory=list)


def _records(message: list[str]) -> list[Record]:
    syntax = syntax_of(message[0])
    if syntax is None:
        return [Record((), "the HL7 message has no valid MSH segment")]
    header, *segments = map(syntax.segment, message)
    kind = syntax.first(header, 9)
    if kind not in ("ORU", "MDM"):
        return [] if is_name(kind) else [Record((), "the HL7 message states no type")]
    try:
        reports = [_report(syntax, header, order) for order in _orders(segments)]
    except ValueError:
        return [Record((), "the HL7 message is not valid")]
    return reports or [Record((), "the HL7 message has no result")]


def _orders(segments: Iterable[Segment]) -> list[_Order]:
    orders: list[_Order] = []
    patient: Segment = []
    current = None
    for segment in segments:
        name = segment[0]
        if name == "PID":
            patient, current = segment, None
        elif name == "OBR" or (name == "OBX" and current is None):
            current = _Order(patient, segment if name == "OBR" else [])
            orders.append(current)
        if name in ("OBX", "NTE") and current is not None:
            current.results.append(segment)
    return orders


def _report(syntax: Syntax, header: Segment, order: _Order) -> Record:
    observations = [segment for segment in order.results if segment[0] == "OBX"]
    codes = [syntax.first(segment, 11) for segment in observations]
    standing = [code for code in codes if code not in _WITHDRAWN]
    results = order.results
    if codes and not standing:
        code = "W"
    else:
        code = syntax.first(order.request, 25) or max(standing, key=_caution, default="")
        if len(standing) < len(codes):
            results = [segment for segment in results if syntax.first(segment, 11) not in _WITHDRAWN]
    cells = _cells(syntax, header, order, _STATUSES.get(code, "unknown"))
    if any(map(_has_stray_text, observations)):
        return Record(cells, "a separator in the text is not escaped, or a segment is damaged")
    if not any(_value(syntax, segment).strip() for segment in observations):
        kinds = {syntax.first(segment, 2) for segment in observations}
        if kinds & {"ED", "RP"}:
            return Record(cells, NO_TEXT_ATTACHMENT)
        if kinds - _TEXT_TYPES - {""}:
            return Record(cells, "the report has only coded results, and no text")
    return Record([*cells, "\n".join(_lines(syntax, results))])


def _has_stray_text(observation: Segment) -> bool:
    """Whether words stand in the units, or on a line after the value, where they would go unread."""
    units, rest = "".join(observation[6:7]), " ".join(observation[6:]).partition("\n")[2]
    return bool(units and columns.is_prose(units)) or bool(rest and columns.is_prose(rest))


def _caution(code: str) -> bool:
    """A report with one line that is not final is not final."""
    return code not in ("F", "")


def _cells(syntax: Syntax, header: Segment, order: _Order, status: str) -> list[str]:
    """The cells before the text."""
    patient, request = order.patient, order.request
    accession = syntax.first(request, 3) or syntax.first(request, 2)
    names = [" ".join(filter(None, [*name[1:3], name[0]])) for name in syntax.components(patient, 5)]
    numbers = [number[0] for place in (2, 3, 18, 19) for number in syntax.components(patient, place)]
    names += [part for number in filter(None, [*numbers, accession]) for part in maskable(number)]
    cells = [
        syntax.first(header, 10),
        status,
        syntax.first(patient, 3) or syntax.first(patient, 2),
        accession,
        syntax.first(request, 7),
        "\n".join(filter(None, names)),
    ]
    return list(map(syntax.unescaped, cells))


def _lines(syntax: Syntax, results: Iterable[Segment]) -> Iterator[str]:
    section = None
    for segment in results:
        value = _value(syntax, segment)
        if segment[0] == "OBX" and value.strip():
            # Text with no section of its own must not fall under the section before it.
            heading = _heading(segment[3]) or (section and "FINDINGS")
            if heading != section and heading and not opening_section(value):
                value = f"{heading}: {value}"
            section = heading
        if value or syntax.first(segment, 2) in _TEXT_TYPES:
            yield value


@lru_cache(maxsize=256)
def _heading(observation_id: str) -> str | None:
    for part in re.split(r"[\^&~]", observation_id):
        if part in _SECTIONS:
            return _SECTIONS[part]
        section = columns.section_of(part)
        if section and section[1] not in ("exam", "technique"):
            return section[0]
    return None


def _value(syntax: Syntax, segment: Segment) -> str:
    if segment[0] == "NTE":
        return syntax.unescaped("\n".join(syntax.repetitions(segment, 3)))
    kind = syntax.first(segment, 2)
    if kind in _TEXT_TYPES or not kind:
        # Two quotes are the standard's null.
        return syntax.unescaped("\n".join([part for part in syntax.repetitions(segment, 5) if part != '""']))
    for parts in syntax.components(segment, 5) if kind == "ED" else ():
        _, family, subtype, encoding, data, *_ = *parts, "", "", "", ""
        media_type = f"{family}/{subtype}".lower()
        if encoding.lower() == "base64" and media_type.endswith(("plain", "html", "txt", "text/")):
            return attachment_text(syntax.unescaped(data), media_type)
    return ""
