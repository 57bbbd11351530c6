"""HL7 v2 result messages. Each order (OBR) with its observations (OBX) is one report."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import hl7

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.reading.composing import opening_section
from spacy_clinnlp.tables.reading.formats.values import NO_TEXT_ATTACHMENT, attachment_text, maskable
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
_MESSAGE_START = re.compile(r"MSH\W{4}")
_BATCH_SEGMENTS = ("FHS", "FTS", "BHS", "BTS")
_FRAMING = "\x0b\x1c\x1a\ufeff\n"
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z\d]{2}")
_ESCAPE = r"(?:[FRSTEHN]|X(?:[\dA-Fa-f]{2})+|\.(?:br|fi|nf|ce|(?:sp|sk|in|ti) ?[+-]?\d*))"


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    with open_text(source, options.encoding) as text:
        messages = _messages(lines_of(text, MAX_RECORD_LENGTH, source.name), source)
        yield Table(
            source.name,
            _HEADER,
            (record for segments in messages for record in _records(segments)),
            text_columns=["text"],
            identifier_columns=["names"],
            patient_column="patient_id",
            status_column="status",
        )


def _messages(lines: Iterable[str], source: Source) -> Iterator[list[list[str]]]:
    """Each message's segments, each as its lines. Segments whose header is lost come as a message too."""
    message: list[list[str]] = []
    separator = "|"
    started = False
    for line in lines:
        line = line.strip(_FRAMING)
        if line.startswith(("MSH", *_BATCH_SEGMENTS)) and not line[3:4].isalnum() and line[3:4] != " ":
            if message:
                yield message
            message = [[line]] if line.startswith("MSH") else []
            separator, started = line[3:4] or separator, True
        elif line[3:4] == separator and _SEGMENT_NAME.match(line):
            message.append([line])
        elif message and line:
            # Some senders leave a line break in a field unescaped.
            message[-1].append(line)
        elif line.strip():
            message.append([line])
    if not started and not source.is_member:
        raise InputError(f"{source.name}: holds no HL7 message.")
    if message:
        yield message


@dataclass
class _Order:
    patient: hl7.Segment | None
    request: hl7.Segment | None
    results: list[hl7.Segment] = field(default_factory=list)


def _records(segments: list[list[str]]) -> list[Record]:
    if not _MESSAGE_START.match(segments[0][0]):
        return [Record((), "the HL7 message has no valid MSH segment")]
    try:
        message = hl7.parse("\r".join("\n".join(lines) for lines in segments))
        kind = _component(message[0], 9)
        if kind not in ("ORU", "MDM"):
            return [] if _SEGMENT_NAME.fullmatch(kind) else [Record((), "the HL7 message states no type")]
        return [_report(message, order) for order in _orders(message)] or [
            Record((), "the HL7 message has no result")
        ]
    except (hl7.HL7Exception, AssertionError, LookupError, ValueError):
        return [Record((), "the HL7 message is not valid")]


def _orders(message: hl7.Message) -> list[_Order]:
    orders: list[_Order] = []
    patient = current = None
    for segment in message:
        name = str(segment[0])
        if name == "PID":
            patient, current = segment, None
        elif name == "OBR" or (name == "OBX" and current is None):
            current = _Order(patient, segment if name == "OBR" else None)
            orders.append(current)
        if name in ("OBX", "NTE") and current is not None:
            current.results.append(segment)
    return orders


def _repetitions(segment: hl7.Segment | None, number: int) -> list[str]:
    if segment is None or len(segment) <= number:
        return []
    return [str(part) for part in segment[number]]


def _components(segment: hl7.Segment | None, number: int) -> list[list[str]]:
    return [part.split(segment.separators[3]) for part in _repetitions(segment, number)] if segment else []


def _component(segment: hl7.Segment | None, number: int) -> str:
    repetitions = _components(segment, number)
    return repetitions[0][0].strip() if repetitions else ""


