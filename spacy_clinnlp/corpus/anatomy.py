"""Builds the anatomy's table from RadLex: `python -m spacy_clinnlp.corpus.anatomy body_parts.json`.

The source is the list of anatomiclocations.org. The table gives the RadLex id of each part that the project's
own tables name, and adds the parts that they lack.
"""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy_clinnlp.rules.anatomy import Anatomy
from spacy_clinnlp.rules.anatomy_tables import COLUMNS, RADLEX_TABLE, read_tables, written_tables

Source = Mapping[str, Any]

_KINDS = ("lymph node", "artery", "vein", "nerve", "muscle", "tendon", "ligament", "joint", "bone", "rib")
# Sides are attributes and spinal levels are read apart. Reports do not use the names of sets and systems.
_LEFT_OUT = re.compile(
    r"\b(left|right|set|group|system|musculature|vertebra|disk|cluster|zone|area|region|whole|axis|iris)\b"
    r"|[^a-z -]"
)


def table(parts: list[Source], anatomy: Anatomy) -> str:
    """The rows for these source parts, beside an anatomy that holds the project's own tables."""
    by_id = {part["radlexId"]: part for part in parts}
    unsided = sorted((part for part in parts if "unsidedId" not in part), key=_name)
    # A part of the same name goes before one that only has the name among its phrases.
    ids = {_name(part): part["radlexId"] for part in unsided if _name(part) in anatomy.parts}
    bones = {name for name, part in anatomy.parts.items() if anatomy.contains("bone", part)}
    added = {}
    for part in unsided:
        if name := _own_name(part, anatomy):
            if _is_same(_name(part), name):
                ids.setdefault(name, part["radlexId"])
        elif not _LEFT_OUT.search(_name(part)) and _name(part) not in anatomy.senses:
            added[_name(part)] = part
    for part in unsided:
        ids |= {name: part["radlexId"] for name in _names(part) if name in anatomy.parts and name not in ids}
    rows = [(name, "", "", "", radlex_id) for name, radlex_id in ids.items()]
    for name, part in added.items():
        holders = (_own_name(each, anatomy) or _name(each) for each in _holders(part, by_id))
        place = next((each for each in holders if each in anatomy.parts or each in added), None)
        kinds = [kind for kind in _KINDS if re.search(rf"\b{kind}( of |$)", name)][:1]
        # The "head of fibula" is a piece of the fibula, and so a bone.
        kinds = kinds or [each for each in name.split(" of ") if each in bones]
        short = name.removesuffix(" muscle")
        phrases = short if short != name and short.endswith(("us", "is", "i")) else ""
        inside = ", ".join(filter(None, dict.fromkeys([*kinds, place])))
        rows.append((name, inside, "" if phrases in anatomy.senses else phrases, "", part["radlexId"]))
    return "".join("\t".join(row) + "\n" for row in [COLUMNS, *sorted(rows)])


def _name(part: Source) -> str:
    return part["description"].strip().lower()


def _names(part: Source) -> list[str]:
    return [_name(part), *(synonym.strip().lower() for synonym in part.get("synonyms", ()))]


def _own_name(part: Source, anatomy: Anatomy) -> str | None:
    """What the project's own tables call a source part, if they know it."""
    names = _names(part)
    senses = (sense for name in names for sense in anatomy.senses.get(name, ()) if not sense.is_weak)
    known = [name for name in names if name in anatomy.parts] or [sense.part.name for sense in senses]
    return known[0] if known else None


def _is_same(theirs: str, ours: str) -> bool:
    """Whether it is that very part. Our phrases also take in pieces of one, which have ids of their own."""

    def stems(text: str) -> set[str]:
        return {word[:3] for word in text.split() if word not in ("of", "gland", "bone", "joint")}

    return stems(theirs) == stems(ours)


def _holders(part: Source, by_id: Mapping[str, Source]) -> Iterator[Source]:
    """What a part lies in, from the inside out, without sides."""
    seen = {part["radlexId"]}
    while part["containedById"] in by_id and part["containedById"] not in seen:
        part = by_id[part["containedById"]]
        seen.add(part["radlexId"])
        yield by_id[part.get("unsidedId", part["radlexId"])]


def main(source: Path) -> None:
    parts = json.loads(source.read_text(encoding="utf-8"))["bodyParts"]
    rows = table(parts, Anatomy(read_tables(written_tables())))
    RADLEX_TABLE.write_text(rows, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
