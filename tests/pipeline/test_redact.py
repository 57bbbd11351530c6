import pickle
import traceback
from datetime import datetime

import pytest
import spacy

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.finder import Finder
from spacy_clinnlp.text.identifiers.replacing.replacer import KEY_VARIABLE

KEY = "correct horse battery staple"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)


def redactor(lang="en_clinnlp", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("clinnlp_redact", config=config)
    return nlp


def redact(nlp, text, **told):
    doc = nlp.make_doc(text)
    for name, value in told.items():
        doc._.set(name, value)
    return nlp(doc)._.redacted


@pytest.mark.parametrize("lang", ["en", "en_clinnlp"])
def test_it_writes_spans_and_text_with_any_tokenizer(lang):
    doc = redactor(lang)("Mrs. Foley, 94yo, has a Foley catheter and XXXX.")
    assert doc._.redacted == "Mrs. XXXX, XXXXyo, has a Foley catheter and XXXX."
    assert [span.label_ for span in doc.spans["phi"]] == ["name", "age"]
    assert [token.text for token in doc if token._.is_placeholder] == ["XXXX"]


def test_dates_shift_by_one_offset_for_each_patient():
    nlp = redactor(shift_dates=True)

    def moved(text, patient):
        return datetime.strptime(redact(nlp, f"Dr. Osei: {text}", patient_id=patient), "Dr. XXXX: %m/%d/%Y")

    assert (moved("03/24/2021", "17") - moved("03/14/2021", 17)).days == 10
    assert len({moved("03/14/2021", patient) for patient in "abcde"} | {datetime(2021, 3, 14)}) > 4


def test_day_first():
    american, british = (
        redact(redactor(shift_dates=True, day_first=first), "04/04/2021") for first in (False, True)
    )
    assert datetime.strptime(american, "%m/%d/%Y") == datetime.strptime(british, "%d/%m/%Y")


def test_surrogates_follow_the_key(monkeypatch):
    text = "Greta Halvorsen, MRN 00482913. Mrs. Halvorsen is 93 years old."
    nlp = redactor(replacement="surrogate")
    first = redact(nlp, text)
    surname = first.split()[1].rstrip(",")
    assert f"Mrs. {surname} is 90+ years old" in first
    assert not {"Greta", "Halvorsen,", "00482913."} & set(first.split())
    assert redact(redactor(replacement="surrogate"), text) == first
    monkeypatch.setenv(KEY_VARIABLE, "another")
    assert redact(nlp, text) != first


@pytest.mark.parametrize("known", ["Table", ["Table", None, float("nan")], ("Table", 412.0)])
def test_known_identifiers_come_as_a_table_gives_them(known):
    assert redact(redactor(), "Told Table of a nan.", known_identifiers=known) == "Told XXXX of a nan."


def test_terms_to_mask_and_to_leave():
    nlp = redactor(always_mask=["blue wing"], never_mask=["Veriphy", "Osei"])
    text = "A Veriphy message from the Blue-Wing to Dr. Osei, osei@example.org."
    assert redact(nlp, text) == "A Veriphy message from the XXXX to Dr. Osei, XXXX."
    assert "Dr. XXXX" in redact(nlp, text, known_identifiers=["Osei"])


def test_rules_are_added_and_switched_off():
    text = "Bed 7Q. Guv Table, Dr. Table"
    rules = {"bed": {"regex": r"\b\dQ\b", "kind": "place"}, "title": {"add_phrases": ["guv"]}}
    assert redact(redactor(rules=rules, replacement="tag"), text) == "Bed [PLACE]. Guv [NAME], Dr. [NAME]"
    text = "Stress score 9 on Cedars-Sinai QPS software."
    assert "Cedars" not in redact(redactor(threshold=0.99), text)
    assert redact(redactor(rules={"facility": False}, threshold=0.99), text) == text


def test_an_added_medical_word_is_a_name_only_after_a_title_or_a_given_name():
    text = "Placed by Quillfeather. Dr. Quillfeather and Maria Quillfeather came."
    assert "Quillfeather" not in redact(redactor(), text)
    nlp = redactor(rules={"medical": {"add_phrases": ["quillfeather"]}})
    assert redact(nlp, "Placed by Quillfeather.") == "Placed by Quillfeather."
    assert redact(nlp, text).endswith("Dr. XXXX and XXXX came.")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"kinds": ["names"]}, "unknown kind 'names'. Choose from name, place"),
        ({"kinds": []}, "nothing would be redacted"),
        ({"replacement": "blank"}, "unknown replacement 'blank'"),
        ({"replacement": "surrogate"}, KEY_VARIABLE),
        ({"shift_dates": True}, KEY_VARIABLE),
        ({"always_mask": ["--"]}, "a letter or a digit"),
        ({"rules": {"bed": {"regex": "("}}}, "not a regular expression"),
        ({"rules": {"bed": {"regex": "a", "kind": "bed"}}}, "field 'kind'"),
        ({"rules": {"bed": {"phrases": ["a"]}}}, "either 'role' and 'phrases', or 'regex'"),
    ],
)
def test_a_bad_setting_is_refused_at_once(config, message, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    with pytest.raises(InputError, match=message):
        redactor(**config)


def test_a_saved_pipeline_keeps_its_terms_and_settings_but_spells_no_secret(tmp_path):
    nlp = redactor(always_mask=["pulmonary zebra"], shift_dates=True)
    nlp.get_pipe("clinnlp_redact").configure(replacement="tag", always_mask=["quokka"])
    text = "Mrs. Zyxtrovich saw a pulmonary zebra and a quokka."
    assert redact(nlp, text) == "Mrs. [NAME] saw a [TERM] and a [TERM]."
    nlp.to_disk(tmp_path)
    saved = pickle.dumps(nlp) + b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not [
        secret for secret in (KEY, "zebra", "quokka", "zyxtrovich") if secret.encode() in saved.lower()
    ]
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert redact(copy, text) == redact(nlp, text)
    changed = spacy.load(tmp_path, config={"components.clinnlp_redact.kinds": ["date"]})
    assert redact(changed, text) == "Mrs. Zyxtrovich saw a [TERM] and a [TERM]."


def test_a_failure_quotes_no_text(monkeypatch):
    nlp, text = redactor(), "Mrs. Zyxtrovich"
    monkeypatch.setattr(Finder, "find", lambda self, analyses, _: int(analyses[0].text))
    with pytest.raises(RuntimeError, match="ValueError") as caught:
        nlp(text)
    assert "Zyxtrovich" not in "".join(traceback.format_exception(caught.value))
