"""The text of an order's observations (OBX) and notes (NTE)."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from spacy_clinnlp.tables.reading.columns import is_prose, is_statement, names_text
from spacy_clinnlp.tables.reading.composing import opening_section
from spacy_clinnlp.tables.reading.documents.content import (
    BARE_ANSWER,
    HELD_ELSEWHERE,
    Unreadable,
    closed,
    coded_words,
    decoded_base64,
    heading_of,
    qualified,
    statement,
    words_of,
)
from spacy_clinnlp.tables.reading.documents.kinds import read_document, read_text
from spacy_clinnlp.tables.reading.hl7.people import IDENTIFYING_TYPES
from spacy_clinnlp.tables.reading.hl7.syntax import Segment, Syntax

TEXT_TYPES = ("TX", "FT", "ST", "")
_CODED_TYPES = ("CE", "CWE", "CNE", "CF", "ID", "IS")
# A study's UID, and the people and numbers that redaction is told of.
_UNSAID_TYPES = ("HD", *IDENTIFYING_TYPES)
_WHOLE_REPORT = re.compile(r"\b(?:report|narrative|study|document|result text)\b", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d]{2,}(?:[-/ ][^\W\d]+)*\??")
# A PDF or a Word file, in base64 or in hex.
_STARTS_FILE = re.compile(r"JVBERi0|UEsDBBQ|25504446")
_LINK_TO_TEXT = re.compile(r"\b(?:pdf|rtf|docx?|html?|te?xt|report|addendum)\b", re.IGNORECASE)


class Results:
    """Reads the segments of one order. `exam` holds the code and the name of what was ordered."""

    def __init__(self, syntax: Syntax, exam: Sequence[str]) -> None:
        self._syntax, self._exam = syntax, {name.casefold() for name in exam}
        self.identifiers: list[str] = []
        self.has_link = False

    def text(self, segments: Sequence[Segment]) -> str:
        blocks: list[str] = []
        said: set[str] = set()
        has_files = any(segment[2:3] == ["ED"] for segment in segments)
        section = ""
        for _, group in groupby(segments, self._run_key):
            run = list(group)
            if run[0][0] != "OBX":
                remarks = self._document_text("\n".join(map(self._remark, run)))
                blocks += [remarks] if remarks.strip() else []
                continue
            heading, text = self._observation(run)
            # A report often comes twice: as lines of text, and as a file.
            if has_files:
                if self._syntax.first(run[0], 2) == "ED" and words_of(text) in said:
                    continue
                said.add(words_of(text))
            if text.strip():
                # Text with no section of its own must not fall under the section before it.
                heading = heading or (section and "FINDINGS")
                if heading not in ("", section) and not opening_section(text):
                    text = f"{heading}: {text}"
                section = heading
            if text or self._syntax.first(run[0], 2) in TEXT_TYPES:
                blocks.append(text)
        return "\n".join(blocks)

    def _run_key(self, segment: Segment) -> tuple[str, ...]:
        """Segments in a row with the same type and name are the lines, or the chunks, of one value."""
        return (segment[0], *segment[2:4]) if segment[0] == "OBX" else (segment[0],)

    def _remark(self, segment: Segment) -> str:
        """A note, or the sentences of a segment that a site defined for itself."""
        if segment[0] == "NTE":
            return self._syntax.text(segment, 3)
        parts = (self._syntax.components(segment, place) for place in range(1, len(segment)))
        texts = (part for field in parts for value in field for part in value)
        return "\n".join(closed(text) for text in texts if is_remark(text))

    def _observation(self, run: list[Segment]) -> tuple[str, str]:
        """The heading that a run of segments goes under, if any, and its text."""
        syntax, kind = self._syntax, self._syntax.first(run[0], 2)
        # Its text, the text of its other code, and then the codes, which may end in a suffix such as &IMP.
        parts = [*next(iter(syntax.components(run[0], 3)), []), *[""] * 5]
        names = [parts[1], parts[4], *parts[0].split(syntax.subcomponent), parts[3]]
        names += parts[1].split(syntax.subcomponent)[1:]
        heading = heading_of(*names)
        if kind in _UNSAID_TYPES:
            return "", ""
        if kind == "RP":
            self.has_link = True
            if _LINK_TO_TEXT.search(" ".join(part for segment in run for part in segment[3:6])):
                raise Unreadable(HELD_ELSEWHERE)
            return "", ""
        if kind not in (*TEXT_TYPES, "ED"):
            values = list(filter(None, map(self._value, run)))
            return heading, "\n".join(statement(self._label(names, value), value) for value in values)
        lines = "\n".join(syntax.text(segment, 5) for segment in run)
        text = self._attachments(run) if kind == "ED" else self._document_text(lines)
        label = self._label(names, text) if text.strip() else ""
        if len(run) == 1 and BARE_ANSWER.fullmatch(text):
            return heading, statement(label, self._qualified(run[0], text.rstrip(". ")))
        remarks = filter(None, dict.fromkeys(self._qualified(segment, "") for segment in run))
        return heading, "\n".join(
            [f"{label}: {text}" if label else text, *(closed(each.capitalize()) for each in remarks)]
        )

    def _label(self, names: Sequence[str], value: str) -> str:
        """The name that a value needs: "Pneumothorax" for "Present", but not the exam's for a report."""
        name = names[0] or names[1] or next(filter(_NAME.fullmatch, names), "")
        if not name or name == "GDT" or names_text(name) or heading_of(name):
            return ""
        is_title = name.casefold() in self._exam or _WHOLE_REPORT.search(name)
        return "" if is_title and not BARE_ANSWER.fullmatch(value) else name

    def _value(self, segment: Segment) -> str:
        kind, values = self._syntax.first(segment, 2), self._syntax.components(segment, 5)
        if kind in _CODED_TYPES:
            # The code, its text, the text of another code, and the original text.
            texts = [
                coded_words(parts[0] or "".join(parts[3:4]), *parts[1:2], *parts[4:5], *parts[8:9])
                for parts in values
            ]
            texts += [parts[8] for parts in values if len(parts) > 8 and parts[8] not in texts]
        else:
            texts = [("" if kind == "SN" else "-" if kind == "NR" else " ").join(parts) for parts in values]
        return self._qualified(segment, "; ".join(filter(None, texts)))

    def _qualified(self, segment: Segment, value: str) -> str:
        syntax = self._syntax
        unit = next((parts[0] or "".join(parts[1:2]) for parts in syntax.components(segment, 6)), "")
        flags = [parts[0] or "".join(parts[1:2]) for parts in syntax.components(segment, 8)]
        measured = f"{value} {unit}".strip() if value else ""
        return qualified(measured, flags, syntax.text(segment, 7) if value else "")

    def _document_text(self, text: str) -> str:
        document = read_text(text)
        self.identifiers += document.identifiers
        return document.text

    def _attachments(self, run: list[Segment]) -> str:
        texts = []
        for media_type, content in self._files(run):
            document = read_document(content, media_type)
            self.identifiers += document.identifiers
            texts.append(document.text)
        return "\n".join({words_of(text): text for text in texts}.values())

    def _files(self, run: list[Segment]) -> Iterator[tuple[str, bytes]]:
        """Each repetition is a file. A later segment goes on with the last, unless it starts one anew."""
        files: list[tuple[str, str, list[str]]] = []
        for segment in run:
            for index, parts in enumerate(self._syntax.components(segment, 5)):
                _, family, subtype, encoding, *data = [*parts, *[""] * (5 - len(parts))]
                piece = self._syntax.component.join(data)
                if not (piece if len(parts) > 1 else files):
                    raise Unreadable("an attachment of the HL7 message is empty, or is not laid out as ED")
                kind = (f"{family}/{subtype}".lower(), encoding.lower())
                if len(parts) == 1:
                    files[-1][2].append(parts[0])
                elif files and not index and files[-1][:2] == kind and not _STARTS_FILE.match(piece):
                    files[-1][2].append(piece)
                else:
                    files.append((*kind, [piece]))
        for media_type, encoding, pieces in files:
            charset = "utf-8" if encoding in ("a", "") else self._syntax.encoding
            is_plain = charset and ("plain" in media_type or encoding in ("a", ""))
            yield media_type + (f"; charset={charset}" if is_plain else ""), _decoded(pieces, encoding)


def _decoded(pieces: list[str], encoding: str) -> bytes:
    if encoding == "base64":
        # Senders encode each chunk by itself, or cut one encoding anywhere.
        parts = re.split(r"(?<==)(?=[^=])", "".join("".join(pieces).split()))
        return b"".join(map(decoded_base64, parts))
    if encoding in ("a", ""):
        return "\n".join(pieces).encode(errors="surrogateescape")
    try:
        if encoding == "hex":
            return bytes.fromhex("".join(pieces))
    except ValueError:
        pass
    raise Unreadable("an attachment of the HL7 message is not in its stated encoding: A, Hex or Base64")


def is_remark(text: str) -> bool:
    """Whether a field that should hold a code, a number or a name holds a statement."""
    return is_statement(text) or is_prose(text) or (len(text.split()) > 1 and text.split()[-1].islower())
