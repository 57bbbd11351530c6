"""What word vectors add to the corpus page: nearest terms and reports, analogies and a map."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.ml.ranking.word_space import WordSpace
from spacy_clinnlp.report.explore.counts import CorpusCounts, CountedReport, Phrase, runs_of
from spacy_clinnlp.report.explore.plots import term_map

_ANALOGIES = (("lung", "pulmonary", "heart"), ("small", "large", "mild"), ("large", "larger", "small"))
_MAPPED_TERMS = 200
# With GloVe, a larger share found fewer notes of the same specialty. This still ranks unshared terms.
_VECTOR_SHARE = 0.1


class Query(NamedTuple):
    text: str
    terms: list[Phrase]


class Questions(NamedTuple):
    """What the user asks of the vectors. The page picks examples of any kind that is left empty."""

    space: WordSpace
    texts: Sequence[Query] = ()
    rows: Sequence[int] = ()
    analogies: Sequence[tuple[str, ...]] = ()


def checked_questions(
    engine: Engine, space: WordSpace, texts: Sequence[str], rows: Sequence[int], analogies: Sequence[str]
) -> Questions:
    """Refuse a question that cannot be answered, before the corpus is read."""
    queries = []
    for number, analysis in enumerate(map(engine.read_text, texts), 1):
        terms = [Phrase((word,), run.denied) for run in runs_of(analysis) for word in run.words]
        if not terms:
            raise InputError(f"--nearest number {number} has only stop words, numbers or identifiers.")
        queries.append(Query(analysis.safe_text(), terms))
    triples = [tuple(analogy.lower().replace(",", " ").replace(":", " ").split()) for analogy in analogies]
    for number, words in enumerate(triples, 1):
        if len(words) != 3:
            raise InputError('--analogy takes three words, such as "lung pulmonary heart".')
        if missing := [place for place, word in enumerate(words, 1) if word not in space]:
            raise InputError(f"--analogy number {number}: word {missing[0]} has no vector.")
    return Questions(space, queries, rows, triples)


class _ReportSpace:
    """Compares reports by their terms, weighted by rarity: as they are, and through their vectors.

    General vectors lack many clinical words, which the first way still counts. Denied terms have columns
    of their own in both, so "no effusion" is not close to "effusion".
    """

    def __init__(self, space: WordSpace, reports: Sequence[CountedReport]) -> None:
        self.space, self.reports = space, reports
        self.weights = TfidfVectorizer(analyzer=list, dtype=np.float32)
        self.exact = self.weights.fit_transform([report.terms for report in reports])
        # Without the corpus's mean taken off, the sum over any long text points the same way.
        known = [
            (term.words[0], at) for term, at in self.weights.vocabulary_.items() if term.words[0] in space
        ]
        totals = np.asarray(self.exact.sum(axis=0))[0, [at for _, at in known]]
        self.centre = np.average([space.vector(word) for word, _ in known], axis=0, weights=totals)
        self.table = np.zeros((self.exact.shape[1], 2 * len(self.centre)), dtype=np.float32)
        for term, column in self.weights.vocabulary_.items():
            self.table[column] = self._vector(term)
        self.embedded = normalize(self.exact @ self.table, copy=False)

    def _vector(self, term: Phrase) -> np.ndarray:
        halves = np.zeros((2, len(self.centre)))
        if term.words[0] in self.space:
            halves[int(term.denied)] = self.space.vector(term.words[0]) - self.centre
        return halves.ravel()

    def nearest(self, terms: Sequence[Phrase], without: int = 0) -> list[tuple[CountedReport, float]]:
        exact = self.weights.transform([terms]).toarray()[0]
        # A query's term that no report uses is as rare as any.
        unseen = sum(self._vector(term) for term in terms if term not in self.weights.vocabulary_)
        embedded = normalize([exact @ self.table + unseen])[0]
        cosines = (1 - _VECTOR_SHARE) * (self.exact @ exact) + _VECTOR_SHARE * (self.embedded @ embedded)
        best = [(self.reports[at], float(cosines[at])) for at in np.argsort(-cosines, kind="stable")[:4]]
        return [(report, cosine) for report, cosine in best if report.row != without and cosine > 0][:3]


def answers(questions: Questions, counts: CorpusCounts, terms: Counter[Phrase]) -> dict[str, Any]:
    """The values of the page's section on vectors."""
    space = questions.space
    vocabulary = list(dict.fromkeys(term.words[0] for term, _ in terms.most_common()))
    own = space.restricted_to(vocabulary)
    if len(own.words) < 4:
        raise InputError("The vectors cover fewer than four terms of these reports.")
    # A question may hold a patient's name, and the vectors may know it.
    shown = counts.without_masked_words

    queries = questions.texts or [Query(word, [Phrase((word,), False)]) for word in own.words[:8]]
    near_terms = []
    for query in queries:
        words = [term.words[0] for term in query.terms if term.words[0] in space]
        vector = np.sum([space.vector(word) for word in words], axis=0)
        near_terms.append((shown(query.text), own.nearest(vector, 7, without=words) if words else []))

    reports = _ReportSpace(space, counts.reports)
    near_reports: list[tuple[Any, Any]] = [
        (shown(query.text), reports.nearest(query.terms)) for query in questions.texts
    ]
    near_reports += [(one, reports.nearest(one.terms, one.row)) for one in _asked_reports(questions, counts)]

    analogies = []
    for triple in questions.analogies or [one for one in _ANALOGIES if all(word in space for word in one)]:
        vector = space.analogy(*triple)
        anywhere = [one for one in space.nearest(vector, 20, without=triple) if shown(one[0]) == one[0]]
        analogies.append(([*map(shown, triple)], own.nearest(vector, 3, without=triple), anywhere[:3]))

    mapped = own.restricted_to(own.words[:_MAPPED_TERMS])
    return {
        "covered": len(own.words),
        "terms": len(vocabulary),
        "near_terms": near_terms,
        "near_reports": near_reports,
        "analogies": analogies,
        "mapped": len(mapped.words),
        "map": term_map(mapped.words, mapped.flattened()),
    }


def _asked_reports(questions: Questions, counts: CorpusCounts) -> list[CountedReport]:
    if not questions.rows and not questions.texts:
        first_of_each_class = {report.group: report for report in reversed(counts.reports) if report.terms}
        return sorted(first_of_each_class.values())[:3]
    by_row = {report.row: report for report in counts.reports}
    if missing := [row for row in questions.rows if row not in by_row]:
        raise InputError(f"--nearest-row {missing[0]}: no report with text was read from that row.")
    return [by_row[row] for row in questions.rows]
