"""XML, parsed with limits and with no entity expanded."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from spacy_clinnlp.tables.reading.documents.content import Unreadable

MAX_XML_LENGTH = 20 * 2**20
MAX_XML_DEPTH = 100


def parse_xml(content: bytes | str) -> Element:
    if len(content) > MAX_XML_LENGTH:
        raise Unreadable(f"the XML is larger than {MAX_XML_LENGTH:,} bytes")
    try:
        root = fromstring(content.lstrip())
    except DefusedXmlException:
        raise Unreadable("the XML declares entities, which are refused") from None
    except ParseError as error:
        raise Unreadable(f"the XML is not well formed at line {error.position[0]}") from None
    except (LookupError, ValueError):
        raise Unreadable("the XML declares an encoding that cannot be read") from None
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        level = [child for element in level for child in element]
        if not level:
            return root
    raise Unreadable(f"the XML is nested more than {MAX_XML_DEPTH} deep")


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
