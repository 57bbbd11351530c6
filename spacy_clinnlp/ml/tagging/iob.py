"""Spans as tags such as B-NP, I-NP and O, and tags back into spans by the rules of conlleval."""

from collections.abc import Iterable, Sequence

import numpy as np

OUTSIDE = "O"


def tags_of(spans: Iterable[tuple[int, int, str]], length: int, *, mark_ends: bool = False) -> list[str]:
    """A tag for each of `length` items. `mark_ends` adds E- for a last item and S- for a single one.

    >>> tags_of([(0, 2, "NP"), (3, 4, "VP")], 4, mark_ends=True)
    ['B-NP', 'E-NP', 'O', 'S-VP']
    """
    tags = [OUTSIDE] * length
    for start, end, kind in spans:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
        if mark_ends:
            tags[end - 1] = f"E-{kind}" if end - start > 1 else f"S-{kind}"
    return tags


class TagSet:
    """Reads spans off arrays of indices into `tags`. An I- tag that continues nothing starts a span."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.kinds = sorted({tag[2:] for tag in tags if tag != OUTSIDE})
        self._kind = np.array([-1 if tag == OUTSIDE else self.kinds.index(tag[2:]) for tag in tags], np.intp)
        self._opens = np.array([tag[0] in "BS" for tag in tags], bool)
        self._closes = np.array([tag[0] in "ES" for tag in tags], bool)

    def spans(self, labels: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starts, ends and indices into `kinds` of the spans. None crosses the end of a sequence."""
        kinds = self._kind[labels]
        cuts = np.ones(len(labels) + 1, bool)
        cuts[1:-1] = (kinds[1:] != kinds[:-1]) | self._opens[labels[1:]] | self._closes[labels[:-1]]
        cuts[lengths.cumsum()] = True
        bounds = cuts.nonzero()[0]
        inside = kinds[bounds[:-1]] >= 0
        starts = bounds[:-1][inside]
        return starts, bounds[1:][inside], kinds[starts]


def spans_of(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """The (start, end, kind) of each span in one sequence.

    >>> spans_of(["I-NP", "I-NP", "B-NP", "O", "I-VP"])
    [(0, 2, 'NP'), (2, 3, 'NP'), (4, 5, 'VP')]
    """
    tag_set = TagSet(tags)
    found = np.array(tag_set.spans(np.arange(len(tags)), np.array([len(tags)]))).T.tolist()
    return [(start, end, tag_set.kinds[kind]) for start, end, kind in found]