def _unescaped(message: hl7.Message, text: str) -> str:
    """The library drops the text after a lone backslash, and logs it. So it gets one escape at a time."""

    def replace(match: re.Match[str]) -> str:
        code = match[0][1:-1]
        if code in ("H", "N"):
            return ""
        return message.unescape(f"{message.esc}{code[:3] if code[0] == '.' else code}{message.esc}")

    escape = re.escape(message.esc)
    return re.sub(escape + _ESCAPE + escape, replace, text).replace("\r\n", "\n").replace("\r", "\n")


def _report(message: hl7.Message, order: _Order) -> Record:
    observations = [segment for segment in order.results if str(segment[0]) == "OBX"]
    codes = [_component(segment, 11) for segment in observations]
    withdrawn = bool(codes) and all(code in _WITHDRAWN for code in codes)
    standing = [code for code in codes if code not in _WITHDRAWN]
    code = "W" if withdrawn else _component(order.request, 25) or max(standing, key=_caution, default="")
    accession = _component(order.request, 3) or _component(order.request, 2)
    names = [" ".join(filter(None, [*name[1:3], name[0]])) for name in _components(order.patient, 5)]
    numbers = [number[0] for place in (2, 3, 18, 19) for number in _components(order.patient, place)]
    cells = [
        _component(message[0], 10),
        _STATUSES.get(code, "unknown"),
        _component(order.patient, 3) or _component(order.patient, 2),
        accession,
        _component(order.request, 7),
        "\n".join(
            filter(None, [*names, *(part for each in [*numbers, accession] for part in maskable(each))])
        ),
    ]
    cells = [_unescaped(message, cell) for cell in cells]
    results = [each for each in order.results if withdrawn or _component(each, 11) not in _WITHDRAWN]
    if any(columns.is_prose(" ".join(_repetitions(each, 6))) for each in observations):
        return Record(cells, "a field separator in the text is not escaped")
    text = "\n".join(_lines(message, results))
    kinds = {_component(segment, 2) for segment in observations}
    has_own_text = any(_value(message, segment).strip() for segment in observations)
    if not has_own_text and kinds & {"ED", "RP"}:
        return Record(cells, NO_TEXT_ATTACHMENT)
    if not has_own_text and kinds - {"TX", "FT", "ST", ""}:
        return Record(cells, "the report has only coded results, and no text")
    return Record([*cells, text])


def _caution(code: str) -> bool:
    """A report with one line that is not final is not final."""
    return code not in ("F", "")


def _lines(message: hl7.Message, results: Iterable[hl7.Segment]) -> Iterator[str]:
    section = None
    for segment in results:
        value = _value(message, segment)
        if value.strip() and str(segment[0]) == "OBX":
            # Text with no section of its own must not fall under the section before it.
            heading = _heading(segment) or (section and "FINDINGS")
            if heading != section and heading and not opening_section(value):
                value = f"{heading}: {value}"
            section = heading
        if value or _component(segment, 2) in ("TX", "FT", "ST"):
            yield value


def _heading(observation: hl7.Segment) -> str | None:
    for part in re.split(r"[\^&]", "^".join(_repetitions(observation, 3))):
        if part in _SECTIONS:
            return _SECTIONS[part]
        section = columns.section_of(part)
        if section and section[1] not in ("exam", "technique"):
            return section[0]
    return None


def _value(message: hl7.Message, segment: hl7.Segment) -> str:
    kind = _component(segment, 2)
    if str(segment[0]) == "NTE":
        return _unescaped(message, "\n".join(_repetitions(segment, 3)))
    if kind == "ED":
        for _, family, subtype, encoding, data, *_ in filter(
            lambda parts: len(parts) > 4, _components(segment, 5)
        ):
            media_type = f"{family}/{subtype}".lower()
            if encoding.lower() == "base64" and media_type.endswith(("plain", "html", "txt", "text/")):
                return attachment_text(_unescaped(message, data), media_type)
    if kind not in ("TX", "FT", "ST", ""):
        return ""
    # Two quotes are the standard's null.
    return _unescaped(message, "\n".join(part for part in _repetitions(segment, 5) if part != '""'))
