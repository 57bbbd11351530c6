import pytest
import spacy

from spacy_clinnlp.errors import InputError


def terms(text, **settings):
    return spacy.load("spacy_clinnlp", config={"components": {"clinnlp_negation_prefix": settings}})(
        text
    )._.terms


def test_only_the_scope_is_prefixed(nlp):
    assert nlp("No pleural effusion")._.terms == ["NEGEX_pleural", "NEGEX_effusion"]
    assert nlp("Edema, but a mass is not seen.")._.terms == ["edema", "NEGEX_mass"]


def test_placeholders_and_identifiers_are_left_out(nlp):
    assert nlp("XXXX opacity seen by Dr. Zofia Brandvold, MRN 4471923.")._.terms == [
        "opacity",
        "seen",
        "dr",
        "mrn",
    ]


def test_stems():
    assert terms("No effusions. Enlarged nodules.", form="stem") == ["NEGEX_effus", "enlarg", "nodul"]


def test_a_stop_list_does_not_hide_negation():
    assert terms("No fluid or air.", stop_words=["no", "or"]) == ["NEGEX_fluid", "NEGEX_air"]
    assert terms("The lung.", stop_words=[]) == ["the", "lung"]


def test_vocabulary_map():
    vocabulary = {"ptx": "pneumothorax", "CHF": "heart failure", "b/l": "bilateral"}
    assert terms("B/L edema", vocabulary=vocabulary) == ["bilateral", "edema"]
    assert terms("No PTX. chf", vocabulary=vocabulary) == ["NEGEX_pneumothorax", "heart", "failure"]


def test_lemmas_come_from_the_pipeline():
    nlp = spacy.load("spacy_clinnlp", config={"components.clinnlp_negation_prefix.form": "lemma"})
    with pytest.raises(InputError, match="lemmatizer"):
        nlp("No opacities.")
    nlp.add_pipe("attribute_ruler", first=True).add([[{"LOWER": "opacities"}]], {"LEMMA": "opacity"})
    assert nlp("No opacities. Edema.")._.terms == ["NEGEX_opacity", "edema"]


def test_an_unknown_form_is_refused():
    with pytest.raises(InputError, match="'form'"):
        terms("", form="root")


def test_without_any_negation_component_it_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_negation_prefix")
    with pytest.raises(InputError, match="clinnlp_assertion"):
        nlp("No effusion.")


def test_negspacy_can_feed_it():
    import negspacy.negation  # noqa: F401

    nlp = spacy.load("spacy_clinnlp", exclude=["clinnlp_assertion", "clinnlp_labels"])
    nlp.add_pipe("negex", before="clinnlp_negation_prefix")
    assert nlp("No pleural effusion. Mild edema.")._.terms == [
        "NEGEX_pleural",
        "NEGEX_effusion",
        "mild",
        "edema",
    ]
    assert nlp("All fine.")._.terms == ["fine"]
