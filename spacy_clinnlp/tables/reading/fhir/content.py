"""Everything that a FHIR report says: its attachments, narrative, observations, notes and conclusion."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_clinnlp.tables.reading.columns import is_statement
from spacy_clinnlp.tables.reading.composing import opening_section
from spacy_clinnlp.tables.reading.documents.content import (
    HELD_ELSEWHERE,
    Unreadable,
    closed,
    coded_words,
    decoded_base64,
    distinct,
    heading_of,
    qualified,
    statement,
    words_of,
)
from spacy_clinnlp.tables.reading.documents.html import html_text
from spacy_clinnlp.tables.reading.documents.kinds import read_document, read_text
from spacy_clinnlp.tables.reading.documents.layout import heading
from spacy_clinnlp.tables.reading.fhir.references import Resource, Scope, each
from spacy_clinnlp.tables.records import WITHDRAWN_STATUSES

# How the usual servers and publishing tools mark a narrative that only lists the resource's own elements.
_GENERATED = re.compile(r"Generated Narrative|class=.hapi")
_ELEMENT_LINE = re.compile(
    r"(id|status|category|code|subject|effective\w*|issued|performer|identifier|conclusion\w*|result|encounter):",
    re.IGNORECASE,
)
_CONCLUDING = re.compile(r"\b(?:impression|conclusion)s?\b:?")
_MAX_OBSERVATIONS = 5000


class Content:
    """Reads one report. The documents inside it may name more people, who gather in `identifiers`."""

    def __init__(self, report: Resource, scope: Scope) -> None:
        self._report, self._scope = report, scope
        self._seen: set[str] = set()
        self._lacks_results = False
        self.identifiers: list[str] = []

    def text(self) -> str:
        report = self._report
        _check_modifiers(report)
        attachments = [
            *each(report.get("presentedForm")),
            *(part["attachment"] for part in each(report.get("content"))),
        ]
        whole = [*map(self._attachment, attachments), *self._composition()]
        whole = distinct([*whole, _narrative(report)])
        results = list(self._results())
        # An attachment or a narrative is the whole report, so it stands for the results that did not come.
        if self._lacks_results and not whole:
            raise Unreadable("an Observation that the report refers to is not among the inputs")
        body = "\n\n".join(distinct([*whole, "\n".join(_under_headings(results)), *self._remarks(report)]))
        concepts = [*each(report.get("conclusionCode")), *each(report.get("codedDiagnosis"))]
        conclusions = [self._markup(report.get("conclusion")).strip(), *map(closed, map(_concept, concepts))]
        # "Pneumothorax is not seen" does not conclude "Pneumothorax", so whole sentences are compared.
        concluded = [part.lstrip() for part in _CONCLUDING.split(_comparable(body), maxsplit=20)]
        conclusions = distinct(conclusions)
        conclusion = "\n".join(
            text for text in conclusions if not any(part.startswith(_comparable(text)) for part in concluded)
        )
        if body.strip() and conclusion:
            return f"{body.rstrip()}\n\nIMPRESSION: {conclusion}"
        return body or conclusion

    def _markup(self, text: str | None) -> str:
        document = read_text(text or "")
        self.identifiers += document.identifiers
        return document.text

    def _attachment(self, attachment: Resource) -> str:
        if not attachment.get("data"):
            found = self._scope.resolve({"reference": attachment.get("url")})
            if len(found) != 1 or not (data := found[0].get("data") or found[0].get("content")):
                raise Unreadable(HELD_ELSEWHERE)
            attachment = {**found[0], **attachment, "data": data}
        document = read_document(
            decoded_base64(attachment["data"]), (attachment.get("contentType") or "").lower()
        )
        self.identifiers += document.identifiers
        return document.text

    def _composition(self) -> Iterator[str]:
        for reference in each(self._report.get("composition")):
            found = self._scope.resolve(reference)
            self._lacks_results |= len(found) != 1
            for composition in found[:1]:
                yield "\n\n".join(_sections(composition))

    def _remarks(self, resource: Resource) -> Iterator[str]:
        """Notes, comments on pictures, and sentences in a description or an extension."""
        for note in each(resource.get("note")):
            yield self._markup(note.get("text"))
        for owner in [resource, *each(resource.get("media")), *each(resource.get("image"))]:
            yield self._markup(owner.get("comment"))
        extensions = each(resource.get("extension"))
        extensions += [inner for outer in extensions for inner in each(outer.get("extension"))]
        texts = [extension.get("valueString") or extension.get("valueMarkdown") for extension in extensions]
        yield from (
            self._markup(text)
            for text in [resource.get("description"), *texts]
            if text and is_statement(text)
        )

    def _results(self) -> Iterator[tuple[str, str]]:
        """The heading, if any, and the text of each observation."""
        yield from self._referred(each(self._report.get("result")))
        for part in each(self._report.get("contained")):
            if part.get("resourceType") == "Observation":
                yield from self._referred([{"reference": f"#{part.get('id')}"}])

    def _referred(self, references: list[Resource]) -> Iterator[tuple[str, str]]:
        for reference in references:
            key = str(reference.get("reference") or reference)
            if key in self._seen:
                continue
            self._seen.add(key)
            if len(self._seen) > _MAX_OBSERVATIONS:
                raise Unreadable(f"the report has more than {_MAX_OBSERVATIONS:,} observations")
            found = self._scope.resolve(reference)
            if len(found) != 1:
                self._lacks_results = True
                display = reference.get("display") or ""
                yield "", "" if heading_of(display) else closed(display)
            elif found[0].get("status") not in WITHDRAWN_STATUSES:
                yield from self._observation(found[0])

    def _observation(self, observation: Resource) -> Iterator[tuple[str, str]]:
        _check_modifiers(observation)
        code = observation.get("code") or {}
        codings = each(code.get("coding"))
        name = code.get("text") or next(
            (coding["display"] for coding in codings if coding.get("display")), ""
        )
        section = heading_of(*(coding.get("code") or "" for coding in codings), name)
        members = [
            *each(observation.get("hasMember")),
            *(link["target"] for link in each(observation.get("related"))),
        ]
        parts = each(observation.get("component"))
        value = ", ".join(
            filter(
                None,
                (self._value(key, value) for key, value in observation.items() if key.startswith("value")),
            )
        )
        if value and not name and not section and not is_statement(value):
            name = _concept(code)
        sites = ", ".join(map(_concept, each(observation.get("bodySite"))))
        flags = [_flag(concept) for concept in each(observation.get("interpretation"))]
        ranges = "; ".join(map(_range, each(observation.get("referenceRange")))) if value else ""
        said = qualified(value, flags, ranges)
        # With no value, the code itself is what was observed.
        if said or not (members or parts or section or observation.get("dataAbsentReason")):
            name = "" if heading_of(name) else name
            label = f"{name} ({sites})" if name and sites else name
            yield section, statement(label, f"{said} ({sites})" if sites and not name else said)
        for text in [*self._remarks(observation), _narrative(observation, only_additional=True)]:
            yield section, text
        for part in parts:
            yield from self._observation(part)
        yield from self._referred(members)

    def _value(self, key: str, value: Any) -> str:
        match key.removeprefix("value"):
            case "String" | "Markdown":
                return self._markup(value)
            case "CodeableConcept":
                return _concept(value)
            case "Boolean":
                return "Yes" if value else "No"
            case "Quantity":
                return _quantity(value)
            case "Range":
                return _range(value)
            case "Ratio":
                return f"{_quantity(value.get('numerator'))} / {_quantity(value.get('denominator'))}"
            case "Attachment":
                return self._attachment(value)
            case "Reference":
                raise Unreadable(HELD_ELSEWHERE)
        # A period or a sampled trace has no words.
        return value if isinstance(value, str) else ""


def _check_modifiers(resource: Resource) -> None:
    if resource.get("modifierExtension"):
        raise Unreadable("the FHIR resource has a modifier extension, which may change its meaning")


def _under_headings(results: list[tuple[str, str]]) -> Iterator[str]:
    current = ""
    for section, text in results:
        if text:
            section = section or (current and "FINDINGS")
            yield f"{section}: {text}" if section != current and not opening_section(text) else text
            current = section


def _sections(parent: Resource) -> Iterator[str]:
    for section in each(parent.get("section")):
        yield heading(section.get("title") or "")
        yield html_text((section.get("text") or {}).get("div") or "")
        yield from _sections(section)


def _narrative(resource: Resource, *, only_additional: bool = False) -> str:
    """What the narrative adds. "code: CT for pulmonary embolism" is metadata, and no finding."""
    narrative = resource.get("text") or {}
    markup, status = narrative.get("div") or "", narrative.get("status")
    if status == "empty" or (status == "generated" and (only_additional or _GENERATED.search(markup))):
        return ""
    text = html_text(markup)
    if status != "generated" and not _GENERATED.search(markup):
        return text
    title = (resource.get("code") or {}).get("text")
    own = {words_of(text) for text in (resource.get("conclusion"), title) if text}
    elements = {name.lower()[:9] for name in resource}

    def is_metadata(line: str) -> bool:
        named = _ELEMENT_LINE.match(line)
        return bool(
            (named and named[1].lower()[:9] in elements) or words_of(line) in own or _GENERATED.match(line)
        )

    return "\n".join(line for line in text.splitlines() if not (line and is_metadata(line))).strip()


def _comparable(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".") + "."


def _concept(concept: Resource) -> str:
    concept = concept.get("concept", concept)
    codings = each(concept.get("coding"))
    displays = [coding.get("display") or "" for coding in codings]
    return coded_words(codings[0].get("code") or "" if codings else "", concept.get("text") or "", *displays)


def _flag(concept: Resource) -> str:
    codes = [coding.get("code") or "" for coding in each(concept.get("coding"))]
    return next((code for code in codes if 0 < len(code) <= 3), None) or _concept(concept)


def _quantity(quantity: Resource | None) -> str:
    quantity = quantity or {}
    unit = quantity.get("unit") or quantity.get("code") or ""
    return f"{quantity.get('comparator') or ''}{quantity.get('value', '')} {unit}".strip()


def _range(bounds: Resource) -> str:
    low, high = _quantity(bounds.get("low")), _quantity(bounds.get("high"))
    return (
        f"{low} to {high}"
        if low and high
        else (low and f">={low}") or (high and f"<={high}") or bounds.get("text") or ""
    )
