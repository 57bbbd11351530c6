"""Our assertion, our findings and the whole job, beside negspaCy, medspaCy and Philter."""

from collections.abc import Iterator, Sequence
from functools import partial

import spacy
from spacy.language import Language

from benchmarks import peers
from benchmarks.figure import Figure, Line
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Timing, Tool, fastest, time_pass
from benchmarks.timing.exports import export, time_clinnlp
from benchmarks.timing.tools import WHOLE, Pipeline
from benchmarks.timing.ways import each_way, growth_on_runs


def _with_ruler(language: str, sentences: str) -> Language:
    nlp = spacy.blank(language)
    nlp.add_pipe(sentences)
    peers.add_ruler(nlp)
    nlp.add_pipe("clinnlp_assertion")
    return nlp


FINDINGS = Pipeline(tools.ours("sentences", "findings", "assertion"), tools.read_negex)
# Each with its bar and its aim, as multiples of negspaCy's rate.
_JOBS = {
    "The whole default pipeline": (WHOLE, 0.5, 1),
    "negspaCy's job on our tokenizer, sentences and assertion": (
        Pipeline(partial(_with_ruler, "en_clinnlp", "clinnlp_sentences"), tools.read_negex),
        2,
        3.5,
    ),
    "clinnlp_assertion in place of negex": (
        Pipeline(partial(_with_ruler, "en", "sentencizer"), tools.read_negex),
        0.9,
        1.1,
    ),
    "Sentences, findings and assertion": (FINDINGS, 0.9, 2),
}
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
    absent = [*peers.missing("medspaCy"), *peers.missing("Philter")]
    yield from absent
    corpora = {
        # A lone line end is a special case of the stock tokenizer, and turns its cache off. Two are not.
        "reports": [text.replace("\n\n", "\n") for text in bench.reports],
        "with blank lines": bench.reports,
        "other modalities": bench.other_modalities,
        "notes": bench.notes,
    }
    for name, texts in corpora.items():
        trials = [partial(time_pass, tool, texts) for tool in (NEGSPACY, *(job[0] for job in _JOBS.values()))]
        peer, *ours = fastest(bench.rounds, *trials)
        yield Figure(f"negspaCy, {name}: texts a second", peer.rate, note=str(peer))
        for (job, (_, bar, aim)), timing in zip(_JOBS.items(), ours, strict=True):
            yield Figure(f"  {job}: x negspaCy", timing.times(peer), bar, aim=aim, note=str(timing))
        command = _command_less_start_up(texts, bench)
        yield Figure("  clinnlp run, less start-up: x negspaCy", command.times(peer), 0.8, aim=2)
        if name in ("reports", "notes") and not absent:
            yield from _beside_the_others(ours[-1], command, texts, bench)
    yield from each_way("The whole default pipeline", WHOLE, bench)
    yield from growth_on_runs(WHOLE, _RUN_ON, bench.size(500_000))


def _command_less_start_up(texts: Sequence[str], bench: Bench) -> Timing:
    tables = export(bench.folder / "one", texts[:1]), export(bench.folder / "all", texts)
    one, whole = fastest(bench.rounds, *(partial(time_clinnlp, "run", t, "--workers", "1") for t in tables))
    # At a small scale the difference is lost in the noise.
    return whole._replace(seconds=max(whole.seconds - one.seconds, 1e-3)).of(texts[1:])


def _beside_the_others(
    findings: Timing, command: Timing, texts: Sequence[str], bench: Bench
) -> Iterator[Figure]:
    def of_sample(tool: Tool, words: int) -> Timing:
        return time_pass(tool, bench.some(texts, words * findings.texts // findings.words))

    philter = of_sample(partial(peers.redaction_tool, "Philter"), 10_000)
    for name, (tool, words) in _MEDSPACY.items():
        theirs = of_sample(tool, words)
        yield Figure(f"  Findings and assertion: x medspaCy {name}", findings.times(theirs), note=str(theirs))
        both = command.times(theirs) + command.times(philter)
        yield Figure(f"  clinnlp run: x Philter and then medspaCy {name}", both)
