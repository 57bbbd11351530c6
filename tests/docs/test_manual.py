"""The manual's links, options and examples. Those with `>>>` are doctests, and pytest runs them itself."""

import csv
import os
import re
import shlex
import subprocess
import sys
import zipfile
from itertools import islice
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# An example that needs a download, a clone or the reader's own data has this comment above it.
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
OPTIONS = {
    name: {option for parameter in command.params for option in parameter.opts if option.startswith("-")}
    for name, command in typer.main.get_command(build_app()).commands.items()
}


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", read(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in read(PAGES[0])] == []


def test_every_option_is_in_the_manual_and_every_one_there_exists():
    manual = "\n".join(map(read, PAGES)).replace("\\\n", "")
    assert set().union(*OPTIONS.values()) - set(re.findall(r"--?[a-z-]+", manual)) <= {"--output"}
    for command, rest in re.findall(rf"\bclinnlp ({'|'.join(OPTIONS)}) ([^`#\n]*)", manual):
        assert set(re.findall(r"(?<!\S)--?[a-z-]+", rest)) <= OPTIONS[command], rest


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Does what a page says, in a folder with the files that it takes the reader to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "installed")
    with (ROOT / "assets" / "sample_reports.csv").open(encoding="utf-8", newline="") as sample:
        rows = list(islice(csv.reader(sample), 61))
    with Path("reports.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    Path("exams.csv").write_bytes((ROOT / "assets" / "sample_exams.csv").read_bytes())

    def follow_page(name):
        printed, text = [], read(ROOT / "docs" / name)
        for block in BLOCK.finditer(text):
            is_skipped, language, code = block.groups()
            if is_skipped or code.startswith(">>>"):
                continue
            if language == "sh":
                printed += [run(*shlex.split(line)) for line in code.splitlines()]
            elif language == "python":
                exec(code, {})
            elif language in ("toml", "json", "csv"):
                file = re.findall(rf"\w+\.{language}", text[: block.start(3)] + code.partition("\n")[0])[-1]
                Path(file).write_text(code, "utf-8")
        return " ".join("".join(printed).split())

    yield follow_page
    sys.modules.pop("en_clinnlp_mine", None)


def run(program, *arguments):
    if program == "clinnlp":
        result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output
    if program == "pip":
        # pip would fetch the dependencies. Unpacking the model's wheel installs it without them.
        with zipfile.ZipFile(arguments[-1]) as wheel:
            wheel.extractall("installed")
        sys.path_importer_cache.pop(str(Path("installed").absolute()), None)
        return ""
    command, environment = [sys.executable, "-m", program, *arguments], {**os.environ, "PYTHONUTF8": "1"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def table(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("getting-started.md", ["hibernoma present", "pneumothorax absent pneumo", "Wrote labels.xlsx"]),
        ("explore.md", ["Wrote corpus.html"]),
        ("follow-up.md", ["2 overdue, 1 open, 0 undated, 1 done", "Wrote worklist.html"]),
        ("python.md", []),
        ("rules.md", ["schwannoma absent", "“Not a trace of”", "By the rules: normal"]),
    ],
)
def test_the_examples_run(follow, page, expected):
    printed = follow(page)
    assert [words for words in expected if words not in printed] == []


def shown_rows(page, first_columns):
    """The rows of the page's table of results whose header starts so."""
    lines = re.search(rf"^{re.escape(first_columns)}.*?\n$", read(ROOT / "docs" / page), re.S | re.M)[0]
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_the_labelling_page_shows_true_results(follow):
    assert "nodule uncertain" in follow("label.md")
    for file, header in ("labels.csv", "| row | report_id"), ("mentions.csv", "| row | kind"):
        for shown in shown_rows("label.md", header):
            assert any(shown.items() <= row.items() for row in table(file)), shown
    assert table("crosswalk.csv")[0]["mrn_pseudonym"] == table("coded.csv")[0]["mrn_pseudonym"]


def test_the_files_page_joins_the_lines_of_a_report(follow):
    message = re.search(r"```text\n(.*?)```", read(ROOT / "docs" / "files.md"), re.S)[1]
    assert " ".join(message.split()) in follow("files.md")
    assert [row["pneumothorax"] for row in table("labels.csv")] == ["absent"]


def test_the_migration_page_shows_true_results(follow):
    assert "TUMOUR absent hibernoma" in follow("migrating.md")
    [shown] = shown_rows("migrating.md", "| No Finding | Cardiomegaly")
    assert shown.items() <= table("chexpert.csv")[0].items()


def test_the_linker_page_gives_ids_to_the_mentions(follow):
    follow("linker.md")
    assert {row["kb_id"] for row in table("mentions.csv") if row["label"] == "pneumothorax"} == {"C1"}


@pytest.mark.parametrize("job", ["cohort", "registry"])
def test_a_worked_page_shows_the_table_that_it_writes(follow, job):
    follow(f"{job}.md")
    for shown, row in zip(shown_rows(f"{job}.md", "| id |"), table(f"{job}.csv"), strict=True):
        assert shown == {name: row[name].removesuffix(".0") for name in shown}


def test_the_validation_page_finds_an_error_and_mends_it(follow):
    follow("validate.md")
    assert "False alarm" in read(Path("scores.html"))
    judged = [list(one.values()) for one in table("changes.csv") if one["effect"]]
    assert judged == [["10", "abnormal", "1", "0", "0", "mended"]]
    assert [row["row"] for row in table("final.csv") if row["review"]] == ["1", "2", "4", "6", "10"]


def test_the_training_page_leads_to_a_package_that_runs(follow, tmp_path):
    Path("mine").mkdir()
    Path("mine/rules.toml").write_text("[findings.all_clear]\nregex = 'clear\\.$'\nabnormal = false", "utf-8")
    assert "winner" in follow("training.md")
    assert run("spacy", "project", "run", "all", "mine").count("nothing changed") == 3

    given, results = table("reports.csv"), table("labels.csv")
    pairs = zip(given, results, strict=True)
    assert sum(one["abnormal"] == other["abnormal_predicted"] for one, other in pairs) > 54
    assert "all_clear" in results[0]
    assert "Trained on 42 texts" in read(Path("mine/package/MODEL_CARD.md"))

    files = [path for path in Path("installed").rglob("*") if path.suffix != ".pyc" and path.is_file()]
    installed = b"".join(path.read_bytes().lower() for path in files)
    assert b"requires-dist: spacy-clinnlp==" in installed
    numbers = [row["mrn"] for row in given if len(row["mrn"]) > 7]
    private = [*numbers, "train.spacy", "rules.toml", tmp_path.name]
    assert [word for word in private if word.lower().encode() in installed] == []
    with zipfile.ZipFile(next(Path("mine/package").glob("spacy_clinnlp-*"))) as ours:
        listed = ours.read(next(name for name in ours.namelist() if name.endswith("RECORD"))).decode()
        assert [line.partition(",")[0] for line in listed.splitlines()] == ours.namelist()
        assert "spacy_clinnlp/default.cfg" in listed and "entry_points.txt" in listed
