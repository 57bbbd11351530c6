"""Word vectors: nearest words, analogies and a map."""

from collections.abc import Container, Iterable

import numpy as np
from sklearn.preprocessing import normalize

Neighbour = tuple[str, float]


class WordSpace:
    """Unit vectors by lower-case word. Of words that differ only in case, the first (commonest) is kept.

    >>> space = WordSpace(["Left", "right", "lung"], np.array([[1, 0], [4, 3], [0, 1]]))
    >>> [word for word, _ in space.nearest(space.vector("left"), 1, without={"left"})]
    ['right']
    """

    def __init__(self, words: Iterable[str], vectors: np.ndarray) -> None:
        first_rows: dict[str, int] = {}
        for row, word in enumerate(words):
            first_rows.setdefault(word.lower(), row)
        self.words = list(first_rows)
        self.rows = {word: row for row, word in enumerate(self.words)}
        self.vectors = np.asarray(vectors, dtype=np.float32)[list(first_rows.values())]
        if self.words:
            normalize(self.vectors, copy=False)

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def vector(self, word: str) -> np.ndarray:
        return self.vectors[self.rows[word]]

    def restricted_to(self, words: Iterable[str]) -> "WordSpace":
        known = [word for word in words if word in self]
        return WordSpace(known, self.vectors[[self.rows[word] for word in known]])

    def nearest(self, vector: np.ndarray, top: int, *, without: Container[str] = ()) -> list[Neighbour]:
        """The words with the highest cosine to a vector."""
        cosines = self.vectors @ (vector / (np.linalg.norm(vector) or 1))
        found: list[Neighbour] = []
        for row in np.argsort(-cosines, kind="stable"):
            if len(found) == top:
                break
            if self.words[row] not in without:
                found.append((self.words[row], float(cosines[row])))
        return found

    def analogy(self, first: str, second: str, third: str) -> np.ndarray:
        """The vector of the word that is to `third` as `second` is to `first`."""
        return self.vector(second) - self.vector(first) + self.vector(third)

    def flattened(self) -> np.ndarray:
        """A point on a plane for each word, by t-SNE. It needs at least four words."""
        from sklearn.manifold import TSNE

        perplexity = min(15, (len(self.words) - 1) / 3)
        mapper = TSNE(perplexity=perplexity, metric="cosine", init="random", method="exact", random_state=0)
        return mapper.fit_transform(self.vectors)
