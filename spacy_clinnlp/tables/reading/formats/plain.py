"""A text file, which is one report."""

from collections.abc import Iterator

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.sources import Source, file_name, open_text
from spacy_clinnlp.tables.records import MAX_REPORT_LENGTH, Header, ReadOptions, Record, Table

_HEADER = Header(["text", "file"])
_NOT_TEXT = ("%PDF-", "{\\rtf")


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    with open_text(source, options.encoding) as stream:
        text = stream.read(MAX_REPORT_LENGTH + 1)
    name = file_name(source.name)
    record = Record([text.replace("\0", " "), name])
    if text.rstrip("\0").count("\0") > 2 + len(text) // 1000 or text.startswith(_NOT_TEXT):
        if not source.is_member:
            raise InputError(f"{source.name}: is not plain text, nor a kind of file that clinnlp reads.")
        record = Record(["", name], "the file is not plain text")
    yield Table(source.name, _HEADER, [record], text_columns=["text"])
