"""Noticing an unescaped separator or line break, which moves text to where it would go unread."""

import re
from collections.abc import Iterable

from spacy_clinnlp.tables.reading.columns import is_statement
from spacy_clinnlp.tables.reading.documents.content import Unreadable
from spacy_clinnlp.tables.reading.hl7.results import TEXT_TYPES
from spacy_clinnlp.tables.reading.hl7.syntax import Segment, Syntax

# The segments of result messages and documents, in any version. A site's own begin with Z.
_SEGMENTS = frozenset([
    "MSH", "MSA", "ERR", "QAK", "QRD", "QRF", "SFT", "UAC", "ARV", "EVN", "PID", "PD1", "MRG", "PRT", "ROL",
    "NK1", "PV1", "PV2", "GT1", "IN1", "IN2", "IN3", "AL1", "IAM", "DG1", "PR1", "OH1", "OH2", "OH3", "OH4",
    "GSP", "GSR", "GSC", "ORC", "OBR", "NTE", "TQ1", "TQ2", "CTD", "PRD", "OBX", "TXA", "CON", "FT1", "CTI",
    "SPM", "SAC", "INV", "TCD", "SID", "IPC", "BLG", "ACC", "DB1", "DEV", "REL", "DSC",
])  # fmt: skip
_WORD = re.compile(r"[^\W\d_]{3}")
_STATUS_WORD = re.compile("final|prelim(?:inary)?|corrected|amended", re.IGNORECASE)
_LONG_WORD = re.compile(r"[^\W\d_]{4}")
# OBX-9 to OBX-14 hold numbers, one-letter codes and times.
_WORDLESS = (9, 10, 11, 12, 14)
_STATUSES = frozenset("ABCDFINOPRSUVWX")


def check_segments(segments: Iterable[Segment], syntax: Syntax) -> None:
    for segment in segments:
        if _is_damaged(segment, syntax):
            raise Unreadable(
                "a separator or a line break in the text is not escaped, or a segment is damaged"
            )


def _is_damaged(segment: Segment, syntax: Syntax) -> bool:
    name = segment[0]
    if name not in _SEGMENTS:
        return not name.startswith("Z")
    value = {"OBX": 5, "NTE": 3}.get(name)
    # A line break in the text itself loses nothing.
    if "\n" in "".join(segment) and any(
        "\n" in field and _WORD.search(field.partition("\n")[2])
        for at, field in enumerate(segment)
        if at != value
    ):
        return True
    if name == "NTE":
        # NTE-4 is a code, with any words in its later components.
        kind = "".join(segment[4:5])
        return is_statement("".join(segment[2:3])) or (
            syntax.component not in kind and bool(_LONG_WORD.search(kind))
        )
    return name == "OBX" and _has_stray_text(segment, syntax)


def _has_stray_text(observation: Segment, syntax: Syntax) -> bool:
    if not _WORD.search("".join(observation[6:])) and not any(observation[4:5] + observation[6:7]):
        return False
    codes = [syntax.first(observation, place) for place in _WORDLESS]
    if any(_WORD.search(code) and not _STATUS_WORD.fullmatch(code) for code in codes):
        return True
    if is_statement(syntax.first(observation, 4)) or is_statement(syntax.first(observation, 13)):
        return True
    if syntax.first(observation, 2) not in TEXT_TYPES:
        return False
    # Each stray separator pushes the status one field to the right.
    moved = next((place for place in range(12, len(observation)) if observation[place] in _STATUSES), 0)
    if moved and observation[11] not in _STATUSES and _WORD.search("".join(observation[6:moved])):
        return True
    # Only a number has units, and only a short answer has a reference range.
    value, unit, reference = (syntax.text(observation, place).strip() for place in (5, 6, 7))
    is_number = value[-1:].isdigit() and len(value.split()) == 1
    is_answer = (
        len(value.split()) == 1 and not value.endswith(".") and len(syntax.first(observation, 11)) == 1
    )
    return bool((unit and not is_number) or (_WORD.search(reference) and not (is_number or is_answer)))
