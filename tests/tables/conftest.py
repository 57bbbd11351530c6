import csv
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs import labelling
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import ReadOptions


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLINNLP_KEY", raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """The reports in a file with this name and content."""
    return lambda name, content, **options: list(read_reports([write(name, content)], ReadOptions(**options)))


@pytest.fixture
def texts(read):
    """Each report's text, or None if it failed."""
    return lambda *file, **options: [None if each.failed else each.text for each in read(*file, **options)]


@dataclass
class Outcome:
    status: int
    said: str

    def rows(self, name="out.csv"):
        with open(name, encoding="utf-8", newline="") as stream:  # noqa: PTH123
            return list(csv.DictReader(stream))


@pytest.fixture(scope="session")
def app():
    return build_app()


@pytest.fixture
def run(app, nlp, monkeypatch):
    """`clinnlp run` in this process, with the default pipeline loaded only once."""
    monkeypatch.setattr(
        labelling, "load_model", lambda model: nlp if model == ModelOptions() else load_model(model)
    )

    def run(*arguments, stdin=None):
        output = [] if "-o" in arguments else ["-o", "out.csv"]
        try:
            result = CliRunner().invoke(
                app, ["run", *map(str, arguments), *output], stdin, catch_exceptions=False
            )
        except InputError as error:
            return Outcome(1, str(error))
        return Outcome(result.exit_code, result.stderr)

    return run
