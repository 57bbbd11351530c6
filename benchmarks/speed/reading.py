"""Sentences, findings and assertion, and the whole default pipeline, beside negspaCy and medspaCy."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks import peers
from benchmarks.figure import Figure, Line
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Timing, fastest, time_pass
from benchmarks.timing.tools import TOKENIZER, WHOLE, Pipeline
from benchmarks.timing.ways import each_way, growth_on_runs

_LOAD_SAME_JOB = tools.ours("sentences", "findings", "assertion")
SAME_JOB = Pipeline(_LOAD_SAME_JOB, tools.read_negex)
NEGSPACY = Pipeline(peers.negspacy, peers.read_negspacy)
_MEDSPACY = {
    "as it comes": (Pipeline(partial(peers.medspacy, stock=True), peers.read_medspacy), 10_000),
    "with spaCy's sentencizer": (Pipeline(peers.medspacy, peers.read_medspacy), 40_000),
}
_RUN_ON = {
    "a run-on list": "no effusion, nodule or left rib fracture, ",
    "capitals": "LARGE MASS JOHN SMITH ",
    "digits": "12 3.4 5/6 78 mm ",
    "short lines": "Denies:\n- fever\n",
    "ruled lines": "=-=-=-=-=-=-=-=-=-=\n",
}


def run(bench: Bench) -> Iterator[Line]:
    no_medspacy = list(peers.missing("medspaCy"))
    yield from no_medspacy
    # A lone line end is one of the stock tokenizer's special cases, and turns its cache off. Two are not.
    lines, all_lines = (
        [text.replace("\n\n", "\n") for text in each] for each in (bench.reports, bench.all_reports)
    )
    corpora = {
        "distinct reports": lines,
        "with blank lines": bench.reports,
        "long notes": bench.notes,
        "all of Open-i": all_lines,
        "all of it with blank lines": bench.all_reports,
    }
    for name, texts in corpora.items():
        trials = [partial(time_pass, tool, texts) for tool in (NEGSPACY, SAME_JOB, WHOLE)]
        peer, job, whole = fastest(bench.rounds, *trials)
        yield Figure(f"negspaCy, {name}: texts a second", peer.rate, note=str(peer))
        same = f"Sentences, findings and assertion, {name}: x negspaCy"
        yield Figure(same, job.times(peer), at_least=2, aim=4, note=str(job))
        flags = time_pass(Pipeline(_LOAD_SAME_JOB, tools.read_flags), texts)
        yield Figure("  reading all five flags", flags.times(peer), note=str(flags))
        if name in ("distinct reports", "long notes") and not no_medspacy:
            yield from _beside_medspacy(job, texts, bench)
        everything = f"The whole default pipeline, {name}: x negspaCy"
        yield Figure(everything, whole.times(peer), at_least=0.5, aim=1, note=str(whole))
        limit = time_pass(TOKENIZER, texts)
        shares = f"the two rows above run at {job.times(limit):.0%} and {whole.times(limit):.0%} of its rate"
        yield Figure("Our tokenizer alone, which is the limit: x negspaCy", limit.times(peer), note=shares)
    yield from each_way("The whole default pipeline", WHOLE, bench)
    yield from growth_on_runs(WHOLE, _RUN_ON, bench.size(500_000))


def _beside_medspacy(ours: Timing, texts: Sequence[str], bench: Bench) -> Iterator[Figure]:
    for name, (tool, words) in _MEDSPACY.items():
        theirs = time_pass(tool, bench.some(texts, words * ours.texts // ours.words))
        yield Figure(f"  x medspaCy {name}", ours.times(theirs), note=f"medspaCy: {theirs}")
