"""Each `DiagnosticReport` and `DocumentReference` is one report, alone or in a bundle."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_clinnlp.tables.reading.documents.content import Unreadable
from spacy_clinnlp.tables.reading.fhir.content import Content
from spacy_clinnlp.tables.reading.fhir.people import identifiers_of
from spacy_clinnlp.tables.reading.fhir.references import Library, Resource, Scope, each, is_resource
from spacy_clinnlp.tables.reading.sources import folder_of
from spacy_clinnlp.tables.records import Header, Record, Table

_HEADER = Header(["id", "status", "resource_type", "subject", "identifier", "date", "exam", "names", "text"])
_REPORT_TYPES = ("diagnosticreport", "documentreference")
# The status is written without redaction, so only the standard's own codes are let through.
_STATUSES = frozenset([
    "registered", "partial", "preliminary", "modified", "final", "amended", "corrected", "appended",
    "cancelled", "entered-in-error", "deprecated", "current", "superseded",
])  # fmt: skip
_MALFORMED = (AttributeError, KeyError, TypeError, RecursionError)
_INVALID = Record((), "the FHIR resource is not valid")


def table(source: str, values: Iterable[Any], library: Library) -> Table:
    """The reports among JSON values. A `Record` among them stands for a line that could not be parsed."""
    folder = folder_of(source)
    scope = Scope(library, folder)

    def records() -> Iterator[Record]:
        for value in values:
            try:
                library.add(folder, value)
                yield from _records(value, scope)
            except _MALFORMED:
                yield _INVALID

    return Table(
        source,
        _HEADER,
        records(),
        text_columns=["text"],
        identifier_columns=["names"],
        patient_column="subject",
        status_column="status",
        is_plain_text=True,
    )


def _records(value: Any, scope: Scope) -> Iterator[Record]:
    try:
        if isinstance(value, Record):
            yield value
        elif _type_of(value) == "bundle":
            entries = [
                entry if isinstance(entry, dict) else {"resource": entry}
                for entry in each(value.get("entry"))
            ]
            resources = [
                (str(entry.get("fullUrl")), entry["resource"]) for entry in entries if entry.get("resource")
            ]
            inner = scope.within(pair for pair in resources if is_resource(pair[1]))
            for _, resource in resources:
                yield from _records(resource, inner)
        elif _type_of(value) in _REPORT_TYPES:
            yield _report(value, scope)
    except _MALFORMED:
        yield _INVALID


def _type_of(resource: Resource) -> str:
    return resource["resourceType"].strip().lower()


def _report(resource: Resource, scope: Scope) -> Record:
    scope = scope.within((f"#{part.get('id')}", part) for part in each(resource.get("contained")))
    exam = resource.get("code") or resource.get("type") or {}
    fields = [
        resource.get("id"),
        _status(resource),
        resource["resourceType"],
        (resource.get("subject") or {}).get("reference"),
        next((identifier.get("value") for identifier in each(resource.get("identifier"))), ""),
        resource.get("effectiveDateTime") or resource.get("issued") or resource.get("date"),
        exam.get("text") or next((coding.get("display") for coding in each(exam.get("coding"))), ""),
    ]
    cells = [str(field or "") for field in fields]
    content = Content(resource, scope)
    try:
        text = content.text()
    except Unreadable as reason:
        return Record(cells, str(reason))
    known = dict.fromkeys([*identifiers_of(resource, scope), *content.identifiers])
    return Record([*cells, "\n".join(known), text])


def _status(resource: Resource) -> str:
    status, of_document = (str(resource.get(key) or "").strip().lower() for key in ("status", "docStatus"))
    if status == "current" or of_document == "entered-in-error":
        status = of_document or status
    return status if status in _STATUSES else "unknown"
