"""The numbered lines of a user's text file, for the formats that are read line by line."""

from collections.abc import Iterator
from pathlib import Path

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.archives import Sources
from spacy_clinnlp.tables.reading.sources import lines_of, open_text, reading
from spacy_clinnlp.tables.records import UNDECODED

_LONGEST_LINE = 1_000_000


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line without the white space at its ends, after its place: "train.txt, line 3"."""
    for source in Sources([path], take_all=True):
        with reading(source.name), open_text(source, None) as text:
            for number, line in enumerate(lines_of(text, _LONGEST_LINE, source.name), start=1):
                place = f"{source.name}, line {number}"
                if UNDECODED.search(line):
                    raise InputError(f"{place}: has bytes that cannot be decoded. Save the file as UTF-8.")
                yield place, line.strip()
        yield f"{source.name}, at its end", ""
