"""`clinnlp run`, from its options to its files. The patients are invented."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import spacy
from spacy.language import Language
from spacy.training import Example

from spacy_clinnlp.jobs import chexpert, engine, labelling
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.records import Report

TABLE = """mrn,name,findings,impression
00123,Zelda Quill,Seen with Dr. Quill. No pneumothorax.,8 mm left lung nodule. Recommend CT in 6 months.
00456,Omar Vance,The lungs are clear.,No acute disease.
00789,Ida Frost,,
"""


@pytest.fixture(autouse=True)
def table(write):
    write("quill.csv", TABLE)


@Language.component("fails_on_boom")
def fails_on_boom(doc):
    if "boom" in doc.text:
        raise ValueError(doc.text)
    return doc


@Language.component("links_findings")
def links_findings(doc):
    doc.ents = [doc.char_span(each.start_char, each.end_char, each.label_, "OMOP:42") for each in doc.ents]
    return doc


def test_one_row_for_each_report(run):
    outcome = run("quill.csv")
    sick, well, empty = rows = outcome.rows()
    assert list(sick)[:3] == ["row", "text", "abnormal"] and list(sick)[-1] == "error"
    assert [(row["row"], row["abnormal"]) for row in rows] == [("1", "1"), ("2", "0"), ("3", "")]
    assert (sick["nodule"], sick["pneumothorax"], sick["edema"]) == ("present", "absent", "")
    assert well["text"] == "FINDINGS: The lungs are clear.\n\nIMPRESSION: No acute disease."
    assert empty["error"] == "empty report"
    assert outcome.status == 0 and outcome.said.endswith("1 empty, 0 failed\n")
    assert not any(word in Path("out.csv").read_text("utf-8").lower() for word in ("quill", "00123", "vance"))


def test_a_report_with_no_verdict_says_why(run):
    (row,) = run("-", stdin="INDICATION: Cough.").rows()
    assert (row["abnormal"], row["error"][:10]) == ("", "no verdict")


def test_a_table_on_standard_input(run):
    assert len(run("-", stdin=TABLE).rows()) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["quill.csv", "missing.csv"], "missing.csv: No such file"),
        (["quill.csv", "--keep", "age"], "no column 'age'"),
        (["quill.csv", "--rules", "missing.toml"], "missing.toml"),
        (["quill.csv", "--model", "no_such_model"], "model no_such_model cannot be loaded"),
        (["quill.csv", "-o", "out.doc"], "must end in"),
        (["quill.csv", "-o", "quill.csv"], "never overwritten"),
        (["quill.csv", "-o", "quill.csv/out.csv"], "a file has that name"),
        (["quill.csv", "--mentions", "out.csv"], "two outputs"),
        (["quill.csv", "--id-column", "mrn"], "CLINNLP_KEY"),
        (["quill.csv", "--id-column", "mrn", "--keep", "MRN"], "which hides it"),
        (["quill.csv", "--order-by", "mrn"], "needs --group-by"),
        (["quill.csv", "--replacement", "surrogate"], "CLINNLP_KEY"),
    ],
)
def test_bad_input_gives_one_line_and_no_file(run, tmp_path, arguments, cause):
    outcome = run(*arguments)
    assert outcome.status == 1 and cause in outcome.said and "\n" not in outcome.said
    assert [path.name for path in tmp_path.iterdir()] == ["quill.csv"]


def test_kept_columns(run, write):
    outcome = run(
        write("a.csv", "id,abnormal,text\n00123,yes,The lungs are clear.\n"), "--keep=id", "--keep=abnormal"
    )
    (row,) = outcome.rows()
    assert (row["id"], row["input_abnormal"], row["abnormal"]) == ("00123", "yes", "0")
    assert "Column id is copied as it is: it is not redacted" in outcome.said


def test_pseudonyms_depend_on_the_key_and_lead_back(run, monkeypatch):
    def pseudonyms(key):
        monkeypatch.setenv("CLINNLP_KEY", key * 20)
        outcome = run("quill.csv", "--id-column", "mrn", "--crosswalk", "walk.csv")
        return [row["mrn_pseudonym"] for row in outcome.rows()], outcome.rows("walk.csv")

    first, crosswalk = pseudonyms("a")
    assert len(set(first)) == 3 and first == pseudonyms("a")[0] and set(first).isdisjoint(pseudonyms("b")[0])
    expected = {"row": "2", "source": "quill.csv", "record": "2", "mrn": "00456", "mrn_pseudonym": first[1]}
    assert crosswalk[1] == expected


def test_a_crosswalk_names_the_files_of_a_folder(run, write):
    write("in/quill.txt", "The lungs are clear.")
    outcome = run("in", "--crosswalk", "walk.csv")
    assert Path(outcome.rows("walk.csv")[0]["source"]) == Path("in/quill.txt")
    assert "quill" not in Path("out.csv").read_text("utf-8")


def test_named_identifiers_are_masked(run, write):
    write("a.csv", "id,name,text\nclear-qx7ab,Hope Long,The lungs are clear for Hope. See qx7ab.\n")
    options = ["--identifier-column", "name", "--id-column", "id", "--crosswalk", "walk.csv"]
    assert run("a.csv", *options).rows()[0]["text"] == "The lungs are clear for XXXX. See XXXX."


def test_replacement_modes(run, write, monkeypatch):
    monkeypatch.setenv("CLINNLP_KEY", "a long secret for this test")
    write("a.csv", "who,text\n" + "".join(f"{who},Dr. Quill saw a mass on 03/14/2024.\n" for who in "aab"))
    rows = run("a.csv", "--replacement", "tag", "--shift-dates", "--patient-column", "who").rows()
    first, same, other = (row["text"] for row in rows)
    assert first == same != other and "[NAME]" in first and "03/14/2024" not in first


def test_a_rule_file_adds_a_column(run, write):
    write("mine.toml", '[findings.azygos_thing]\nphrases = ["azygos thing"]\n')
    assert (
        run("-", "--rules", "mine.toml", stdin="There is an azygos thing.").rows()[0]["azygos_thing"]
        == "present"
    )


def test_mentions(run):
    outcome = run("quill.csv", "--mentions", "m.jsonl", "--keep", "mrn")
    denied, nodule, advice = rows = list(map(json.loads, Path("m.jsonl").read_bytes().splitlines()))[:3]
    assert (denied["mrn"], denied["is_negated"], denied["cues"]) == ("00123", 1, "is_negated: No")
    assert (nodule["section"], nodule["side"], nodule["size_mm"]) == ("impression", "left", 8)
    assert (advice["kind"], advice["interval"], advice["follows_up"]) == (
        "recommendation",
        "6 months",
        "lung_nodule",
    )
    text = outcome.rows()[0]["text"]
    assert all(text[row["redacted_start"] : row["redacted_end"]] == row["text"] for row in rows)
    assert denied["start"] == len("FINDINGS: Seen with Dr. Quill. No ")


@pytest.mark.parametrize("extra", [[], ["--format", "omop"]])
def test_no_identifier_reaches_the_mentions(run, write, extra):
    write(
        "a.csv",
        "name,text\nZelda Edema,Zelda Edema has a mass. Recommend CT with Dr. Quill on 3/4/2024.",
    )
    outcome = run("a.csv", "--mentions", "m.csv", "--identifier-column", "name", *extra)
    assert len(outcome.rows("m.csv")) >= 2
    assert not any(word in Path("m.csv").read_text("utf-8") for word in ("Quill", "Zelda", "Edema", "2024"))


def test_omop(run):
    denied, nodule, *_ = run("quill.csv", "--format", "omop", "--keep", "mrn").rows()
    assert " ".join(denied) == (
        "note_nlp_id note_id section_concept_id snippet offset lexical_variant note_nlp_concept_id "
        "note_nlp_source_concept_id nlp_system nlp_date nlp_datetime term_exists term_temporal term_modifiers"
    )
    assert (denied["note_id"], denied["term_exists"], nodule["term_exists"]) == ("123", "N", "Y")
    assert nodule["note_nlp_id"] == "2" and "side=left" in nodule["term_modifiers"]


def test_omop_has_the_types_of_its_ddl_and_the_offsets_of_the_note(run, write):
    note = "FINDINGS:\r\nClear lungs.\r\n\r\nSmall effusion."
    write("notes.csv", f'note_id,note_text\r\n7,"{note}"\r\n')
    run("notes.csv", "--format", "omop", "--keep", "note_id", "-o", "out.parquet")
    table = pq.read_table("out.parquet")
    types = [str(table[name].type) for name in ("note_id", "nlp_date", "nlp_datetime")]
    assert types == ["int64", "date32[day]", "timestamp[us]"]
    assert note[int(table["offset"][-1].as_py()) :].startswith(table["lexical_variant"][-1].as_py())
    for ending in ("jsonl", "xlsx"):
        assert run("notes.csv", "--format", "omop", "-o", f"out.{ending}").status == 0
    write("notes.csv", "note_id,note_text\nZ7,Small effusion.")
    said = run("notes.csv", "--format", "omop", "--keep", "note_id").said
    assert "not a whole number" in said and "Z7" not in said


@pytest.mark.parametrize("header", ["", "Reports\n"])
def test_chexpert(run, write, header):
    cases = {
        "No pneumothorax, effusion or edema.": {
            "No Finding": "1.0", "Edema": "0.0", "Pneumothorax": "0.0", "Pleural Effusion": "0.0",
        },
        "Possible pneumonia. No lung mass. Lung nodule.": {"Lung Lesion": "1.0", "Pneumonia": "-1.0"},
        "The lungs are clear. Pacemaker in place.": {"No Finding": "1.0", "Support Devices": "1.0"},
        "Pacemaker in place. Hiatal hernia.": {"Support Devices": "1.0"},
        "Pacemaker and a bezoar.": {"Support Devices": "1.0"},
        "There is a bezoar.": {},
        "Congestive heart failure.": {"Edema": "1.0"},
        "No edema. Possible vascular congestion.": {"Edema": "-1.0"},
        "Right upper lobe carcinoma.": {"Lung Lesion": "1.0"},
        "Right hilar mass. Scarring. No infection.": {
            "Lung Lesion": "1.0", "Lung Opacity": "1.0", "Pneumonia": "0.0",
        },
        "Liver mass.": {},
        "Left lung scarring.": {"Lung Opacity": "1.0"},
        "Pulmonary fibrosis.": {"Pleural Other": "1.0"},
        "Clear lungs. Prosthetic mitral valve.": {"No Finding": "1.0", "Support Devices": "1.0"},
        "Spinal hardware.": {"No Finding": "1.0", "Support Devices": "1.0"},
        "INDICATION: Cough.": {},
        "": {},
    }  # fmt: skip
    rows = run(
        write("a.csv", header + "".join(f'"{text}"\n' for text in cases)), "--format", "chexpert"
    ).rows()
    assert ",".join(rows[0]) == (
        "Reports,No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Lesion,Lung Opacity,Edema,"
        "Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,"
        "Support Devices"
    )
    assert {
        row.pop("Reports"): {name: value for name, value in row.items() if value} for row in rows
    } == cases


def test_chexpert_maps_from_labels_that_exist(nlp):
    mapped = {
        label
        for table in (chexpert.OBSERVATIONS, chexpert.UNPLACED)
        for labels in table.values()
        for label in labels
    }
    assert mapped <= set(nlp.get_pipe("clinnlp_findings").labels)


def test_a_model_with_no_redaction_is_redacted_and_its_links_are_kept(run):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "problem", "pattern": "nodule"}])
    nlp.add_pipe("links_findings")
    nlp.to_disk("model")
    outcome = run("quill.csv", "--model", "model", "--mentions", "m.csv", "--format", "omop")
    assert "Dr. XXXX" in outcome.rows()[0]["text"]
    (mention,) = outcome.rows("m.csv")
    assert mention["note_nlp_concept_id"] == "42" and "kb_id=OMOP:42" in mention["term_modifiers"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_our_classifier_and_linker_reach_the_tables(run, monkeypatch):
    nlp = spacy.load("spacy_clinnlp")
    nlp.add_pipe("clinnlp_textcat")
    cases = [(f"{side} lung is clear.", 0) for side in ("Left", "Right", "The", "Each", "One", "This")]
    cases += [(text.replace("is clear", "has a nodule"), 1) for text, _ in cases]
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": {"abnormal": y}}) for text, y in cases]
    nlp.initialize(lambda: examples)
    nlp.add_pipe("clinnlp_linker").add_concepts({"D7": ["pneumothorax"]})
    monkeypatch.setattr(labelling, "load_model", lambda _: nlp)
    monkeypatch.setattr(engine, "_WORDS_KEPT", -1)
    outcome = run("quill.csv", "--mentions", "m.csv")
    sick, well, empty = outcome.rows()
    assert list(sick)[2:5] == ["abnormal", "abnormal_score", "abnormal_predicted"]
    assert float(sick["abnormal_score"]) > float(well["abnormal_score"])
    assert [row["abnormal_predicted"] for row in (sick, well, empty)] == ["1", "0", ""]
    assert outcome.rows("m.csv")[0]["kb_id"] == "D7"


def test_linked_phrases_outside_our_rules_are_mentions(run, monkeypatch):
    groups = {"clinnlp_assertion": {"span_groups": ["findings", "noun_phrases"]}}
    nlp = spacy.load("spacy_clinnlp", config={"components": groups})
    phrases = nlp.add_pipe("span_ruler", before="clinnlp_findings", config={"spans_key": "noun_phrases"})
    phrases.add_patterns([{"label": "NP", "pattern": word} for word in ("glim", "zorblat", "pneumothorax")])
    ruler = nlp.add_pipe("entity_ruler", before="clinnlp_findings")
    ruler.add_patterns([{"label": "problem", "pattern": "glim"}])
    nlp.add_pipe("clinnlp_linker").add_concepts({"D1": ["glim"], "D2": ["zorblat"], "D3": ["pneumothorax"]})
    monkeypatch.setattr(labelling, "load_model", lambda _: nlp)
    outcome = run("-", "--mentions", "m.csv", stdin="He has glim. There is no zorblat. No pneumothorax.")
    assert [(row["kind"], row["kb_id"], row["is_negated"]) for row in outcome.rows("m.csv")] == [
        ("entity", "D1", "0"),
        ("noun_phrase", "D2", "1"),
        ("finding", "D3", "1"),
    ]


def test_a_stock_classifier_adds_its_columns(run):
    nlp = spacy.blank("en")
    textcat = nlp.add_pipe("textcat")
    for label in ("sick", "well"):
        textcat.add_label(label)
    nlp.initialize()
    nlp.to_disk("model")
    row, _, empty = run("quill.csv", "--model", "model").rows()
    assert float(row["sick_score"]) + float(row["well_score"]) == pytest.approx(1, abs=1e-4)
    assert sorted([row["sick_predicted"], row["well_predicted"]]) == ["0", "1"]
    assert empty["sick_score"] == empty["sick_predicted"] == ""


@pytest.mark.parametrize("drops_docs", [False, True])
def test_a_failing_report_costs_its_row_and_shows_no_text(run, write, monkeypatch, drops_docs):
    nlp = spacy.blank("en")
    nlp.add_pipe("fails_on_boom")
    nlp.add_pipe("clinnlp_redact")
    if drops_docs:
        pipe = nlp.pipe
        monkeypatch.setattr(nlp, "pipe", lambda docs: pipe(doc for doc in docs if "boom" not in doc.text))
    monkeypatch.setattr(labelling, "load_model", lambda _: nlp)
    outcome = run(write("a.csv", "text\nFirst.\nZelda boom.\nThird.\n"))
    assert [row["text"] for row in outcome.rows()] == ["First.", "", "Third."]
    assert outcome.status == 3 and outcome.said.endswith("1 failed\n") and "Row 2: " in outcome.said
    assert "Zelda" not in outcome.said + Path("out.csv").read_text("utf-8")


def test_words_are_forgotten_and_results_stay_the_same(monkeypatch):
    reports = [Report(f"MRN 99{number:06}. Left pneumothorax.", "", 0, {}) for number in range(300)]
    settings = labelling.Labelling(ModelOptions(), mentions=True)
    expected = settings.start()(reports)
    monkeypatch.setattr(engine, "_WORDS_KEPT", -1)
    monkeypatch.setattr(engine, "_stages_of", lambda *_: None)
    warm = settings.start()
    strings = warm.engine.nlp.vocab.strings
    assert warm(reports[:150]) + warm(reports[150:]) == expected
    assert "99000299" not in strings
    monkeypatch.setattr(engine, "_ZONES_A_PIPELINE", 2)
    assert warm(reports) == expected
    assert warm.engine.nlp.vocab.strings is not strings
