"""Batches of bounded size, and batches of like length, so that little time goes on padding."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")

_POOL = 2000


def bounded_batches(
    items: Iterable[Item], length: Callable[[Item], int], total: int, count: int
) -> Iterator[list[Item]]:
    """The items in order. A batch ends once it has `count` items, or their lengths reach `total`."""
    batch: list[Item] = []
    filled = 0
    for item in items:
        batch.append(item)
        filled += length(item)
        if len(batch) >= count or filled >= total:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def groups_by_length(
    items: Iterable[Item], length: Callable[[Item], int], cells: int, count: int | None = None
) -> list[list[Item]]:
    """The items in order of length, in groups of at most `count` that fill at most `cells` once padded.

    An item that is longer than that has a group to itself.
    """
    groups: list[list[Item]] = []
    for item in sorted(items, key=length):
        if not groups or len(groups[-1]) == count or (len(groups[-1]) + 1) * length(item) > cells:
            groups.append([])
        groups[-1].append(item)
    return groups


def shuffled_batches(examples: Iterable[Any], words: int, texts: int | None) -> Iterator[list[Any]]:
    """Training batches of like length, in random order. spaCy's own come shortest first."""
    stream = iter(examples)
    while pool := list(islice(stream, _POOL)):
        batches = groups_by_length(pool, len, words, texts)
        random.shuffle(batches)
        yield from batches
