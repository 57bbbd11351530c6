"""The people of a FHIR report, with their addresses and numbers, wherever its references lead."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_clinnlp.tables.reading import identifiers
from spacy_clinnlp.tables.reading.fhir.references import PEOPLE, Resource, Scope, each

# The elements that refer to a person, or to something that does.
_PERSON_ROLES = frozenset([
    "subject", "patient", "performer", "resultsInterpreter", "author", "authenticator", "party", "actor",
    "practitioner", "generalPractitioner", "individual", "requester", "referrer", "interpreter", "collector",
    "member", "other", "authorReference",
])  # fmt: skip
_ROLES = _PERSON_ROLES | {
    "encounter",
    "context",
    "basedOn",
    "specimen",
    "imagingStudy",
    "study",
    "result",
    "hasMember",
}
_NO_PERSON = re.compile("Organization|Device|Location|CareTeam|Group")
_ADDRESS_PARTS = ("line", "city", "district", "postalCode", "text")
_NOT_SEARCHED = ("text", "meta", "presentedForm", "content", "code", "category", "contained", "series")
_MAX_FOLLOWED = 2000


def identifiers_of(report: Resource, scope: Scope) -> list[str]:
    search = _Search(scope)
    search.waiting += [*scope.people, *scope.relatives(report.get("subject") or {}), report]
    found: list[str] = []
    while search.waiting:
        found += search.within(search.waiting.pop())
    return found


class _Search:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._followed: set[str] = set()
        self.waiting: list[Resource] = []

    def within(self, element: Resource) -> Iterator[str]:
        for name, values in element.items():
            for value in each(values) if name not in _NOT_SEARCHED else ():
                yield from self._value(name, value)

    def _value(self, name: str, value: Any) -> Iterator[str]:
        if name == "birthDate":
            yield from identifiers.number(value) if len(value) > 7 else ()
        elif name == "authorString":
            yield from identifiers.person(value)
        elif not isinstance(value, dict):
            return
        elif name in ("name", "valueHumanName"):
            yield from identifiers.person(*each(value.get("given")), *each(value.get("family")))
            yield from identifiers.person(value.get("text") or "")
        elif name in ("address", "valueAddress"):
            yield from identifiers.address(*(part for key in _ADDRESS_PARTS for part in each(value.get(key))))
        elif name == "telecom":
            yield from identifiers.contact(value.get("value") or "")
        elif name in ("identifier", "masterIdentifier", "accessionIdentifier", "valueIdentifier"):
            yield from identifiers.number(value.get("value") or "")
        elif "mothersMaidenName" in str(value.get("url")):
            yield from identifiers.person(value.get("valueString") or "")
        else:
            yield from self._referred(name, value) if name in _ROLES else ()
            yield from self.within(value)

    def _referred(self, role: str, reference: Resource) -> Iterator[str]:
        display, target = (
            reference.get("display") or "",
            f"{reference.get('reference')} {reference.get('type')}",
        )
        key = f"{target} {reference.get('identifier')}"
        kinds = []
        if key not in self._followed and len(self._followed) < _MAX_FOLLOWED:
            self._followed.add(key)
            resources = self._scope.resolve(reference)
            self.waiting += resources
            kinds = [resource["resourceType"] for resource in resources]
        target = " ".join([target, *kinds])
        is_thing = _NO_PERSON.search(target) or identifiers.ORGANIZATION.search(display)
        if role in _PERSON_ROLES and (not is_thing or any(kind in target for kind in PEOPLE)):
            yield from identifiers.titled_person(display)
