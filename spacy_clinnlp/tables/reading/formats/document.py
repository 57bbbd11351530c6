"""A file that is one report: plain text, RTF, Word, PDF, HTML, Markdown, CDA or DICOM."""

from collections.abc import Callable, Iterator

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.documents.content import Document, NoReport, Unreadable
from spacy_clinnlp.tables.reading.documents.kinds import MAX_DOCUMENT_BYTES, read_document
from spacy_clinnlp.tables.reading.sources import Source, file_name
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table

_HEADER = Header(["text", "file", "status", "patient_id", "accession", "date", "names"])
_BARE_HEADER = Header(_HEADER.names[:2])
_WITH_HEADER = (".dcm", ".xml", ".cda", ".ccda")
_MEDIA_TYPES = {
    ".htm": "html",
    ".html": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".pdf": "pdf",
    ".docx": "wordprocessingml",
}


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    media_type = _MEDIA_TYPES.get(source.ending, "") + (
        f"; charset={options.encoding}" if options.encoding else ""
    )
    return tables_of(
        source, lambda: read_document(source.head(MAX_DOCUMENT_BYTES + 1), media_type, options.notify)
    )


def tables_of(source: Source, read_whole: Callable[[], Document]) -> Iterator[Table]:
    """A document that cannot be read fails its own row, whether it was named or found in a folder."""
    name = file_name(source.name)
    try:
        document = read_whole()
        known = "\n".join(dict.fromkeys(document.identifiers))
        record = Record(
            [
                document.text,
                name,
                document.status,
                document.patient_id,
                document.accession,
                document.date,
                known,
            ]
        )
    except NoReport as reason:
        if not source.is_member:
            raise InputError(f"{source.name}: {reason}.") from None
        source.notify("DICOM images hold no report, and are skipped.")
        return
    except Unreadable as reason:
        record = Record(["", name], str(reason))
    # A failed report of these formats has their columns too, so that it costs only its own row.
    if source.ending in _WITH_HEADER or any(record.values[2:]):
        yield Table(
            source.name,
            _HEADER,
            [record],
            text_columns=["text"],
            identifier_columns=["names"],
            patient_column="patient_id",
            status_column="status",
            is_plain_text=True,
        )
    else:
        yield Table(source.name, _BARE_HEADER, [record], text_columns=["text"], is_plain_text=True)
