"""Reading the anatomy's tables, and the parts that a user's rules add. docs/anatomy.md describes both."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import FindingRule

FOLDER = Path(__file__).with_name("data") / "anatomy"
RADLEX_TABLE = FOLDER / "radlex.tsv"
COLUMNS = ("part", "inside", "phrases", "role", "radlex_id")

# The first ending that fits gives the plurals. Any other word takes an "s".
_PLURALS = {
    "sinus": ["sinuses"], "plexus": ["plexuses"], "us": ["i"], "um": ["a", "ums"], "a": ["ae", "as"],
    "is": ["es"], "ex": ["ices"], "ix": ["ices"], "yx": ["yces"], "nx": ["nges"], "amen": ["amina"],
    "ey": ["eys"], "ay": ["ays"], "y": ["ies"], "ch": ["ches"], "ss": ["sses"], "s": [],
}  # fmt: skip


class Phrase(NamedTuple):
    pattern: str
    side: str | None = None
    is_weak: bool = False
    is_exam: bool = False
    replaces: bool = False  # a user's phrase loses the meanings that it had


class Entry(NamedTuple):
    """What the tables say of one part."""

    name: str
    inside: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()  # the spinal cord is in the spine, and yet no bone
    phrases: tuple[Phrase, ...] = ()
    is_organ: bool = False
    is_region: bool = False
    location: str | None = None
    radlex_id: str | None = None


def shipped_entries() -> dict[str, Entry]:
    return read_tables([*written_tables(), RADLEX_TABLE])


def written_tables() -> list[Path]:
    """The tables written for this project: all but the one that is built from RadLex."""
    return sorted(set(FOLDER.glob("*.tsv")) - {RADLEX_TABLE})


def read_tables(paths: Iterable[Path]) -> dict[str, Entry]:
    """The parts by name. A part may have several rows, and a row with no name continues the one above."""
    entries: dict[str, Entry] = {}
    for path in paths:
        name = ""
        for line in path.read_text(encoding="utf-8").splitlines()[1:]:
            part, inside, phrases, role, radlex_id, *_ = *line.split("\t"), "", "", "", ""
            name = _phrase(part).pattern or name
            old = entries.get(name) or Entry(name, phrases=(_phrase(part),))
            holders, roles = _items(inside, ","), _items(role, ",")
            entries[name] = Entry(
                name,
                inside=(*old.inside, *(each for each in holders if not each.startswith("not "))),
                outside=(*old.outside, *_after("not ", holders)),
                phrases=(*old.phrases, *map(_phrase, _items(phrases, ";"))),
                is_organ=old.is_organ or "organ" in roles,
                is_region=old.is_region or "region" in roles,
                location=next(_after("location ", roles), old.location),
                radlex_id=radlex_id or old.radlex_id,
            )
    return entries


def adds_part(rule: FindingRule) -> bool:
    """Each `part` does, and each `term` that gives an organ or a location."""
    return rule.type == "part" or (rule.type == "term" and bool(rule.organ or rule.location))


def entries_of_rules(rules: Mapping[str, FindingRule], shipped: Mapping[str, Entry]) -> dict[str, Entry]:
    """The parts that rules add or extend."""
    changed: dict[str, Entry] = {}

    def extend(name: str, inside: Iterable[str | None], phrases: Iterable[Phrase] = ()) -> Entry:
        old = changed.get(name) or shipped.get(name) or Entry(name)
        holders = dict.fromkeys(each for each in (*old.inside, *inside) if each and each != name)
        changed[name] = old._replace(inside=tuple(holders), phrases=(*old.phrases, *phrases))
        return changed[name]

    def organ(name: str, region: str | None) -> None:
        if region and region not in shipped:
            changed[region] = extend(region, ())._replace(is_region=True)
        if name not in shipped:
            changed[name] = extend(name, [region])._replace(is_organ=True)

    for key, rule in rules.items():
        if not adds_part(rule):
            continue
        phrases = [Phrase(pattern, rule.side, replaces=True) for pattern in rule.phrases]
        if rule.type == "part":
            name = (rule.label or key.replace("_", " ")).lower()
            extend(name, rule.inside, [Phrase(name, replaces=name not in shipped), *phrases])
            continue
        if rule.organ:
            organ(rule.organ, rule.region)
        if rule.location:
            name = _located(rule.organ, rule.location, shipped)
            changed[name] = extend(name, [rule.organ], phrases)._replace(location=rule.location)
        elif rule.organ:
            extend(rule.organ, (), phrases)
    return changed


def spellings(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Phrase, list[str]]]:
    """Each phrase with its spellings, a user's last. One that ends as a part's name does has a plural too."""
    entries = list(entries)
    plurals = {noun: _plurals(noun) for noun in {entry.name.rpartition(" ")[2] for entry in entries}}
    pairs = [(entry, phrase) for entry in entries for phrase in entry.phrases]
    for entry, phrase in sorted(pairs, key=lambda pair: pair[1].replaces):
        forms = expand(phrase.pattern)
        for form in tuple(forms):
            start, space, last = form.rpartition(" ")
            forms += [start + space + plural for plural in plurals.get(last, ())]
        yield entry, phrase, forms


def _located(organ: str | None, location: str, shipped: Mapping[str, Entry]) -> str:
    """The name of the part at an organ's location. It must not move a shipped part to another organ."""
    is_taken = location in shipped and organ not in (None, *shipped[location].inside)
    return f"{organ} {location}" if is_taken else location


def _plurals(noun: str) -> list[str]:
    ending = next((each for each in _PLURALS if noun.endswith(each)), "")
    return [noun.removesuffix(ending) + plural for plural in _PLURALS.get(ending, ["s"])]


def _phrase(cell: str) -> Phrase:
    """Reads "hepatic", "apex?", "rll [right]" or "mammogram [exam]"."""
    pattern, _, note = cell.removesuffix("]").partition(" [")
    side = None if note in ("", "exam") else note
    return Phrase(pattern.removesuffix("?"), side, is_weak=pattern.endswith("?"), is_exam=note == "exam")


def _items(cell: str, separator: str) -> list[str]:
    return [item.strip() for item in cell.split(separator)] if cell else []


def _after(prefix: str, items: list[str]) -> Iterator[str]:
    return (item.removeprefix(prefix) for item in items if item.startswith(prefix))
