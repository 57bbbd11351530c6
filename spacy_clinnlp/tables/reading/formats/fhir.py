"""FHIR `DiagnosticReport` and `DocumentReference` resources, alone or in bundles."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy_clinnlp.tables.reading.formats.attachments import (
    NO_TEXT_ATTACHMENT,
    attachment_text,
    html_text,
    is_text_type,
)
from spacy_clinnlp.tables.reading.formats.values import maskable
from spacy_clinnlp.tables.reading.sources import Source
from spacy_clinnlp.tables.records import Header, Record, Table

Resource = Mapping[str, Any]

_HEADER = Header(["id", "status", "resource_type", "subject", "identifier", "date", "names", "text"])
_REPORT_TYPES = ("diagnosticreport", "documentreference")
# The status is written without redaction, so only the standard's own codes are let through.
_STATUSES = frozenset([
    "registered", "partial", "preliminary", "modified", "final", "amended", "corrected", "appended",
    "cancelled", "entered-in-error", "deprecated", "current", "superseded",
])  # fmt: skip
_PEOPLE_KEPT = 20_000
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
_INVALID = "the FHIR resource is not valid"


def is_resource(value: Any) -> bool:
    return isinstance(value, dict) and "resourceType" in value


def table(source: Source, values: Iterable[Any]) -> Table:
    """The reports among JSON values. A `Record` among them stands for a line that could not be parsed."""
    return Table(
        source.name,
        _HEADER,
        _stream(values),
        text_columns=["text"],
        identifier_columns=["names"],
        patient_column="subject",
        status_column="status",
    )


def _stream(values: Iterable[Any]) -> Iterator[Record]:
    """NDJSON has no bundle to look names up in, so the people of its latest lines stand in for one."""
    people: OrderedDict[str, Resource] = OrderedDict()
    for value in values:
        if is_resource(value) and value["resourceType"] in ("Patient", "Practitioner"):
            person = {key: value.get(key) for key in ("resourceType", "name", "identifier")}
            people[f"{value['resourceType']}/{value.get('id')}"] = person
            if len(people) > _PEOPLE_KEPT:
                people.popitem(last=False)
        yield from _records(value, people)


def _records(value: Any, beside: Mapping[str, Resource]) -> Iterator[Record]:
    try:
        if isinstance(value, Record):
            yield value
        elif _type_of(value) == "bundle":
            entries = [entry for entry in value.get("entry") or () if entry is not None]
            resources = [entry.get("resource") if isinstance(entry, dict) else entry for entry in entries]
            index = _index(entries)
            for resource in filter(None, resources):
                yield from _records(resource, index)
        elif _type_of(value) in _REPORT_TYPES:
            yield _report(value, beside)
    except _MALFORMED:
        yield Record((), _INVALID)


def _type_of(resource: Resource) -> str:
    return resource["resourceType"].strip().lower()


def _index(entries: Iterable[Any]) -> dict[str, Resource]:
    """A bundle's resources by the references that point to them."""
    index = {}
    for entry in entries:
        if isinstance(entry, dict) and is_resource(entry.get("resource")):
            resource = entry["resource"]
            index[f"{resource['resourceType']}/{resource.get('id')}"] = resource
            index[str(entry.get("fullUrl"))] = resource
    return index


def _report(resource: Resource, beside: Mapping[str, Resource]) -> Record:
    contained = {f"#{part.get('id')}": part for part in resource.get("contained") or ()}

    def resolve(reference: Any) -> Resource:
        return contained.get(reference) or beside.get(reference) or {}

    subject = resource.get("subject") or {}
    people = [subject]
    for role in ("performer", "resultsInterpreter", "author"):
        people += resource.get(role) or ()
    numbers = _identifiers(resource)
    names = [part for number in numbers for part in maskable(number)]
    for person in people:
        target = resolve(person.get("reference"))
        # The name of an organization, such as "Mass General", would mask the words of findings.
        if person is subject or "Practitioner" in f"{person.get('reference')} {target.get('resourceType')}":
            names += [person.get("display", ""), *_names(target)]
            names += [part for number in _identifiers(target) for part in maskable(number)]
    fields = [
        resource.get("id"),
        _status(resource),
        resource["resourceType"],
        subject.get("reference"),
        numbers[0] if numbers else "",
        resource.get("effectiveDateTime") or resource.get("issued") or resource.get("date"),
        "\n".join(filter(None, names)),
    ]
    cells = [str(field or "") for field in fields]
    attachments = resource.get("presentedForm") or [
        part["attachment"] for part in resource.get("content") or ()
    ]
    attachments = [{**resolve(attachment.get("url")), **attachment} for attachment in attachments]
    try:
        text = _text(resource, attachments)
    except ValueError:
        return Record(cells, "the attachment is not valid base64, or not in the encoding that it names")
    if not text and any(not _is_text(attachment) for attachment in attachments):
        return Record(cells, NO_TEXT_ATTACHMENT)
    if not text and resource.get("result"):
        return Record(cells, "the report has only coded results, and no text")
    return Record([*cells, text])


def _media_type(attachment: Resource) -> str:
    return (attachment.get("contentType") or "text/plain").lower()


def _is_text(attachment: Resource) -> bool:
    return "data" in attachment and is_text_type(_media_type(attachment))


def _text(resource: Resource, attachments: list[Resource]) -> str:
    readable = list(filter(_is_text, attachments))
    # Attachments of different types are the same report in other forms.
    chosen = [part for part in readable if "plain" in _media_type(part)] or readable
    body = "\n\n".join(dict.fromkeys(attachment_text(part["data"], _media_type(part)) for part in chosen))
    narrative = resource.get("text") or {}
    is_own_text = narrative.get("status") in ("additional", "extensions") or not attachments
    if not body.strip() and is_own_text and _type_of(resource) == "diagnosticreport":
        body = html_text(narrative.get("div") or "")
    conclusion = (resource.get("conclusion") or "").strip()
    if not body.strip():
        return conclusion
    if conclusion and not _states(body, conclusion):
        return f"{body.rstrip()}\n\nIMPRESSION: {conclusion}"
    return body


def _states(body: str, conclusion: str) -> bool:
    """Whether the body says the conclusion. "Pneumothorax." within "No pneumothorax." does not count."""
    body, conclusion = (" ".join(text.casefold().split()) for text in (body, conclusion))
    return body.startswith(conclusion) or any(
        f"{before} {conclusion}" in body for before in (":", ".", "impression")
    )


def _status(resource: Resource) -> str:
    status, of_document = (str(resource.get(key) or "").strip().lower() for key in ("status", "docStatus"))
    if status == "current":
        status = of_document or status
    return status if status in _STATUSES else "unknown"


def _identifiers(resource: Resource) -> list[str]:
    return [str(identifier.get("value", "")) for identifier in resource.get("identifier") or ()]


def _names(resource: Resource) -> Iterator[str]:
    for name in resource.get("name") or ():
        if isinstance(name, dict):
            yield name.get("text") or " ".join([*name.get("given", ()), str(name.get("family", ""))]).strip()
