"""How long `clinnlp show` and `explore` take, and the review page to open and answer in Chromium."""

import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks.chromium import CHROMIUM, open_browser
from benchmarks.figure import Figure, Line, NotMeasured
from benchmarks.timing.bench import Bench
from benchmarks.timing.exports import export, time_clinnlp

# Reading a height makes the browser lay the page out, so that is timed too.
TIMED = """steps => Math.max(...steps.map(step => {{
    const start = performance.now();
    {action};
    document.body.offsetHeight;
    return performance.now() - start;
}}))"""
CONFIRM_ALL = "reports.forEach(report => { current = report; editor.confirm(); editor.update(report) })"
TYPE = """const box = document.getElementById("BOX");
    box.value = step;
    box.dispatchEvent(new Event("input", {bubbles: true}))"""
KEY = 'document.body.dispatchEvent(new KeyboardEvent("keydown", {key: step, bubbles: true}))'


def run(bench: Bench) -> Iterator[Line]:
    # A review page takes at most 20,000 reports.
    many = list(bench.repeated(min(bench.size(5_000), 20_000)))
    corpora = {
        "one report": many[:1],
        f"{len(bench.notes):,} distinct long notes": bench.notes,
        f"{len(many) // 10:,} reports": many[: len(many) // 10],
        f"{len(many):,} repeated reports": many,
    }
    page = bench.folder / "page.html"
    for command in "explore", "show":
        for name, texts in corpora.items():
            timing = time_clinnlp(command, export(bench.folder / "page", texts), output=page.name)
            note = f"{timing.megabytes:.0f} MB; the page has {page.stat().st_size / 1e6:.2f} MB"
            yield Figure(
                f"clinnlp {command}, start-up included: seconds for {name}", timing.seconds, note=note
            )
    if CHROMIUM and find_spec("playwright"):
        time_clinnlp("show", export(bench.folder / "page", many), "--audit-redaction", output="audit.html")
        yield from _in_browser(page, bench.folder / "audit.html")
    else:
        yield NotMeasured("The review page in a browser", "it needs playwright, and chromium on PATH")


def _in_browser(path: Path, audit: Path) -> Iterator[Figure]:
    with open_browser() as browser:
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#report article")
        yield Figure("That review page opens, seconds", time.perf_counter() - start, at_most=2)
        moves = page.evaluate(TIMED.format(action=KEY), [*"j" * 50, "End", "Home"])
        yield Figure("Its slowest move by keyboard, ms", moves, at_most=100)
        # Late in a review, when nearly every report has a mark, each key has the most to count.
        page.evaluate(CONFIRM_ALL)
        page.keyboard.press("Home")
        edits = page.evaluate(TIMED.format(action=KEY), [*"1pu]dmbnxaaz" * 10])
        yield Figure("Its slowest key that corrects a report, ms", edits, at_most=100)
        page.keyboard.press("e")
        offers = page.evaluate(TIMED.format(action=TYPE.replace("BOX", "entry")), ["p", "pn", "pneumo"])
        yield Figure("Its slowest keystroke in adding a label, ms", offers, at_most=100)
        typed = ["pleural effusion"[:length] for length in range(1, 17)]
        keys = page.evaluate(TIMED.format(action=TYPE.replace("BOX", "search")), typed)
        yield Figure("Its slowest keystroke in search, ms", keys, at_most=100)
        page.goto(audit.as_uri())
        page.evaluate(CONFIRM_ALL)
        masks = page.evaluate(TIMED.format(action=KEY), ["Home", *"1rt]raaz" * 10])
        yield Figure("The audit page's slowest key, ms", masks, at_most=100)
