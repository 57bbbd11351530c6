"""The options that `show` and `explore` share."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.errors import InputError


def _html_file(path: Path) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a page's name must end in .html.")
    return path


PageFile = Annotated[
    Path, typer.Option("--output", "-o", help="The page to write.", metavar="FILE.html", callback=_html_file)
]
Rows = Annotated[
    str | None, typer.Option(help="Only these rows of the run, such as 7,100-200.", metavar="RANGES")
]
Sample = Annotated[
    int | None, typer.Option(help="Only this many reports, drawn at random.", metavar="N", min=1)
]
