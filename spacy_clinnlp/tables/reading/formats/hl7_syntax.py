"""HL7 v2's syntax: lines into messages, segments into fields, and escapes into text.

python-hl7 builds an object for every component, which takes longer than labelling the report, and it drops
the text after a lone backslash.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from spacy_clinnlp.tables.reading.composing import DEBRIS

# A segment's name and then its fields, so that OBX-5 is at 5.
Segment = list[str]

_HEADER = re.compile(r"MSH(\W)(\W)(\W)(\W)(\W?)")
_OPENING_SEGMENTS = ("MSH", "FHS", "FTS", "BHS", "BTS")
_FRAMING = "\x0b\x1c\x1a\ufeff\n"
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z\d]{2}")
_LAYOUT = {".br": "\n", ".sp": "\n", ".ce": "\n", ".sk": " ", ".in": "    ", ".ti": "    "}
_ESCAPE = r"([FRSTEHN]|X(?:[\dA-Fa-f]{2})+|\.(?:br|fi|nf|ce|(?:sp|sk|in|ti) ?[+-]?\d*))"


def is_name(text: str) -> bool:
    """Whether this could name a segment or a type of message."""
    return bool(_SEGMENT_NAME.fullmatch(text))


def split_messages(lines: Iterable[str]) -> Iterator[list[str]]:
    """The segments of each message. Segments whose header is lost come as a message too."""
    message: list[list[str]] = []
    separator = "|"
    for line in lines:
        line = (DEBRIS.sub("", line) if "\x1b" in line else line).strip(_FRAMING)
        # Messages that were pasted from a log or a document may be indented.
        if line[:1].isspace() and line.lstrip()[3:4] == separator:
            line = line.lstrip()
        if line.startswith(_OPENING_SEGMENTS) and not line[3:4].isalnum() and line[3:4] != " ":
            if message:
                yield list(map("\n".join, message))
            message = [[line]] if line.startswith("MSH") else []
            separator = line[3:4] or separator
        elif line[3:4] == separator and _SEGMENT_NAME.match(line):
            message.append([line])
        elif message and line:
            # Some senders leave a line break in a field unescaped.
            message[-1].append(line)
        elif line.strip():
            message.append([line])
    if message:
        yield list(map("\n".join, message))


class Syntax:
    """Takes segments apart by the separators that their message declares.

    >>> syntax = syntax_of("MSH|^~\\\\&|RIS")
    >>> segment = syntax.segment("PID|1||7^^^A~8^^^B|R \\\\T\\\\ D")
    >>> syntax.components(segment, 3), syntax.unescaped(segment[4])
    ([['7', '', '', 'A'], ['8', '', '', 'B']], 'R & D')
    """

    def __init__(self, field: str, component: str, repetition: str, escape: str, subcomponent: str) -> None:
        self._field, self._component, self._repetition, self._escape = field, component, repetition, escape
        self._escapes = re.compile(re.escape(escape) + _ESCAPE + re.escape(escape))
        subcomponent = "&" if subcomponent in ("", field) else subcomponent
        self._meanings = {
            **_LAYOUT,
            "F": field,
            "S": component,
            "R": repetition,
            "E": escape,
            "T": subcomponent,
        }

    def segment(self, text: str) -> Segment:
        fields = text.split(self._field)
        if fields[0] == "MSH":
            # The separator itself counts as the header's first field.
            fields.insert(1, self._field)
        return fields

    def repetitions(self, segment: Segment, number: int) -> list[str]:
        return segment[number].split(self._repetition) if number < len(segment) else []

    def components(self, segment: Segment, number: int) -> list[list[str]]:
        return [part.split(self._component) for part in self.repetitions(segment, number)]

    def first(self, segment: Segment, number: int) -> str:
        """The first component of a field's first repetition."""
        if number >= len(segment):
            return ""
        return segment[number].partition(self._repetition)[0].partition(self._component)[0].strip()

    def unescaped(self, text: str) -> str:
        if self._escape not in text:
            return text
        return self._escapes.sub(self._meaning, text).replace("\r\n", "\n").replace("\r", "\n")

    def _meaning(self, escape: re.Match[str]) -> str:
        code = escape[1]
        return (
            bytes.fromhex(code[1:]).decode("latin-1") if code[0] == "X" else self._meanings.get(code[:3], "")
        )


_syntax = lru_cache(maxsize=16)(Syntax)


def syntax_of(header: str) -> Syntax | None:
    """None if this is no valid MSH segment."""
    separators = _HEADER.match(header)
    return _syntax(*separators.groups()) if separators else None
