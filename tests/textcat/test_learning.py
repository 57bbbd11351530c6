"""Our array code against scikit-learn's own results."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from spacy_clinnlp.ml.splits import assign_parts
from spacy_clinnlp.ml.textcat.balance import balance_weights, delete_words
from spacy_clinnlp.ml.textcat.estimators import fit_scorer
from spacy_clinnlp.ml.textcat.features import Passage, learn_vocabulary
from spacy_clinnlp.ml.textcat.metrics import RATES, Judge
from spacy_clinnlp.ml.textcat.settings import Estimator, Features
from spacy_clinnlp.pipeline.textcat.dataset import negation_cue_words


def encoded(reports, **features):
    passages = [Passage(text.lower().split(), []) for text, _ in reports]
    vocabulary = learn_vocabulary(Features(**features), [[passage] for passage in passages], ())
    return vocabulary, vocabulary.encode(passages)


@pytest.mark.parametrize(
    ("weighting", "vectorizer"),
    [
        ("counts", CountVectorizer()),
        ("binary", CountVectorizer(binary=True)),
        ("tfidf", TfidfVectorizer()),
        ("sublinear_tfidf", TfidfVectorizer(sublinear_tf=True)),
    ],
)
def test_features_equal_those_of_scikit_learn(reports, weighting, vectorizer):
    vocabulary, rows = encoded(reports, weighting=weighting, ngrams=3)
    expected = vectorizer.set_params(token_pattern=r"\S+", ngram_range=(1, 3), min_df=3).fit_transform(
        [text for text, _ in reports]
    )
    assert vocabulary.phrases == list(vectorizer.get_feature_names_out())
    np.testing.assert_allclose(rows.matrix().toarray()[:, 1:], expected.toarray(), atol=1e-6)


def test_a_large_batch_is_encoded_like_small_ones(reports):
    vocabulary, rows = encoded(reports, weighting="tfidf", characters=(3, 3))
    many = vocabulary.encode([Passage(text.lower().split(), []) for text, _ in reports] * 20)
    weights = np.random.default_rng(0).normal(size=(vocabulary.width, 20))
    np.testing.assert_allclose(many.times(weights), np.tile(rows.times(weights), (20, 1)))


def test_the_cap_keeps_the_commonest_terms():
    sources = [[Passage(words, [])] for words in [["a", "b", "z"]] * 3 + [["z", "b"], ["z"]]]
    assert learn_vocabulary(Features(ngrams=1, max_terms=2), sources, ()).phrases == ["b", "z"]


def test_the_characters_of_a_negated_word_differ_from_those_of_the_word():
    sources = [[Passage(["mass", "NEGEX_mass"], [])]] * 3
    columns = learn_vocabulary(Features(characters=(3, 4)), sources, ()).word_columns
    plain, negated = (set(np.frombuffer(columns[word], np.intc)) for word in ("mass", "NEGEX_mass"))
    assert len(plain) == 8 and plain.isdisjoint(negated)


@pytest.mark.parametrize("kernel", ["poly", "rbf", "sigmoid", None])
def test_saved_numbers_give_the_estimators_scores(reports, kernel):
    _, rows = encoded(reports, weighting="tfidf")
    matrix, classes = rows.matrix()[:, 1:], np.array([kind != "normal" for _, kind in reports], dtype=int)
    if kernel:
        ours = Estimator(kind="svm", kernel=kernel, C=2)
        expected = SVC(kernel=kernel, C=2, degree=2).fit(matrix, classes).decision_function(matrix)
    else:
        ours = Estimator(kind="naive_bayes")
        expected = np.diff(
            MultinomialNB(alpha=ours.smoothing).fit(matrix, classes).predict_log_proba(matrix)
        )[:, 0]
    scorer = fit_scorer(ours, matrix, classes, np.ones(len(classes)), seed=0)
    np.testing.assert_allclose(scorer.score(rows)[:, 0], expected, atol=2e-3)


@pytest.mark.parametrize(
    ("method", "total"), [("class_weights", 50), ("undersample", 10), ("oversample", 90)]
)
def test_balancing_evens_the_classes(method, total):
    classes = np.repeat([0, 1], [90, 10])
    assert np.bincount(classes, balance_weights(method, classes, seed=0)) == pytest.approx([total, total])


def test_word_deletion_spares_negation_cues():
    words = ["no", "effusion", "not", "enlarged", "without", "mass", "negative", "lungs"]
    copy = delete_words(Passage(words, []), 0.999, negation_cue_words(), random.Random(0))
    assert copy.words == ["no", "not", "without", "negative"]


def test_rates_equal_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.3
    scores = (0.3 * truth + 0.7 * rng.random(300)).round(1)
    said = scores >= 0.5
    expected = [
        metrics.accuracy_score(truth, said),
        *(
            rate(truth, said, pos_label=side)
            for rate in (metrics.recall_score, metrics.precision_score)
            for side in (1, 0)
        ),
        metrics.f1_score(truth, said),
        metrics.roc_auc_score(truth, scores),
    ]
    rates = Judge(truth[:, None].astype(float), scores[:, None], said[:, None], False).with_intervals()[-1]
    assert [rates[name]["value"] for name in RATES] == pytest.approx(expected, abs=1e-6)
    assert all(rate["low"] < rate["value"] < rate["high"] for rate in rates.values())


def test_a_perfect_score_on_few_cases_has_a_wide_interval_and_an_undefined_one_is_none():
    ones = np.ones((10, 1))
    rates = Judge(ones, ones, ones == 1, False).with_intervals()[0]
    assert rates["sensitivity"] == pytest.approx({"value": 1, "low": 0.7225, "high": 1}, abs=1e-4)
    assert rates["specificity"]["value"] is None and rates["auc"]["value"] is None


def test_no_interval_collapses_when_nothing_is_wrong():
    truth = np.array([np.arange(40) < 2, np.arange(40) < 20]).T
    rare, common, means = Judge(truth * 1.0, truth * 1.0, truth, False).with_intervals()
    for name in "sensitivity", "f1", "auc":
        assert rare[name]["low"] < means[name]["low"] < common[name]["low"] < 0.95


@pytest.mark.parametrize("name", ["f1", "auc"])
def test_an_interval_holds_the_true_value_about_95_times_in_100(name):
    rng = np.random.default_rng(0)

    def judge(size):
        truth = rng.random((size, 1)) < 0.3
        scores = rng.normal(2.5 * truth)
        return Judge(truth * 1.0, scores, scores > 1.25, False).with_intervals()[0][name]

    true = judge(100_000)["value"]
    assert 0.9 <= np.mean([rate["low"] <= true <= rate["high"] for rate in map(judge, [60] * 100)]) < 1


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 30)), min_size=1), st.integers(0, 9))
def test_a_split_never_divides_a_group(rows, seed):
    strata, groups = zip(*rows, strict=True)
    parts = assign_parts(strata, groups, [0.7, 0, 0.3], seed).tolist()
    assert len(set(zip(groups, parts, strict=True))) == len(set(groups)) and 1 not in parts
