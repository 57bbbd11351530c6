"""What passes between a run and its workers. Nothing here needs spaCy, so the run itself stays light."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_clinnlp.tables.models import ModelOptions
from spacy_clinnlp.tables.records import Columns, Row


@dataclass(frozen=True)
class Settings:
    """The pipeline to load, and the rows to make with it."""

    model: ModelOptions = field(default_factory=ModelOptions)
    mentions: bool = False
    chexpert: bool = False


class Layout(NamedTuple):
    """The columns that a pipeline fills, in the table of reports and in that of mentions."""

    columns: Columns
    mention_columns: Columns


class Result(NamedTuple):
    """One report's row, the rows of its mentions, and its error if it has one."""

    row: Row
    mentions: list[Row]
    error: str
