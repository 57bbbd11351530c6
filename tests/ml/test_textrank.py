import pytest

from spacy_clinnlp.ml.ranking.textrank import key_phrases, word_ranks


def test_ranks_of_a_star_match_the_closed_form():
    ranks = word_ranks({("hub", "a"): 1, ("hub", "b"): 1, ("hub", "c"): 1})
    hub = (0.15 / 4 + 0.85) / 1.85
    assert ranks == pytest.approx({"hub": hub, **dict.fromkeys("abc", (1 - hub) / 3)}, abs=1e-4)


def test_a_common_word_with_no_neighbour_ranks_last():
    ranks = word_ranks({("alone",): 100, ("left", "lung"): 1})
    assert ranks["alone"] < ranks["lung"]
    assert sum(ranks.values()) == pytest.approx(1)


def test_one_word_does_not_fill_the_list():
    runs = {(word, "lung"): 9 for word in ("left", "right", "upper", "lower")} | {("rib", "fracture"): 1}
    assert [run[1] for run, _ in key_phrases(runs, 5)] == ["lung", "lung", "fracture"]


@pytest.mark.parametrize("runs", [{}, {("alone",): 3}])
def test_no_phrases(runs):
    assert key_phrases(runs, 5) == []
