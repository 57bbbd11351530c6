"""Finding the resource that a reference points to: in the report, its bundle, or any file of the run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError

if TYPE_CHECKING:
    import sqlite3

Resource = Mapping[str, Any]

PEOPLE = ("Patient", "Practitioner", "RelatedPerson", "Person")
# What a report may refer to, and has words or people that we read.
_KEPT = frozenset([
    *PEOPLE, "PractitionerRole", "CareTeam", "Organization", "Encounter", "ServiceRequest", "Specimen",
    "ImagingStudy", "Observation", "Binary", "Composition",
])  # fmt: skip
_TAIL = re.compile(r"[A-Z][A-Za-z]+/[^/?]+(?:/_history/[^/]+)?$")
# A bundle with no more people than this is about one case, so all of them may be in its report.
_FEW_PEOPLE = 30


def is_resource(value: Any) -> bool:
    return isinstance(value, dict) and "resourceType" in value


def each(value: Any) -> list[Any]:
    """The items of an element that repeats in one release of FHIR, and not in another."""
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _keys(resource: Resource) -> Iterator[str]:
    kind = resource["resourceType"]
    yield f"{kind}/{resource.get('id')}"
    if version := (resource.get("meta") or {}).get("versionId"):
        yield f"{kind}/{resource.get('id')}/_history/{version}"
    for identifier in each(resource.get("identifier")) if kind in PEOPLE else ():
        yield _by_identifier(identifier)


def _by_identifier(identifier: Resource) -> str:
    return f"identifier={identifier.get('system', '')}|{identifier.get('value')}"


def _keys_sought(reference: Resource) -> list[str]:
    """A reference as it is written, without its server, and then without its version."""
    written = str(reference.get("reference") or "")
    keys = [written, written.partition("?")[2]]
    if tail := _TAIL.search(written[-300:]):
        keys += written.partition("/_history")[0], tail[0], tail[0].partition("/_history")[0]
    keys += map(_by_identifier, each(reference.get("identifier")))
    return list(dict.fromkeys(filter(None, keys)))


def _patient_of(resource: Resource) -> str:
    """Whose relative a resource is, if it is one. The patient does not refer to them."""
    if resource["resourceType"] != "RelatedPerson":
        return ""
    return "".join(_keys_sought(resource.get("patient") or {})[-1:])


class Library:
    """The resources that stand alone in a run's files, as in a Bulk Data export, kept on disk.

    `read_ahead` gives all of them with their folders. It is called once, if one is sought too early.
    """

    def __init__(self, read_ahead: Callable[[], Iterable[tuple[str, Any]]] = tuple) -> None:
        self._read_ahead: Callable[[], Iterable[tuple[str, Any]]] | None = read_ahead
        self._store: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._store is not None:
            self._store.close()

    @contextmanager
    def _opened(self) -> Iterator["sqlite3.Connection"]:
        import sqlite3

        try:
            if self._store is None:
                # A database with no name spills to a private file, which goes when it is closed.
                self._store = sqlite3.connect("", check_same_thread=False)
                self._store.execute(
                    "CREATE TABLE kept (key, folder, part, json, PRIMARY KEY (key, folder, part))"
                )
            yield self._store
        except sqlite3.OperationalError as error:
            raise InputError(f"FHIR resources cannot be kept in the temporary folder: {error}.") from None

    def add(self, folder: str, resource: Any, conflict: str = "REPLACE") -> None:
        """Of two resources with one id, the last before the report counts."""
        if not is_resource(resource) or resource["resourceType"] not in _KEPT:
            return
        text = json.dumps(resource)
        rows = [(ascii(key), ascii(folder), "", text) for key in _keys(resource)]
        if patient := _patient_of(resource):
            rows.append((ascii(f"kin of {patient}"), ascii(folder), rows[0][0], text))
        with self._opened() as store:
            store.executemany(f"INSERT OR {conflict} INTO kept VALUES (?, ?, ?, ?)", rows)

    def find(self, folder: str, key: str) -> list[Resource]:
        """Two exports may use the same ids, so the report's own folder comes first."""
        found = self._select("key = ? AND folder = ?", key, folder)
        if not found and self._read_ahead is not None:
            read_ahead, self._read_ahead = self._read_ahead, None
            for place, resource in read_ahead():
                try:
                    self.add(place, resource, "IGNORE")
                except (AttributeError, TypeError):
                    continue  # It fails its own row when its file is read.
            return self.find(folder, key)
        return found or self._select("key = ?", key)

    def _select(self, condition: str, *values: str) -> list[Resource]:
        with self._opened() as store:
            rows = store.execute(
                f"SELECT json FROM kept WHERE {condition} LIMIT {_FEW_PEOPLE}", [*map(ascii, values)]
            )
            return [json.loads(text) for (text,) in rows]


class Scope:
    """Where the references of one folder, bundle or report are looked up."""

    def __init__(self, library: Library, folder: str) -> None:
        self._library, self._folder = library, folder
        self._outer: Scope | None = None
        self._index: dict[str, list[Resource]] = {}
        self.people: list[Resource] = []

    def within(self, entries: Iterable[tuple[str, Resource]]) -> "Scope":
        """The scope inside a bundle or a report, given its resources with their full URLs or local ids."""
        inner = Scope(self._library, self._folder)
        inner._outer = self
        for url, resource in entries:
            inner._index.update((key, [resource]) for key in [url, *_keys(resource)])
            if patient := _patient_of(resource):
                inner._index.setdefault(f"kin of {patient}", []).append(resource)
            if resource["resourceType"] in PEOPLE:
                inner.people.append(resource)
        inner.people = self.people + (inner.people if len(inner.people) <= _FEW_PEOPLE else [])
        return inner

    def resolve(self, reference: Resource) -> list[Resource]:
        """What a reference points to. There are several only if other folders each have one with its id."""
        return self._find(_keys_sought(reference))

    def relatives(self, patient: Resource) -> list[Resource]:
        return self._find([f"kin of {key}" for key in _keys_sought(patient)[-1:]])

    def _find(self, keys: list[str]) -> list[Resource]:
        if self._outer is None:
            return next(filter(None, (self._library.find(self._folder, key) for key in keys)), [])
        return next((self._index[key] for key in keys if key in self._index), None) or self._outer._find(keys)
