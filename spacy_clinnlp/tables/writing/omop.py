"""Mentions as the NOTE_NLP table of the OMOP Common Data Model 5.4."""

import re
from datetime import date, datetime
from functools import lru_cache

from spacy_clinnlp import __version__
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import Row

_SHORT, _LONG = 250, 2000
_WHOLE_NUMBER = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0+)?\s*")
_CONCEPT = re.compile(r"OMOP:(\d{1,10})")
# Our columns that are modifiers, where they say something.
_MODIFIERS = (
    "kind", "label", "section", "is_negated", "is_uncertain", "is_historical", "is_hypothetical", "is_family",
    "is_qualified", "is_critical", "organ", "side", "location", "severity", "change", "size", "size_mm",
    "modality", "interval", "interval_days", "follows_up", "kb_id", "status", "value",
)  # fmt: skip
_NOT_PRESENT = ("is_negated", "is_uncertain", "is_hypothetical", "is_family")


class NoteNlp:
    """Turns the rows of mentions into numbered rows of NOTE_NLP. `note_id` names the key that they carry."""

    def __init__(self, note_id: str) -> None:
        self._note_id = note_id
        self._count = 0
        self._today = date.today()
        self.columns: dict[str, type] = {
            "note_nlp_id": int,
            "note_id": int,
            "section_concept_id": int,
            "snippet": str,
            "offset": str,
            "lexical_variant": str,
            "note_nlp_concept_id": int,
            "note_nlp_source_concept_id": int,
            "nlp_system": str,
            "nlp_date": date,
            "nlp_datetime": datetime,
            **dict.fromkeys(["term_exists", "term_temporal", "term_modifiers"], str),
        }

    def __call__(self, mention: Row) -> Row:
        self._count += 1
        concept = _CONCEPT.fullmatch(mention.get("kb_id", ""))
        exists = not (mention["kind"] == "recommendation" or any(map(mention.get, _NOT_PRESENT)))
        note_id = _WHOLE_NUMBER.fullmatch(str(mention.get(self._note_id, "")))
        if not note_id:
            raise InputError(
                f"Row {mention['row']:,}: {self._note_id} is not a whole number, as OMOP's note_id must be. "
                "Without --keep, note_id is the row number."
            )
        modifiers = [_modifier(name, mention[name]) for name in filter(mention.get, _MODIFIERS)]
        return {
            "note_nlp_id": self._count,
            "note_id": int(note_id[1]),
            # The model's concept for "no matching concept". No vocabulary ships with this package.
            "section_concept_id": 0,
            "snippet": _shortened(mention["sentence"], _SHORT, mention["text"]),
            "offset": str(mention.get("start", "")),
            "lexical_variant": _shortened(mention["text"], _SHORT),
            "note_nlp_concept_id": int(concept[1]) if concept else 0,
            "note_nlp_source_concept_id": 0,
            "nlp_system": f"spacy-clinnlp {__version__}",
            "nlp_date": self._today,
            "term_exists": "Y" if exists else "N",
            "term_temporal": "past" if mention["is_historical"] else "present",
            "term_modifiers": _shortened(";".join(modifiers), _LONG),
        }


@lru_cache(maxsize=4096, typed=True)
def _modifier(name: str, value: object) -> str:
    written = "true" if name.startswith("is_") else str(value).replace("; ", ",").replace(";", ",")
    return f"{name}={written}"


def _shortened(text: str, limit: int, around: str = "") -> str:
    """The text within a column's length, with "..." for what was left out.

    >>> _shortened("Clear lungs, but a nodule is seen at the apex.", 20, "nodule")
    '...t a nodule is ...'
    """
    if len(text) <= limit:
        return text
    start = max(text.find(around) - max(limit - len(around), 0) // 2, 0)
    if start + limit >= len(text):
        return "..." + text[3 - limit :]
    return ("..." + text[start + 3 : start + limit - 3] if start else text[: limit - 3]) + "..."
