import pickle

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.mention_rows import rows_of
from spacy_clinnlp.storing.detach import detached
from spacy_clinnlp.text.shown import ShownText

VOCABULARY = """id,name,synonyms
C1,pneumothorax,collapsed lung
C2,left pleural effusion,
C3,right pleural effusion,
C4,type 1 diabetes mellitus,juvenile diabetes
C5,type 2 diabetes mellitus,
C6,kidney calculus,nephrolith
C7,multiple sclerosis,MS
C8,mitral stenosis,MS
C9,acute lymphoblastic leukemia,ALL
C10,pulmonary edema,
C11,hyperthyroidism,
C12,non-Hodgkin lymphoma,
C13,left bundle branch block,
C14,Wilson disease,Wilson
C15,lung disease,
C16,left-to-right shunt,
"""


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "concepts.csv"
    path.write_text(VOCABULARY, encoding="utf-8")
    return path


def with_linker(nlp, vocabulary, **config):
    nlp.add_pipe("clinnlp_linker", config={"vocabulary": str(vocabulary), **config})
    return nlp


@pytest.fixture(scope="module")
def linker(vocabulary):
    return with_linker(spacy.blank("en"), vocabulary)


@pytest.fixture(scope="module")
def pipeline(vocabulary):
    return with_linker(spacy.load("spacy_clinnlp"), vocabulary)


def link(nlp, text, kb_id=""):
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, 0, len(doc), "THING", kb_id=kb_id)]
    return nlp(doc).ents[0]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Pneumothorax", "C1"),
        ("lung, collapsed", "C1"),
        ("renal stones", "C6"),
        ("Diabetes type II", "C5"),
        ("pulmonary oedema", "C10"),
        ("left-sided pleural effusions", "C2"),
        ("ALL", "C9"),
        ("all", ""),
        ("MS", ""),
        ("pleural effusion", ""),
        ("diabetes mellitus", ""),
        ("edema", ""),
        ("lungs", ""),
        ("Hodgkin lymphoma", ""),
        ("sprained ankle", ""),
        ("???", ""),
    ],
)
def test_a_span_gets_an_id_only_when_one_concept_fits(linker, text, wanted):
    assert link(linker, text).kb_id_ == wanted


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("right bundle branch block", "C13"),
        ("R bundle branch block", "C13"),
        ("bilateral pleural effusions", "C2"),
        ("type 2 juvenile diabetes", "C4"),
        ("type one diabetes mellitus", "C5"),
        ("chronic lymphoblastic leukemia", "C9"),
        ("hypothyroidism", "C11"),
        ("right-to-left shunt", "C16"),
    ],
)
def test_opposites_are_never_even_candidates(vocabulary, text, opposite):
    span = link(with_linker(spacy.blank("en"), vocabulary, threshold=0, candidates=20), text)
    assert opposite not in [span.kb_id_, *(candidate["id"] for candidate in span._.candidates)]


def test_candidates_are_ranked_and_the_threshold_decides(linker, vocabulary):
    span = link(linker, "pulmonary edemma with stenosis")
    scores = [candidate["score"] for candidate in span._.candidates]
    assert (span.kb_id_, span._.candidates[0]["name"]) == ("", "pulmonary edema")
    assert len(scores) > 1 and scores == sorted(scores, reverse=True)
    assert link(with_linker(spacy.blank("en"), vocabulary, threshold=scores[0]), span.text).kb_id_ == "C10"


def test_findings_link_by_their_side_and_label_and_survive_a_docbin(pipeline):
    doc = pipeline("No PTX. There is a pleural effusion on the right.")
    [doc] = DocBin().from_bytes(DocBin(docs=[pipeline(doc)]).to_bytes()).get_docs(pipeline.vocab)
    assert (
        [span.kb_id_ for span in doc.spans["findings"]] == [span.kb_id_ for span in doc.ents] == ["C1", "C3"]
    )
    assert doc.ents[0]._.is_negated and doc.ents[1]._.candidates[0]["id"] == "C3"
    assert [row["kb_id"] for row in rows_of(ShownText(detached(doc)))] == ["C1", "C3"]


def test_an_identifier_is_not_linked(vocabulary):
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_redact")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "THING", "pattern": "Wilson"}])
    doc = with_linker(nlp, vocabulary)("Seen by Dr. Wilson today.")
    assert (doc.ents[0].kb_id_, doc.ents[0]._.candidates) == ("", [])


def test_another_linkers_id_stays_where_we_have_none(linker):
    assert link(linker, "sprained ankle", kb_id="X9").kb_id_ == "X9"


@pytest.mark.parametrize("lang", ["en", "en_clinnlp"])
def test_the_concepts_are_saved_and_the_file_is_not_needed_again(tmp_path, lang):
    path = tmp_path / "gone.csv"
    path.write_text(VOCABULARY, encoding="utf-8")
    nlp = with_linker(spacy.blank(lang), path)
    link(nlp, "Quillfeather")
    nlp.to_disk(tmp_path / "model")
    path.unlink()
    assert link(spacy.load(tmp_path / "model"), "nephrolith").kb_id_ == "C6"
    assert b"Quillfeather" not in pickle.dumps(nlp.get_pipe("clinnlp_linker"))
    assert ("gone.csv" in (tmp_path / "model" / "config.cfg").read_text(encoding="utf-8")) == (lang == "en")


def test_a_vocabulary_named_at_load_time_replaces_the_saved_one(linker, tmp_path):
    linker.to_disk(tmp_path / "model")
    (tmp_path / "new.csv").write_text("id,name\nN1,nephrolith\n", encoding="utf-8")
    config = {"components": {"clinnlp_linker": {"vocabulary": str(tmp_path / "new.csv")}}}
    assert link(spacy.load(tmp_path / "model", config=config), "nephrolith").kb_id_ == "N1"


@pytest.mark.parametrize(
    ("paths", "message"), [([], "has no concepts"), ("absent.obo", "absent.obo.*not exist")]
)
def test_a_missing_vocabulary_is_an_error_and_not_an_empty_result(paths, message):
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_linker", config={"vocabulary": paths})
    with pytest.raises(InputError, match=message):
        nlp("Pneumonia.")
