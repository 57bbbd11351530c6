"""`clinnlp redact`, and the search for a planted name in all that the commands write."""

import csv
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.finder import Finder

REPORT = "FINDINGS: No effusion in Mrs. Zyxtrovich, MRN 00482913. Zyxtrovich has a nodule since 3/14/21.\n"
REDACTED = "FINDINGS: No effusion in Mrs. XXXX, MRN XXXX. XXXX has a nodule since XXXX.\n"


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a_zyxtrovich.txt").write_text(REPORT, encoding="utf-8")
    Path("in/b.txt").write_text("FINDINGS: Lungs are clear.", encoding="utf-8")


def clinnlp(command, stdin=None):
    return CliRunner().invoke(build_app(), command.split(), stdin, catch_exceptions=False)


def rows(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8").splitlines(keepends=True)))


def all_that_was_written(result):
    files = [path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "in"]
    return b"".join([result.output.encode(), *(bytes(path) + path.read_bytes() for path in files)]).lower()


def test_standard_input_goes_to_standard_output_with_a_count():
    result = clinnlp("redact -", REPORT)
    assert (result.exit_code, result.stdout) == (0, REDACTED)
    assert "Identifiers replaced: name 2, id 1, date 1" in result.stderr


def test_a_folder_gives_numbered_files_and_a_crosswalk():
    clinnlp("redact in -o out --crosswalk map.csv")
    assert sorted(path.name for path in Path("out").iterdir()) == ["000001.txt", "000002.txt"]
    assert Path("out/000001.txt").read_text(encoding="utf-8") == REDACTED
    assert [Path(row["source"]).name for row in rows("map.csv")] == ["a_zyxtrovich.txt", "b.txt"]


def test_several_texts_in_one_file_stay_apart():
    clinnlp("redact in -o out.txt")
    assert Path("out.txt").read_text(encoding="utf-8") == f"{REDACTED}\f\nFINDINGS: Lungs are clear."


@pytest.mark.parametrize("command", ["redact", "run"])
def test_identifier_columns_apply_to_their_own_row(command):
    Path("t.csv").write_text(
        "name,text\nTable,Table motion limits the scan.\nAda,Table motion limits the scan.\n"
    )
    clinnlp(f"{command} t.csv --identifier-column name -o out.csv")
    assert [row["text"] for row in rows("out.csv")] == [
        "XXXX motion limits the scan.",
        "Table motion limits the scan.",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in missing.txt -o out", "missing.txt"),
        ("in missing.txt -o out.txt", "missing.txt"),
        ("in -o in", "exists already"),
        ("in -o in/out", "in an input folder"),
        ("in/b.txt -o in/b.txt", "never overwritten"),
        ("in -o out.csv --crosswalk out.csv", "two outputs"),
        ("in -o out --crosswalk out/map.csv", "identifies patients"),
        ("in -o out.docx", "must end in"),
    ],
)
def test_bad_input_leaves_nothing_behind(arguments, message):
    before = sorted(Path().rglob("*"))
    with pytest.raises(InputError, match=message):
        clinnlp(f"redact {arguments}")
    assert sorted(Path().rglob("*")) == before


COMMANDS = [
    "redact in",
    "redact in -o out",
    "run in -o out.csv --mentions mentions.csv",
    "run in -o out.jsonl --mentions omop.csv --format omop",
    "run in -o out.csv --format chexpert",
    "show in -o page.html",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_identifier_is_in_anything_written(command):
    written = all_that_was_written(clinnlp(command))
    assert b"nodule" in written
    assert not [planted for planted in (b"zyxtrovich", b"00482913", b"3/14") if planted in written]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_report_that_cannot_be_redacted_is_not_written(command, monkeypatch):
    find = Finder.find
    monkeypatch.setattr(
        Finder,
        "find",
        lambda self, all, choices: (
            [int(one.text) for one in all if "Mrs" in one.text] or find(self, all, choices)
        ),
    )
    result = clinnlp(command)
    assert result.exit_code == 3
    assert b"clear" in all_that_was_written(result)
    assert b"zyxtrovich" not in all_that_was_written(result)


@pytest.mark.parametrize("command", ["redact", "run"])
def test_a_model_without_redaction_is_still_redacted(command):
    spacy.blank("en").to_disk("model")
    clinnlp(f"{command} in --model model -o out.csv")
    assert rows("out.csv")[0]["text"].strip() == REDACTED.strip()


def test_terms_and_evidence_hold_no_identifier(nlp):
    doc = nlp(REPORT)
    shown = f"{doc._.terms} {doc._.evidence}".lower()
    assert "negex_effusion" in shown
    assert "has a nodule since xxxx" in shown
    assert not [planted for planted in ("zyxtrovich", "00482913", "3/14") if planted in shown]


def test_explain_and_the_audit_page_say_what_found_each_identifier():
    said = clinnlp("explain spacy_clinnlp -", REPORT).stdout
    assert all(origin in said for origin in ("tagger", "label: id", "pattern: date"))
    assert "Zyxtrovich" not in said
    clinnlp("show in -o audit.html --audit-redaction")
    assert "found by pattern: date" in Path("audit.html").read_text(encoding="utf-8")


def test_a_lower_threshold_masks_more():
    text = "Films went with Wrenfield to the Heron suite. Hope is low. Plover was at Step Ahead. MRN 00482913"
    kept = [
        set(clinnlp(f"redact - --mask-threshold {chance}", text).stdout.split()) - {"XXXX", "XXXX."}
        for chance in (0.001, 0.999)
    ]
    assert kept[0] < kept[1] and "00482913" not in kept[1]
    with pytest.raises(InputError, match="between 0 and 1"):
        clinnlp("redact - --mask-threshold 1", text)
