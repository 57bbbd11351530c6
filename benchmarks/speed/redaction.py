"""Redaction beside Philter and Presidio, and its growth on text that is made to be slow."""

from collections.abc import Iterator
from functools import partial

from benchmarks import peers
from benchmarks.corpora import read_jsonl
from benchmarks.figure import Figure, Line
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Pass, fastest, time_pass, time_passes
from benchmarks.timing.ways import each_way, growth_on_runs

REDACTION = tools.Pipeline(tools.ours("redact"), tools.read_redacted)
_PEER_WORDS = 10_000
_RUNS = {
    "capitals": "A",
    "capitalised names": "ADA BRANDT, ",
    "digits": "1",
    "joined numbers": "12-3/",
    "punctuation": "@.:=-",
    "titles and streets": "Dr. St 12 Main St, ",
}


def run(bench: Bench) -> Iterator[Line]:
    queries = [row["text"] for row in read_jsonl(bench.data / "asq_phi" / "dev.jsonl")]
    corpora = {"ASQ-PHI": bench.some(queries), "distinct reports": bench.reports, "long notes": bench.notes}
    ours = fastest(bench.rounds, *(partial(time_pass, REDACTION, texts) for texts in corpora.values()))
    samples = [
        Pass(bench.some(texts, _PEER_WORDS * timing.texts // timing.words))
        for texts, timing in zip(corpora.values(), ours, strict=True)
    ]
    for peer, goals in ("Philter", {"at_least": 30, "aim": 100}), ("Presidio", {}):
        if lines := list(peers.missing(peer)):
            yield from lines
            continue
        for name, timing, theirs in zip(
            corpora, ours, time_passes(partial(peers.redaction_tool, peer), samples), strict=True
        ):
            note = f"{timing}; {peer}: {theirs.words / theirs.seconds:,.0f}, {theirs.megabytes:.0f} MB"
            yield Figure(f"Redaction, {name}: x {peer}", timing.times(theirs), note=note, **goals)
    yield from each_way("Redaction", REDACTION, bench)
    yield from growth_on_runs(REDACTION, _RUNS, bench.size(200_000))
