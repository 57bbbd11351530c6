"""TextRank key phrases (Mihalcea and Tarau, 2004), over a whole corpus."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy import sparse

Phrase = tuple[str, ...]

_DAMPING = 0.85
_ITERATIONS = 60  # The error shrinks by the damping each time, to under 0.0001.
_WINDOW = 3
_LONGEST_PHRASE = 4


def word_ranks(runs: Mapping[Phrase, int]) -> dict[str, float]:
    """PageRank of each word, in a graph that joins words which stand near each other in a run.

    `runs` counts unbroken runs of content words. The ranks sum to 1.
    """
    numbers = {
        word: number for number, word in enumerate(dict.fromkeys(word for run in runs for word in run))
    }
    if not numbers:
        return {}
    edges: Counter[tuple[int, int]] = Counter()
    for run, count in runs.items():
        for position, word in enumerate(run):
            for other in run[position + 1 : position + _WINDOW]:
                edges[numbers[word], numbers[other]] += count
    size = len(numbers)
    ends = np.array(list(edges), dtype=int).reshape(-1, 2).T
    graph = sparse.csr_array((list(edges.values()), tuple(ends)), shape=(size, size), dtype=float)
    graph = graph + graph.T
    degrees = np.maximum(graph.sum(axis=1), 1)
    ranks = np.full(size, 1 / size)
    for _ in range(_ITERATIONS):
        ranks = _DAMPING * (graph @ (ranks / degrees))
        ranks += (1 - ranks.sum()) / size  # The random jump, and the share of words with no neighbour.
    return dict(zip(numbers, ranks.tolist(), strict=True))


def key_phrases(runs: Mapping[Phrase, int], top: int) -> list[tuple[Phrase, float]]:
    """The runs of two to four words with the highest scores, which are scaled so that the best has 1.

    A score is the mean rank of a run's words, times the logarithm of its count: in a corpus, unlike in one
    text, some chance pairing of the two commonest words always occurs.

    >>> runs = {("pleural", "effusion"): 5, ("pleural", "thickening"): 2, ("rib", "fracture"): 2}
    >>> key_phrases(runs, 1)
    [(('pleural', 'effusion'), 1.0)]
    """
    ranks = word_ranks(runs)
    scores = Counter(
        {
            run: sum(ranks[word] for word in run) / len(run) * float(np.log1p(count))
            for run, count in runs.items()
            if 2 <= len(run) <= _LONGEST_PHRASE
        }
    )
    chosen: list[tuple[Phrase, float]] = []
    uses: Counter[str] = Counter()
    for run, score in scores.most_common():
        # Otherwise the list is one central word in all its settings.
        if all(uses[word] < 2 for word in run):
            chosen.append((run, score))
            uses.update(run)
        if len(chosen) == top:
            break
    return [(run, score / chosen[0][1]) for run, score in chosen]
