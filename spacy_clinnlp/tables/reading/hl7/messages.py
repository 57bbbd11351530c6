"""From the lines of a file to whole messages: framing, character sets and continuations."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from spacy_clinnlp.tables.reading.composing import DEBRIS
from spacy_clinnlp.tables.reading.documents.content import Unreadable
from spacy_clinnlp.tables.reading.hl7.syntax import Segment, Syntax, syntax_of
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, UNDECODED

SEGMENT_NAME = re.compile(r"[A-Z][A-Z\d]{2}")

_OPENING_SEGMENTS = ("MSH", "FHS", "FTS", "BHS", "BTS")
_FRAME_END = "\x1c"
_FRAMING = "\x0b\x1c\x1a\ufeff\r\n"
_HEADER_IN_LINE = re.compile(r"MSH\|\^~\\&#?\|")
_MAX_WAITING = 1000
_HEADLESS = "the HL7 message continues one that is not before it in the file"
_UNFINISHED = "the rest of the HL7 message, to which DSC points, is not in the file"


class Message(NamedTuple):
    """With an `error`, the segments are those that could be read, and there may be no syntax."""

    syntax: Syntax | None
    segments: list[Segment]
    error: str = ""


def whole_messages(lines: Iterable[str], assumed_encoding: Callable[[], str]) -> Iterator[Message]:
    """Each message, with the messages that continue it. Bytes that are not UTF-8 come as surrogates."""
    waiting: dict[str, Message] = {}
    for texts in _split(lines):
        try:
            syntax, segments = _parsed(texts, assumed_encoding)
        except Unreadable as error:
            yield Message(None, [], str(error))
            continue
        message = Message(syntax, segments)
        if pointer := syntax.first(segments[0], 14):
            start = waiting.pop(pointer, message._replace(segments=segments[:1], error=_HEADLESS))
            start.segments.extend(segments[1:])
            message = start
        last = message.segments[-1]
        if last[0] != "DSC" or not (pointer := syntax.first(last, 1)) or syntax.first(last, 2) == "I":
            yield message._replace(segments=_with_additions(message.segments, syntax))
            continue
        if pointer in waiting or len(waiting) == _MAX_WAITING:
            yield waiting.pop(pointer if pointer in waiting else next(iter(waiting)))._replace(
                error=_UNFINISHED
            )
        del message.segments[-1]
        waiting[pointer] = message
    yield from (message._replace(error=_UNFINISHED) for message in waiting.values())


def _parsed(texts: list[str], assumed_encoding: Callable[[], str]) -> tuple[Syntax, list[Segment]]:
    syntax = syntax_of(texts[0])
    if sum(map(len, texts)) > 4 * MAX_RECORD_LENGTH:
        raise Unreadable(f"the HL7 message is longer than {4 * MAX_RECORD_LENGTH:,} characters")
    if any(not text.isascii() and UNDECODED.search(text) for text in texts):
        encoding = syntax.encoding or assumed_encoding()
        texts = [syntax.decoded(text.encode(errors="surrogateescape"), encoding) for text in texts]
    return syntax, list(map(syntax.segment, texts))


def _with_additions(segments: list[Segment], syntax: Syntax) -> list[Segment]:
    """An ADD segment goes on from the very character at which the one before it stopped."""
    if all(segment[0] != "ADD" for segment in segments):
        return segments
    pieces: list[list[str]] = []
    for segment in segments[1:]:
        if segment[0] == "ADD" and pieces:
            pieces[-1].append(syntax.field.join(segment[1:]))
        else:
            pieces.append([syntax.field.join(segment)])
    return [segments[0], *(syntax.segment("".join(piece)) for piece in pieces)]


def _split(lines: Iterable[str]) -> Iterator[list[str]]:
    """The segments of each message. Segments whose header is lost come as a message too; comments do not."""
    message: list[list[str]] = []
    separator = "|"
    for framed in lines:
        line = _unframed(framed, separator)
        is_opening = line.startswith(_OPENING_SEGMENTS) and not line[3:4].isalnum() and line[3:4] != " "
        if is_opening:
            if message:
                yield list(map("\n".join, message))
            message = [[line]] if line.startswith("MSH") else []
            separator = line[3:4] or separator
        elif line == "ADD" or (line[3:4] == separator and SEGMENT_NAME.match(line)):
            message.append([line])
        elif message and line:
            # Some senders leave a line break in a field unescaped.
            message[-1].append(line)
        # A sender that waits for its answer has sent nothing after the end of the frame.
        if message and framed.rstrip("\r\n").endswith(_FRAME_END):
            yield list(map("\n".join, message))
            message = []
    if message:
        yield list(map("\n".join, message))


def _unframed(line: str, separator: str) -> str:
    line = (DEBRIS.sub("", line) if "\x1b" in line else line).strip(_FRAMING)
    # Messages that were pasted from a log or a document may be indented, or follow a time.
    if line[:1].isspace() and line.lstrip()[3:4] == separator:
        return line.lstrip()
    header = _HEADER_IN_LINE.search(line, 1, 200)
    return line[header.start() :] if header and separator not in line[: header.start()] else line
