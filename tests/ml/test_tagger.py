import itertools
import pickle

import numpy as np
import pytest
import srsly
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.decoding import Steps, beam_search, marginals, viterbi
from spacy_clinnlp.ml.tagging.iob import spans_of, tags_of
from spacy_clinnlp.ml.tagging.spelling import Spelling
from spacy_clinnlp.ml.tagging.tagger import LEARNERS, Tagger, TaggerSettings
from spacy_clinnlp.ml.tagging.training import train_tagger
from spacy_clinnlp.ml.tagging.windows import Sequences, Windows

LABELS = 3
quick = settings(derandomize=True, max_examples=25, deadline=None)
some_lengths = st.lists(st.integers(0, 4), min_size=1, max_size=40).filter(any)


def random_problem(lengths):
    rng = np.random.default_rng(len(lengths))
    scores = rng.normal(size=(sum(lengths), LABELS)).astype(np.float32)
    return scores, rng.normal(size=(LABELS + 1,) * 2).astype(np.float32), Steps(np.array(lengths))


def every_path(scores, transitions, lengths):
    """For each sequence, the total of each possible path."""
    for part in np.split(scores, np.cumsum(lengths)[:-1]):
        if len(part):
            yield {
                path: part[range(len(part)), path].sum() + transitions[(-1, *path), (*path, -1)].sum()
                for path in itertools.product(range(LABELS), repeat=len(part))
            }


@quick
@given(some_lengths)
@example([2] * 300 + [3] * 30 + [4] * 2)
def test_viterbi_finds_the_best_of_all_paths(lengths):
    scores, transitions, steps = random_problem(lengths)
    best = [
        label for paths in every_path(scores, transitions, lengths) for label in max(paths, key=paths.get)
    ]
    assert viterbi(scores, transitions, steps).tolist() == best


@quick
@given(some_lengths)
def test_marginals_add_up_all_paths(lengths):
    scores, transitions, steps = random_problem(lengths)
    expected, counts = [], np.zeros(transitions.shape)
    for paths in every_path(scores, transitions, lengths):
        chances = np.exp(list(paths.values())) / np.exp(list(paths.values())).sum()
        expected.append(np.tensordot(chances, np.eye(LABELS)[list(paths)], 1))
        for path, chance in zip(paths, chances, strict=True):
            np.add.at(counts, ((-1, *path), (*path, -1)), chance)
    found, found_counts = marginals(scores, transitions, steps)
    assert np.allclose(found, np.concatenate(expected), atol=1e-4)
    assert np.allclose(found_counts, counts, atol=1e-3)


@quick
@given(some_lengths)
def test_a_beam_that_holds_every_path_agrees_with_viterbi(lengths):
    scores, transitions, steps = random_problem(lengths)
    transitions[:, -1] = 0

    def score(items, earlier):
        return scores[items] + transitions[earlier[0], :-1]

    found = beam_search(score, steps, history=2, width=LABELS**4)
    assert found.tolist() == viterbi(scores, transitions, steps).tolist()


def test_a_window_never_reaches_another_sequence():
    windows, values = Windows(["x", "x x"], window=2), np.arange(3000) % 7
    lengths = np.array([1, 2, 1500, 1497])

    def slots(lengths, values):
        return np.concatenate(list(windows.slots(Sequences(np.array(lengths), {"x": values}))), axis=1)

    apart = [slots([len(part)], part) for part in np.split(values, lengths.cumsum()[:-1])]
    assert np.array_equal(slots(lengths, values), np.concatenate(apart, axis=1))


@pytest.mark.parametrize(
    ("column", "same", "other"),
    [
        ("word", "Lung Lung", "lung"),
        ("lower", "Ödem ödem", "oedem"),
        ("lower", "L4 l5", "t4"),
        ("suffix3", "opacity DENSITY", "empty"),
        ("prefix2", "a A", "an"),
        ("shape", "L4-L5 C12-T1", "l4-l5"),
    ],
)
def test_spelling(column, same, other):
    words = [*same.split(), other]
    ends = np.cumsum([len(word) for word in words])
    hashes = Spelling("".join(words), np.append(0, ends[:-1]), ends).columns([column])[column]
    assert hashes[0] == hashes[1] != hashes[2]


def toggles(seed):
    """The label flips at each 1, so only a tagger that knows the label before can get it right."""
    bits = np.random.default_rng(seed).integers(0, 2, (60, 6))
    return Sequences(np.full(60, 6), {"x": bits.ravel()}), bits.cumsum(axis=1).ravel() % 2, bits.ravel()


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("decoding", [{"decoder": "greedy"}, {"decoder": "beam", "history": 2}, {}], ids=str)
def test_each_learner_learns_and_reloads(learner, decoding):
    batch, _, bits = toggles(0)
    labels = np.where(np.roll(bits.reshape(60, 6), 1, axis=1) * (np.arange(6) > 0), "after", "other").ravel()
    tagger = train_tagger(
        batch, labels, TaggerSettings(["x"], learner=learner, epochs=4, dropout=0, **decoding)
    )
    saved = Tagger.from_state(srsly.msgpack_loads(srsly.msgpack_dumps(tagger.get_state())))
    unseen = Sequences(np.array([3, 0, 2]), {"x": np.array([1, 0, 1, 0, 0])})
    for each in tagger, saved, pickle.loads(pickle.dumps(tagger)):
        assert [each.labels[i] for i in each.predict(unseen)] == ["other", "after", "other", "other", "other"]


def test_history_is_the_taggers_own_earlier_choice():
    (batch, states, _), (unseen, wanted, _) = toggles(0), toggles(1)
    settings = TaggerSettings(["x[0]"], learner="decision_tree", decoder="greedy", history=1)
    assert train_tagger(batch, states.astype(str), settings).predict(unseen).tolist() == wanted.tolist()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learner": "forest"}, "learner must be one of"),
        ({"decoder": "beam"}, "history must be 1 or more"),
        ({"windows": 3}, "no setting 'windows'"),
        ({"window": "wide"}, "window: Input should be"),
        ({"features": ["x[0] x"]}, "should look like"),
        ({"features": ["x[3]"]}, "No feature fits"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=f"tagger.*{message}"):
        TaggerSettings(["x"]).changed(changes, "tagger")


@pytest.mark.parametrize("mark_ends", [False, True])
def test_spans_come_back_from_their_tags(mark_ends):
    spans = [(0, 1, "NP"), (1, 4, "NP"), (4, 6, "VP"), (7, 8, "NP")]
    assert spans_of(tags_of(spans, 9, mark_ends=mark_ends)) == spans
