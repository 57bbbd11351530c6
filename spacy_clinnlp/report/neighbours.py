"""What word vectors add to the corpus page: nearest terms and reports, analogies and a map."""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from spacy.language import Language

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.word_space import WordSpace
from spacy_clinnlp.report.corpus_plots import term_map
from spacy_clinnlp.report.counts import CorpusCounts, CountedReport, Phrase, runs_of

_ANALOGIES = (("lung", "pulmonary", "heart"), ("small", "large", "mild"), ("large", "larger", "small"))
_MAPPED_TERMS = 200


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
    nlp: Language, space: WordSpace, texts: Sequence[str], rows: Sequence[int], analogies: Sequence[str]
) -> Questions:
    """Refuse a question that the vectors cannot answer, before the corpus is read."""
    queries = []
    for number, doc in enumerate(nlp.pipe(texts), 1):
        terms = [Phrase((word,), run.denied) for run in runs_of(doc, doc.text) for word in run.words]
        if not any(term.words[0] in space for term in terms):
            raise InputError(f"--nearest number {number} has no term with a vector.")
        queries.append(Query(doc._.redacted, terms))
    triples = [tuple(analogy.lower().replace(",", " ").replace(":", " ").split()) for analogy in analogies]
    for number, words in enumerate(triples, 1):
        if len(words) != 3:
            raise InputError('--analogy takes three words, such as "lung pulmonary heart".')
        if missing := [place for place, word in enumerate(words, 1) if word not in space]:
            raise InputError(f"--analogy number {number}: word {missing[0]} has no vector.")
    return Questions(space, queries, rows, triples)


class _ReportSpace:
    """A vector for each report: its terms' vectors, weighted by rarity.

    Denied terms fill a second half, so "no effusion" is not close to "effusion".
    """

    def __init__(self, space: WordSpace, reports: Sequence[CountedReport], terms: Counter[Phrase]) -> None:
        self.space, self.reports, self.terms = space, reports, terms
        self.vectors = self.embed([report.terms for report in reports])

    def embed(self, bags: Sequence[Sequence[Phrase]]) -> np.ndarray:
        halves = []
        for denied in (False, True):
            kept = [[t for t in bag if t.denied == denied and t.words[0] in self.space] for bag in bags]
            weights = [log((len(self.reports) + 2) / (self.terms[t] + 1)) for bag in kept for t in bag]
            columns = [self.space.rows[term.words[0]] for bag in kept for term in bag]
            starts = np.cumsum([0, *map(len, kept)])
            shape = (len(bags), len(self.space.words))
            halves.append(
                sparse.csr_array((weights, columns, starts), shape, np.float32) @ self.space.vectors
            )
        return normalize(np.hstack(halves), copy=False)

    def nearest(self, terms: Sequence[Phrase], without: int = 0) -> list[tuple[CountedReport, float]]:
        cosines = self.vectors @ self.embed([terms])[0]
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
        near_terms.append((shown(query.text), own.nearest(vector, 7, without=words)))

    reports = _ReportSpace(space, counts.reports, terms)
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
