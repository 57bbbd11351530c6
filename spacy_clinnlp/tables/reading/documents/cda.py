"""An HL7 CDA document: the narrative of each section, and the observations that say more than it does."""

from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from spacy_clinnlp.tables.reading import identifiers
from spacy_clinnlp.tables.reading.documents import html, layout
from spacy_clinnlp.tables.reading.documents.content import (
    Document,
    Unreadable,
    coded_words,
    decoded_base64,
    distinct,
    qualified,
    statement,
    words_of,
)
from spacy_clinnlp.tables.reading.documents.markup import name_of, text_of

ReadEmbedded = Callable[[bytes, str], Document]

_AS_HTML = {"paragraph": "p", "item": "li", "list": "ul", "footnote": "aside", "content": "span"}
_ROLES_OF_THINGS = ("Organization", "Place", "place", "location", "Device", "playingEntity", "Material")
_NOT_FINDINGS = ("DGIMG", "ROIOVL")


def read(root: Element, read_embedded: ReadEmbedded) -> Document:
    known = list(_identifiers(root))
    texts = [text_of(root.find("{*}title"))]
    for body in root.iterfind("{*}component/{*}nonXMLBody/{*}text"):
        inner = _attachment(body, read_embedded)
        texts.append(inner.text)
        known += inner.identifiers
    for section in root.iterfind(".//{*}section"):
        texts.append(_section_text(section))
    return Document(
        layout.tidy("\n\n".join(texts)),
        known,
        patient_id=_attribute(root, "recordTarget/patientRole/id", "extension"),
        accession=_attribute(root, "inFulfillmentOf/order/id", "extension"),
        date=_attribute(root, "effectiveTime", "value"),
    )


def _attribute(element: Element, path: str, name: str) -> str:
    found = element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return "" if found is None else found.get(name, "")


def _attachment(body: Element, read_embedded: ReadEmbedded) -> Document:
    data = text_of(body)
    if not data or body.get("compression"):
        raise Unreadable("the CDA document's body is compressed, or held elsewhere")
    if body.get("representation") == "B64":
        return read_embedded(decoded_base64(data), body.get("mediaType", ""))
    return read_embedded(data.encode(), f"{body.get('mediaType', '')}; charset=utf-8")


def _section_text(section: Element) -> str:
    block = section.find("{*}text")
    narrative = "" if block is None else html.tree_text(_as_html(block), keeps_lines=not len(block))
    # "DRIV" marks an entry from which the narrative was made.
    entries = [
        each for each in section.iterfind("{*}entry") if each.get("typeCode") != "DRIV" or not narrative
    ]
    said = set(map(words_of, narrative.replace(". ", ".\n").splitlines()))
    coded = [
        _observation_text(observation, has_narrative=bool(narrative))
        for entry in entries
        for observation in _observations(entry)
    ]
    text = "\n".join([narrative, *(line for line in distinct(coded) if words_of(line) not in said)]).strip()
    title = text_of(section.find("{*}title")) or (text and _attribute(section, "code", "displayName"))
    return f"{layout.heading(title)}\n{text}"


def _as_html(element: Element) -> html.Element:
    tag = _AS_HTML.get(name_of(element), name_of(element))
    if element.get("revised") == "delete":
        tag = "del"
    elif element.get("listType") == "ordered":
        tag = "ol"
    children: list[html.Element | str] = [element.text or ""]
    for child in element:
        children += _as_html(child), child.tail or ""
    return html.Element(tag, {}, children)


def _observations(parent: Element) -> Iterator[Element]:
    """All but the references to images, and what was withdrawn."""
    for element in parent:
        is_withdrawn = _attribute(element, "statusCode", "code") in ("nullified", "cancelled", "aborted")
        if not is_withdrawn and element.get("classCode") not in _NOT_FINDINGS:
            yield from [element] if name_of(element) == "observation" else ()
            yield from _observations(element)


def _observation_text(observation: Element, *, has_narrative: bool) -> str:
    # An entry that points into the narrative is its coded form, and says no more.
    if has_narrative and any(
        each.get("value", "")[:1] == "#" for each in observation.iterfind("{*}value//{*}reference")
    ):
        return ""
    values = [_value_text(value) for value in observation.iterfind("{*}value")]
    value = ", ".join(filter(None, values)) or text_of(observation.find("{*}text"))
    name = _attribute(observation, "code", "displayName")
    if name.lower() in ("finding", "assertion"):
        name = ""
    if observation.get("negationInd") == "true":
        return statement(value or name, "No")
    flags = [each.get("code", "") for each in observation.iterfind("{*}interpretationCode")]
    return statement(name, qualified(value, flags))


def _value_text(value: Element) -> str:
    if "code" in value.attrib:
        translated = _attribute(value, "translation", "displayName")
        return coded_words(value.get("code", ""), value.get("displayName", ""), text_of(value), translated)
    number = value.get("value", "")
    unit = value.get("unit", "1")
    return (
        {"true": "Yes", "false": "No"}.get(number)
        or text_of(value)
        or f"{number} {unit * (unit != '1')}".strip()
    )


def _identifiers(parent: Element) -> Iterator[str]:
    is_thing = any(word in name_of(parent) for word in _ROLES_OF_THINGS)
    for element in parent:
        match name_of(element):
            case "name" if not is_thing:
                parts = [text_of(part) for part in element if name_of(part) in ("given", "family")]
                yield from identifiers.person(*parts, element.text or "")
            case "addr":
                parts = [text_of(part) for part in element if name_of(part) not in ("state", "country")]
                yield from identifiers.address(*parts, element.text or "")
            case "telecom":
                yield from identifiers.contact(element.get("value", "").partition(":")[2])
            case "id":
                yield from identifiers.number(element.get("extension", ""))
            case "birthTime":
                yield from identifiers.number(element.get("value", "")[:8])
            case _:
                yield from _identifiers(element)
