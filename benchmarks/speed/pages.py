"""How long the pages take to write, and the review page to open and answer in Chromium (found on PATH)."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds
from spacy_clinnlp import load
from spacy_clinnlp.report import batch
from spacy_clinnlp.report.explore import page as explore
from spacy_clinnlp.report.review import page as review
from spacy_clinnlp.tables.labelling.documents import Tally
from spacy_clinnlp.tables.reading.reports import read_reports

REPORTS = 5_000
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Reading a height makes the browser lay the page out, so that is timed too.
TIMED = """steps => Math.max(...steps.map(step => {{
    const start = performance.now();
    {action};
    document.body.offsetHeight;
    return performance.now() - start;
}}))"""
SEARCH = """const box = document.getElementById("search");
    box.value = step;
    box.dispatchEvent(new Event("input", {bubbles: true}))"""
KEY = 'document.body.dispatchEvent(new KeyboardEvent("keydown", {key: step, bubbles: true}))'


def run(data: Path) -> Iterator[Figure]:
    reports = list(read_reports([data / "openi" / "NLMCXR_reports.tgz"]))
    chosen = batch.choose(islice(cycle(reports), REPORTS), review.LIMITS)
    with tempfile.TemporaryDirectory() as folder:
        for name, make in {"explore": explore.explore_page, "review": review.review_page}.items():
            path, nlp = Path(folder, f"{name}.html"), load()
            seconds = cpu_seconds(lambda: path.write_bytes(make(nlp, chosen, Tally()).encode()))  # noqa: B023
            yield Figure(f"{name} page of {REPORTS:,} Open-i reports, CPU seconds", seconds)
            yield Figure(f"{name} page, MB", path.stat().st_size / 1e6)
        yield from _in_browser(path)


def _in_browser(path: Path) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#report article")
        yield Figure("review page opens, seconds", time.perf_counter() - start, at_most=2)
        moves = page.evaluate(TIMED.format(action=KEY), [*"j" * 50, "End", "Home"])
        yield Figure("slowest move by keyboard, ms", moves, at_most=100)
        typed = ["pleural effusion"[:length] for length in range(1, 17)]
        yield Figure(
            "slowest keystroke in search, ms", page.evaluate(TIMED.format(action=SEARCH), typed), at_most=100
        )
