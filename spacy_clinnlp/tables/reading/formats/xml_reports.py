"""An XML file, which is one report: of the Open-i collection, or a CDA document."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.documents import cda
from spacy_clinnlp.tables.reading.documents.content import Unreadable
from spacy_clinnlp.tables.reading.documents.kinds import read_document
from spacy_clinnlp.tables.reading.documents.markup import MAX_XML_LENGTH, name_of, parse_xml, text_of
from spacy_clinnlp.tables.reading.formats.document import tables_of
from spacy_clinnlp.tables.reading.sources import Source
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table

_SECTIONS = ("indication", "comparison", "findings", "impression")
# `uid` and `MeSH` are named and written as in the collection's usual CSV.
_HEADER = Header(["uid", "MeSH", *_SECTIONS])


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    try:
        root = parse_xml(source.head(MAX_XML_LENGTH + 1))
        if name_of(root) == "ClinicalDocument":
            return tables_of(source, lambda: cda.read(root, read_document))
        record = _openi_record(root)
    except Unreadable as reason:
        if not source.is_member:
            raise InputError(f"{source.name}: {reason}.") from None
        record = Record((), str(reason))
    return iter([Table(source.name, _HEADER, [record], text_columns=_SECTIONS, is_plain_text=True)])


def _openi_record(root: Element) -> Record:
    if root.find(".//{*}Abstract") is None:
        raise Unreadable("the file is XML, but not an Open-i report or CDA; save it as JSON, CSV or text")
    sections = dict.fromkeys(_SECTIONS, "")
    for element in root.iterfind(".//{*}AbstractText"):
        label = element.get("Label", "").strip().lower()
        # Text under any other label is still part of the report.
        section = label if label in sections else "findings"
        sections[section] = f"{sections[section]}\n{text_of(element)}".strip()
    uid = next((element.get("id", "") for element in root.iterfind(".//{*}IUXRId")), "")
    mesh = ";".join(map(text_of, root.iterfind(".//{*}MeSH/{*}major")))
    return Record([uid, mesh, *sections.values()])
