"""What only real processes show: workers, signals and tracebacks."""

import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.jobs import engine, workers

COMMAND = [sys.executable, "-m", "spacy_clinnlp", "run"]
TEXTS = ["Left pneumothorax.", "The lungs are clear.", "", "Dr. Quill saw a 4 mm nodule."]


@pytest.fixture
def table(write):
    return write("a.csv", "id,text\n" + "".join(f"{number},{TEXTS[number % 4]}\n" for number in range(200)))


def test_workers_give_the_same_bytes(run, table, monkeypatch):
    monkeypatch.setattr(engine, "_BATCH_SIZE", 7)
    for count in "12":
        options = ["--workers", count, "--keep", "id", "--mentions", f"{count}.parquet"]
        assert run(table, "-o", f"{count}.csv", *options).status == 0
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    assert Path("1.parquet").read_bytes() == Path("2.parquet").read_bytes()


def test_workers_redact_to_the_same_bytes(app, table):
    for count in "12":
        outcome = CliRunner().invoke(app, ["redact", str(table), "-o", f"{count}.csv", "--workers", count])
        assert "name 50" in outcome.stderr
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()


def test_a_killed_worker_leaves_no_output(run, table, tmp_path, monkeypatch):
    def batches_after_a_kill(reports):
        worker = multiprocessing.active_children()[0]
        worker.kill()
        worker.join()
        return engine.batches(reports)

    monkeypatch.setattr(engine, "_BATCH_SIZE", 7)
    monkeypatch.setattr(workers, "batches", batches_after_a_kill)
    outcome = run(table, "--workers", 2)
    assert outcome.status == 1 and "worker was killed" in outcome.said
    assert list(tmp_path.iterdir()) == [table] and not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_stopped_run_leaves_no_output(tmp_path):
    with subprocess.Popen([*COMMAND, "-", "-o", "out.csv"], stdin=subprocess.PIPE) as process:
        while not list(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.terminate()
        assert process.wait() != 0
    assert not list(tmp_path.iterdir())


def test_a_fault_of_ours_shows_no_text(write):
    write("a.txt", "Zelda coughs.")
    script = (
        "from spacy_clinnlp.tables.reading import reports; reports.text_error = int\n"
        "from spacy_clinnlp.cli.app import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "run", "a.txt", "-o", "o.csv"], capture_output=True)
    assert done.returncode == 1 and b"ValueError" in done.stderr and b"Zelda" not in done.stderr


def test_a_csv_run_imports_no_other_format(table):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], table, "-o", "out.csv"]
    lines = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "spacy" in imported
    assert imported.isdisjoint(["pyarrow", "pandas", "openpyxl", "xlsxwriter", "chardet", "python_calamine"])
