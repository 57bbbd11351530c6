"""Finds the values that only list a scale, as a key at the foot of a report does."""

from collections.abc import Iterator, Sequence

from spacy_clinnlp.text.grammar.classes import SIDE
from spacy_clinnlp.text.values.spelling import Stated
from spacy_clinnlp.text.values.vocabulary import ValueWords

_REACH_OF_TITLE = 12
_LONGEST_ENTRY = 48
_SHORTEST_LEGEND = 3


def in_legends(words: ValueWords, stated: Sequence[Stated]) -> Iterator[Stated]:
    """Those of one scale that rise one by one, with no lesion between them. Under "Key:", two are enough."""
    for run in _runs(words, stated):
        first, lower = run[0], words.parse.lower
        start = max(first.start - _REACH_OF_TITLE, 0)
        titles = [i for i in range(start, first.start) if words.plays(i, "legend")]
        if titles and "." not in lower[titles[-1] : first.start]:
            # "BI-RADS categories: 0 incomplete, 1 negative" gives only its first value.
            has_side = words.parse.classes_in(titles[-1], first.end + 3) & SIDE
            is_legend = len(run) > 1 or (titles[-1] > first.name and not has_side)
        else:
            is_legend = len(run) >= _SHORTEST_LEGEND and bool(first.scale.ranks)
        if is_legend:
            yield from run


def _runs(words: ValueWords, stated: Sequence[Stated]) -> list[list[Stated]]:
    runs: list[list[Stated]] = []
    for one in stated:
        if runs and _is_next_entry(words, runs[-1][-1], one):
            runs[-1].append(one)
        else:
            runs.append([one])
    return runs


def _is_next_entry(words: ValueWords, last: Stated, one: Stated) -> bool:
    parse, start, end = words.parse, last.end, one.start
    if _order(last) >= _order(one) or end - start > _LONGEST_ENTRY or words.has(start, end, "legend"):
        return False
    is_numbered = any(
        words.plays(i, "version") and parse.lower[i + 1][0] in "#123456789" for i in range(start, end)
    )
    if is_numbered or parse.classes_in(start, end) & SIDE:
        return False
    # A legend has limits such as "over 10 mm", and a lesion has an exact size.
    sizes = (size for size in map(words.measurement_at, range(start, end)) if size and size.unit == "mm")
    return all(size.bound or size.is_range or parse.word(size.end) == "or" for size in sizes)


def _order(one: Stated) -> tuple[float, str]:
    return (0, one.value) if isinstance(one.value, str) else (one.value, "")
