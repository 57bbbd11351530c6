"""HL7 v2's syntax: segments into fields, and escapes into text.

python-hl7 builds an object for every component, which takes longer than labelling the report, and it drops
the text after a lone backslash.
"""

import re
from functools import lru_cache

from spacy_clinnlp.tables.reading.documents.content import Unreadable

# A segment's name and then its fields, so that OBX-5 is at 5.
Segment = list[str]

NULL = '""'

_HEADER = re.compile(r"MSH(\W)(\W)(\W)(\W)(\W?)")
_LAYOUT = {".br": "\n", ".sp": "\n", ".ce": "\n", ".sk": " ", ".in": "    ", ".ti": "    "}
_HEX = r"X(?:[\dA-Fa-f]{2})+"
_OTHER_ESCAPES = r"[FRSTEHNP]|[CM](?:[\dA-Fa-f]{2}){2,3}|\.(?:br|fi|nf|ce|(?:sp|sk|in|ti) ?[+-]?\d*)"
_ASCII_ESCAPE = "C2842"
# Table 0211 of the standard, by the names that Python lacks. Many senders say ASCII whatever they send.
_CHARSETS = {
    "": "", "ASCII": "", "UNICODE": "utf-8", "UNICODE UTF-8": "utf-8", "UNICODE UTF-16": "utf-8",
    "UNICODE UTF-32": "utf-8", "8859/1": "cp1252", "GB 18030-2000": "gb18030", "KS X 1001": "euc_kr",
    "BIG-5": "big5", "ISO IR6": "", "ISO IR14": "shift_jis",
}  # fmt: skip


class Syntax:
    """Takes segments apart by the separators that their message declares.

    >>> syntax = syntax_of("MSH|^~\\\\&|RIS")
    >>> segment = syntax.segment("PID|1||7^^^A~8^^^B|R \\\\T\\\\ D")
    >>> syntax.components(segment, 3), syntax.text(segment, 4)
    ([['7', '', '', 'A'], ['8', '', '', 'B']], 'R & D')
    """

    def __init__(self, separators: tuple[str, ...], charset: str) -> None:
        self.field, self.component, self.repetition, self._escape, subcomponent = separators
        self.subcomponent = "&" if subcomponent in ("", self.field) else subcomponent
        self.encoding = _CHARSETS.get(charset, charset.replace("8859/", "iso8859-"))
        mark = re.escape(self._escape)
        # The bytes of one character may each have an escape of their own.
        self._escapes = re.compile(f"{mark}({_HEX}(?:{mark}{mark}{_HEX})*|{_OTHER_ESCAPES}){mark}")
        self._meanings = {
            **_LAYOUT,
            **dict(zip("FSRET", [*separators[:4], self.subcomponent], strict=True)),
            "P": "#",
        }

    def segment(self, text: str) -> Segment:
        fields = text.split(self.field)
        if fields[0] == "MSH":
            # The separator itself counts as the header's first field.
            fields.insert(1, self.field)
        return fields

    def repetitions(self, segment: Segment, number: int) -> list[str]:
        if number >= len(segment) or not segment[number]:
            return []
        return [part for part in segment[number].split(self.repetition) if part != NULL]

    def components(self, segment: Segment, number: int) -> list[list[str]]:
        """The components of each repetition, with their escapes read."""
        parts = self.repetitions(segment, number)
        return [list(map(self.unescaped, part.split(self.component))) for part in parts]

    def first(self, segment: Segment, number: int) -> str:
        """The first component of a field's first repetition."""
        if number >= len(segment):
            return ""
        return segment[number].partition(self.repetition)[0].partition(self.component)[0].strip()

    def text(self, segment: Segment, number: int) -> str:
        """A field of text, with a line for each repetition."""
        return self.unescaped("\n".join(self.repetitions(segment, number)))

    def unescaped(self, text: str) -> str:
        if self._escape not in text:
            return text
        return self._escapes.sub(self._meaning, text).replace("\r\n", "\n").replace("\r", "\n")

    def _meaning(self, escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "CM" and code != _ASCII_ESCAPE:
            raise Unreadable("the HL7 message switches between character sets")
        if code[0] != "X":
            return self._meanings.get(code[:3], "")
        data = bytes.fromhex(code.replace(self._escape, "").replace("X", ""))
        # With no character set named, a lone byte is Western, as it cannot be UTF-8.
        is_utf8 = data.decode(errors="ignore").encode() == data
        return self.decoded(data, "utf-8" if is_utf8 else "cp1252")

    def decoded(self, data: bytes, assumed: str) -> str:
        try:
            return data.decode(self.encoding or assumed, "surrogateescape")
        except (LookupError, ValueError):
            raise Unreadable("MSH-18 names a character set that cannot be read; give --encoding") from None


_syntax = lru_cache(maxsize=16)(Syntax)


def syntax_of(header: str) -> Syntax:
    separators = _HEADER.match(header)
    if not separators:
        raise Unreadable("the HL7 message has no valid MSH segment")
    charset = "".join(header.split(separators[1])[17:18]).partition(separators[3])[0]
    return _syntax(separators.groups(), charset.strip().upper())
