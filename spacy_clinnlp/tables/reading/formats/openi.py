"""A report of the Open-i collection, which is one XML file."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.sources import Source
from spacy_clinnlp.tables.records import MAX_REPORT_LENGTH, Header, ReadOptions, Record, Table

MAX_XML_BYTES = 4 * MAX_REPORT_LENGTH
MAX_XML_DEPTH = 100

_SECTIONS = ("indication", "comparison", "findings", "impression")
# `uid` and `MeSH` are named and written as in the collection's usual CSV.
_HEADER = Header(["uid", "MeSH", *_SECTIONS])


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    record = _record(source.head(MAX_XML_BYTES + 1))
    if record.error and not source.is_member:
        raise InputError(f"{source.name}: {record.error}.")
    yield Table(source.name, _HEADER, [record], text_columns=_SECTIONS)


def _record(content: bytes) -> Record:
    if len(content) > MAX_XML_BYTES:
        return Record((), f"the XML file is larger than {MAX_XML_BYTES:,} bytes")
    try:
        root = fromstring(content.lstrip())
    except DefusedXmlException:
        return Record((), "the XML declares entities, which are refused")
    except ParseError as error:
        return Record((), f"the XML is not well formed at line {error.position[0]}")
    except (LookupError, ValueError):
        return Record((), "the XML declares an encoding that cannot be read")
    if _is_too_deep(root):
        return Record((), f"the XML is nested more than {MAX_XML_DEPTH} deep")
    if root.find(".//{*}Abstract") is None:
        return Record((), "the file is markup, but not an Open-i report; save it as CSV, Excel or text")
    sections = dict.fromkeys(_SECTIONS, "")
    for element in root.iterfind(".//{*}AbstractText"):
        label, text = element.get("Label", "").strip().lower(), "".join(element.itertext()).strip()
        # Text under any other label is still part of the report.
        section = label if label in sections else "findings"
        sections[section] = f"{sections[section]}\n{text}".strip()
    uid = next((element.get("id", "") for element in root.iterfind(".//{*}IUXRId")), "")
    mesh = ";".join((term.text or "").strip() for term in root.iterfind(".//{*}MeSH/{*}major"))
    return Record([uid, mesh, *sections.values()])


def _is_too_deep(root: Element) -> bool:
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        level = [child for element in level for child in element]
        if not level:
            return False
    return True
