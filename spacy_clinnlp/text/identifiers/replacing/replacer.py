"""Gives each identifier of a text its replacement."""

import os
from dataclasses import dataclass

from spacy_clinnlp.analysis import Analysis, Identifier
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.lexicon import Lexicon
from spacy_clinnlp.text.identifiers.plain import Plain
from spacy_clinnlp.text.identifiers.sheet import IN_DOUBT

KEY_VARIABLE = "CLINNLP_KEY"
REPLACEMENTS = ("mask", "tag", "surrogate")


def secret_key() -> bytes:
    """Read anew each time, so that no object holds it when it is saved."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key:
        raise InputError(
            f"Surrogates and shifted dates need a secret key: set the environment variable {KEY_VARIABLE}."
        )
    return key.encode(errors="surrogateescape")


@dataclass(frozen=True)
class Replacer:
    replacement: str = "mask"
    shift_dates: bool = False
    day_first: bool = False

    @property
    def moves_dates(self) -> bool:
        return self.shift_dates or self.replacement == "surrogate"

    def replaced(self, analysis: Analysis, found: list[Identifier], lexicon: Lexicon) -> list[Identifier]:
        """The identifiers, each with its replacement. One that can have no better stays masked or tagged."""
        if self.replacement == "tag":
            found = [one._replace(replacement=f"[{one.kind.upper()}]") for one in found]
        if not found or not self.moves_dates:
            return found
        from spacy_clinnlp.text.identifiers.replacing import shifting, surrogates

        key = secret_key()
        written = [Plain(analysis.text[one.start : one.end]).text for one in found]
        days = surrogates.days_for(key, analysis.patient_id, analysis.text)
        dates = [text for one, text in zip(found, written, strict=True) if one.kind == "date"]
        habits = shifting.habits_of(dates, day_first=self.day_first)

        def new_value(one: Identifier, text: str) -> str | None:
            # If 2/10 was a score after all, a mask is honest, and 1/3 would be a lie.
            if one.kind == "date":
                return None if one.origin == IN_DOUBT else shifting.shift(text, days, habits)
            return (
                surrogates.surrogate(text, one.kind, key, lexicon)
                if self.replacement == "surrogate"
                else None
            )

        return [
            one._replace(replacement=new_value(one, text) or one.replacement)
            for one, text in zip(found, written, strict=True)
        ]
