import numpy as np
import pytest
from thinc.api import Ragged

from spacy_clinnlp.ml.neural.recurrent import build_recurrent
from tests.network_checks import ClassifierChecks

RECURRENT = {"@architectures": "clinnlp.Recurrent.v1", "width": 8}


class TestRecurrentClassifiers(ClassifierChecks):
    @pytest.fixture(
        scope="class",
        params=[
            {"cell": "GRU", "depth": 1, "recurrent_dropout": 0.1},
            {"cell": "LSTM", "depth": 2},
            {"cell": "LSTM", "bidirectional": False},
        ],
        ids=["gru", "stacked-lstm", "one-way-lstm"],
    )
    @classmethod
    def mix(cls, request):
        return RECURRENT | request.param


def text_of(values):
    return Ragged(np.array(values, "f")[:, None], np.array([len(values)], "i"))


def test_only_the_second_direction_sees_later_words():
    model = build_recurrent("GRU", 3, 1, True, 0.0).initialize(X=text_of([0]))
    first, second = (model.predict(text_of([1, 2, last])).data[0] for last in (3, -3))
    assert (first == second).tolist() == [True] * 3 + [False] * 3


def test_recurrent_dropout_acts_on_the_state_and_only_in_training():
    text = text_of([1, 2, 3])
    model = build_recurrent("LSTM", 8, 1, False, 0.5).initialize(X=text)
    trained, predicted = model.begin_update(text)[0].data, model.predict(text).data
    assert np.isclose(trained, predicted, atol=1e-6).all(axis=1).tolist() == [True, False, False]
    np.testing.assert_array_equal(model.predict(text).data, predicted)
