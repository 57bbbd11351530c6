"""What every kind of evaluation gives."""

from typing import Any, NamedTuple


class Evaluation(NamedTuple):
    """`scores` are JSON values, `page` is HTML, and `summary` is a table whose first row is its header.

    `predictions` is the text of a file with one line for each prediction.
    """

    scores: dict[str, Any]
    page: str
    summary: list[list[str]]
    predictions: str = ""
