"""Groups words that stand beside the same words, so that what is learnt of one carries over to the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

_LEAST_USES = 5
_NEIGHBOURS = 1500  # only the commonest words count as neighbours
_DIMENSIONS = 64


def word_classes(texts: Iterable[Sequence[str]], classes: int) -> dict[str, int]:
    """A class for each word that is used often enough, by k-means on its neighbours' mutual information."""
    from scipy.sparse import coo_matrix, hstack
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    stream = list(chain.from_iterable(texts))
    words = [word for word, uses in Counter(stream).most_common() if uses >= _LEAST_USES]
    ranks = {word: rank for rank, word in enumerate(words)}
    numbers = np.array([ranks.get(word, len(words)) for word in stream])
    blocks = []
    for distance in -2, -1, 1, 2:
        neighbours = np.roll(numbers, distance).clip(max=_NEIGHBOURS)
        counts = coo_matrix((np.ones(len(numbers)), (numbers, neighbours))).tocsr().tocoo()
        expected = np.bincount(numbers)[counts.row] * np.bincount(neighbours)[counts.col] / len(numbers)
        counts.data = np.log(counts.data / expected).clip(min=0) / abs(distance)
        blocks.append(counts)
    matrix = normalize(hstack(blocks).tocsr()[: len(words)])
    vectors = normalize(TruncatedSVD(min(_DIMENSIONS, len(words)), random_state=0).fit_transform(matrix))
    means = MiniBatchKMeans(classes, batch_size=4096, n_init=1, random_state=0)
    return dict(zip(words, means.fit_predict(vectors).tolist(), strict=True))
