from collections import defaultdict

import pytest

from spacy_clinnlp.corpus import lexicon
from spacy_clinnlp.corpus.lexicon_sources import CaseCounts
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.lexicon import COMMON, SURNAME, WORD, shipped_lexicon


def test_a_word_is_ordinary_only_if_people_write_it_in_lower_case():
    traits = defaultdict(int)
    clinical = CaseCounts(["a bibasilar stone"] * 5 + ["one efusion"])
    everyday = CaseCounts(["we met John and Stone"] * 4)
    lexicon.add_words(traits, {"john", "stone", "finch", "John"}, clinical, everyday)
    words = "john", "efusion", "finch", "stone", "bibasilar"
    assert [traits[word] for word in words] == [0, 0, WORD, WORD | COMMON, WORD | COMMON]


def test_missing_sources_give_one_line_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lexicon.sources, "dictionary_words", set)
    with pytest.raises(InputError, match=r"mtsamples\.jsonl\.gz"):
        lexicon.build(tmp_path, tmp_path / "lexicon.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "term"), [("wojciechowicz", "hepatojejunal"), ("oyelaran", "zorbutinib")])
def test_spelling_tells_an_unknown_name_from_an_unknown_term(name, term):
    assert shipped_lexicon().name_odds(name) > 0 > shipped_lexicon().name_odds(term)


def test_a_word_is_a_surname_unless_clinical_text_often_uses_it():
    traits = defaultdict(int, gold=WORD | COMMON, patch=WORD | COMMON)
    lexicon.add_names_that_are_words(traits, ["gold", "patch", "okafor"], CaseCounts(["a patch"] * 10))
    assert [bool(traits[word] & SURNAME) for word in ("gold", "patch", "okafor")] == [True, False, False]
