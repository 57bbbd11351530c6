"""Seeded, stratified splits that keep related rows together."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

_NOT_WORDING = re.compile(r"[\W_]+")


def link_rows(keys: Sequence[Iterable[Hashable]]) -> list[int]:
    """A group number for each row. Rows that share a key, directly or through other rows, share a group.

    >>> link_rows([["text a", "patient 1"], ["text b"], ["text c", "patient 1"], ["text c"]])
    [0, 1, 0, 0]
    """
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(range(len(keys)))
    first_row: dict[Hashable, int] = {}
    for row, row_keys in enumerate(keys):
        for key in row_keys:
            linked.merge(first_row.setdefault(key, row), row)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(linked[row], len(numbers)) for row in range(len(keys))]


def rarest_labels(truth: np.ndarray) -> list[int]:
    """The stratum of each row of a 0/1 matrix: the column of its rarest label, or -1 if it has none."""
    has = truth == 1
    rarest = np.where(has, has.sum(axis=0), np.inf).argmin(axis=1)
    return np.where(has.any(axis=1), rarest, -1).tolist()


def assign_parts(
    strata: Sequence[int], groups: Sequence[int], shares: Sequence[float], seed: int
) -> np.ndarray:
    """The part of each row, so that a part gets its share of every stratum and no group is divided.

    scikit-learn's stratified group splitter makes only equal parts.
    """
    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    order = list(members.values())
    random.Random(seed).shuffle(order)
    # Large groups go first, which leaves the small ones to even out the parts.
    order.sort(key=len, reverse=True)
    totals = Counter(strata)
    filled: list[Counter[int]] = [Counter() for _ in shares]
    open_parts = [part for part, share in enumerate(shares) if share > 0]
    parts = np.zeros(len(strata), dtype=int)
    for rows in order:
        counts = Counter(strata[row] for row in rows)
        rarest = min(counts, key=totals.__getitem__)
        fullness = {part: (filled[part][rarest] + counts[rarest] / 2) / shares[part] for part in open_parts}
        part = min(fullness, key=fullness.__getitem__)
        filled[part].update(counts)
        parts[rows] = part
    return parts


def wording_of(text: str) -> str:
    """What is left of a text without its case, spacing and punctuation. Duplicates share it."""
    return _NOT_WORDING.sub("", text.casefold())
