"""Commands in a folder of invented reports."""

import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app

TEXTS = [
    "The lungs are clear. No pneumothorax.",
    "Patient: Mrs. Thessaly Okoro\nSmall left pneumothorax. No pleural effusion.",
    "Possible pneumonia.",
    "Rib fracture. Reviewed with the zorblat team.",
]


class Desk:
    texts = TEXTS

    def __call__(self, *arguments, **options):
        result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    def write(self, name, *rows):
        with Path(name).open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows(rows)
        return name

    def reports(self, texts):
        return self.write("reports.csv", ("id", "text"), *enumerate(texts, start=101))

    def corrections(self, *rows, name="corrections.csv", extra=()):
        return self.write(name, ("row", "label", "value", *extra), *rows)

    def read(self, name):
        with Path(name).open(encoding="utf-8", newline="") as table:
            return [{name: cell for name, cell in row.items() if cell} for row in csv.DictReader(table)]

    def run(self, *options, output="labels.csv"):
        self("run", "reports.csv", "-o", output, *options)
        return self.read(output)

    def evaluate(self, *options):
        self("evaluate", "spacy_clinnlp", "reports.csv", "-o", "scores.json", *options)
        return json.loads(Path("scores.json").read_text("utf-8")), Path("scores.html").read_text("utf-8")

    def page_index(self, *options):
        self("show", "reports.csv", "-o", "page.html", *options)
        page = Path("page.html").read_text("utf-8")
        return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Desk().reports(TEXTS)
    return Desk()
