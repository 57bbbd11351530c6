"""What only real processes show: workers, signals and tracebacks."""

import json
import multiprocessing
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.jobs import engine, workers
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.records import Report
from spacy_clinnlp.tables.writing.atomic import whole_file
from tests.tables.makers import diagnostic, ndjson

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


def test_only_a_large_input_gets_every_core(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    for size, asked, expected in (10, None, 1), (2_000, None, 3), (2_000, 1, 1), (10, 2, 2):
        given = [Report("No effusion. " * 100, "a.csv", record, {}) for record in range(size)]
        count, reports = workers.choose_count(asked, ModelOptions(), given)
        assert (count, list(reports)) == (expected, given)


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
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_run_leaves_no_output(tmp_path, name):
    number = signal.Signals[name]
    # The tests may themselves run under nohup.
    heed = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "-", "-o", "out.csv"], stdin=subprocess.PIPE, preexec_fn=heed
    ) as process:
        while not list(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert not list(tmp_path.iterdir())


def test_drafts_of_a_killed_run_go_and_those_of_a_live_one_stay(run, write, table):
    left, other = write(".out.csv.0123abcd.part", "Clear."), write(".other.csv.0123abcd.part", "Clear.")
    with whole_file(Path("out.csv")) as live:
        left.touch()
        assert run(table).status == 0
        assert (left.exists(), other.exists(), live.exists()) == (False, True, True)


def test_a_process_that_stays_open_answers_each_report():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "-", "-o", "-", "--workers", "2"], **pipes) as process:

        def answer(report):
            process.stdin.write(ndjson(report).encode())
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert [answer({"text": text})["abnormal"] for text in TEXTS] == [1, 0, None, 1]
        assert answer(diagnostic(conclusion="Mass.", status="cancelled"))["status"] == "cancelled"
        process.stdin.close()
        assert process.wait() == 0


def test_a_stream_has_the_lines_of_a_file(app, run, table):
    run(table, "-o", "out.jsonl", "--keep", "id")
    streamed = CliRunner().invoke(app, ["run", str(table), "-o", "-", "--keep", "id"])
    assert streamed.stdout_bytes == Path("out.jsonl").read_bytes() and not Path("-").exists()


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


def test_a_job_leaves_spacy_to_its_workers():
    """Importing it first would keep every worker waiting."""
    code = "import sys, spacy_clinnlp.jobs.run, spacy_clinnlp.tracking.job; assert 'spacy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
