"""Writing the several files of one result together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from spacy_clinnlp.tables.writing.atomic import whole_files


def beside(path: Path, *endings: str) -> list[Path]:
    """A path for each ending, with the stem of `path`.

    >>> [each.name for each in beside(Path("v1.2.html"), ".json", ".html") + beside(Path("v1.2"), ".json")]
    ['v1.2.json', 'v1.2.html', 'v1.2.json']
    """
    stem = path.stem if path.suffix.lower() in endings else path.name
    return [path.parent / f"{stem}{ending}" for ending in endings]


@contextmanager
def write_texts(outputs: Sequence[Path], inputs: Sequence[Path]) -> Iterator[list[str]]:
    """A list to fill with a text for each output. Bad paths are refused first; all are written or none."""
    with whole_files(outputs, inputs) as drafts:
        texts: list[str] = []
        yield texts
        for draft, text in zip(drafts, texts, strict=False):
            draft.write_text(text, encoding="utf-8", newline="\n")
