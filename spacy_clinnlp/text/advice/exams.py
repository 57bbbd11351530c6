"""What kind of exam a report is of, and of which parts of the body."""

from typing import NamedTuple

from spacy_clinnlp.rules.anatomy import Part


class Exam(NamedTuple):
    """A PET/CT has two modalities. Whatever cannot be told is empty."""

    modalities: frozenset[str] = frozenset()
    parts: tuple[Part, ...] = ()
    side: str | None = None
