"""What all the commands share."""

import signal
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp import __version__
from spacy_clinnlp.cli.app import build_app, main
from spacy_clinnlp.report import batch


def test_the_version_and_the_order_of_the_commands():
    assert CliRunner().invoke(build_app(), ["--version"]).output == f"spacy-clinnlp {__version__}\n"
    listing = CliRunner().invoke(build_app(), ["-h"]).output
    assert listing.index(" run ") < listing.index(" convert ")


@pytest.fixture
def ended(tmp_path, monkeypatch):
    """Runs a command on one report, and gives its exit status or message."""
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("No effusion.", "utf-8")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["clinnlp", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    return run


@pytest.mark.parametrize(
    ("command", "output"), [("run", "o.csv"), ("redact", "o.csv"), ("show", "o.html"), ("explore", "o.html")]
)
def test_each_ends_with_what_it_wrote_and_its_count(ended, capsys, command, output):
    assert ended(command, "a.txt", "-o", output) == 0
    *_, wrote, count = capsys.readouterr().err.splitlines()
    assert wrote == f"Wrote {output}" and count.startswith("1 report in")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_page_leaves_no_draft(ended, capsys, monkeypatch, request, number):
    # A shell starts a background job with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    monkeypatch.setattr(batch, "choose", lambda *_: signal.raise_signal(number))
    assert ended("show", "a.txt", "-o", "o.html", "--audit-redaction") == 128 + number
    assert "No file was written" in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("a.txt")]


def test_an_untrained_project_says_how_to_train_it(ended):
    Path("my model").mkdir()
    Path("my model/train.spacy").touch()
    assert ended("run", "a.txt", "-o", "o.csv", "--model", "my model").endswith('project run all "my model"')
