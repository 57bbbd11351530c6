"""Chunks on CoNLL-2000, and sentence roles on PubMed RCT and on Open-i without its headings."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks import openi
from benchmarks.figure import Figure
from benchmarks.training import trained
from spacy_clinnlp.corpus.convert import Corpus, SplitOptions, build_corpus
from spacy_clinnlp.corpus.labelled import TableOptions
from spacy_clinnlp.corpus.report_sections import without_headings
from spacy_clinnlp.evaluation.chunks import predict_chunks
from spacy_clinnlp.evaluation.judge import evaluate
from spacy_clinnlp.evaluation.span_scores import score_chunks
from spacy_clinnlp.storing.store import analysis_of

KNOWN_RESULTS = {"baseline": 0.7707, "window": 0.9158, "history": 0.9223, "beam": 0.9287}


def run(data: Path) -> Iterator[Figure]:
    yield from chunks(data)
    yield from roles(data)
    yield from sections(data)


def corpus(folder: Path, data_format: str, parts: tuple[str, ...]) -> Corpus:
    files = {part: [folder / f"{part}.txt"] for part in parts}
    return build_corpus(files, data_format, TableOptions(), SplitOptions(dev_share=0.05))


def chunks(data: Path) -> Iterator[Figure]:
    parts = corpus(data / "conll2000", "conll", ("train", "test"))

    def f1(nlp: Language, tags: bool = True) -> float:
        return score_chunks(predict_chunks(nlp, parts["test"], tags=tags))["chunks_f"]

    for rung, known in KNOWN_RESULTS.items():
        score = f1(trained(f"chunker/{rung}", parts["train"]))
        yield Figure(
            f"CoNLL-2000 F1, {rung}.cfg",
            score,
            at_least=known - 0.003,
            note=f"{score - known:+.4f} from {known}",
        )
    best = trained("chunker/viterbi", parts["train"])
    yield Figure("CoNLL-2000 F1, viterbi.cfg", f1(best), at_least=0.94, aim=0.95)
    yield Figure(
        "CoNLL-2000 F1, viterbi.cfg, from words alone", f1(best, tags=False), at_least=0.925, aim=0.94
    )
    shipped = spacy.blank("en_clinnlp")
    shipped.add_pipe("clinnlp_chunker")
    yield Figure(
        "CoNLL-2000 F1, shipped weights, from words alone", f1(shipped, tags=False), note="out of domain"
    )


def roles(data: Path) -> Iterator[Figure]:
    for data_format, configs, goals in [
        ("pubmed-rct-sentences", ["bag_of_words", "bigrams", "mlp"], {}),
        ("pubmed-rct", ["abstracts"], {"at_least": 0.87, "aim": 0.93}),
    ]:
        parts = corpus(data / "pubmed_rct", data_format, ("train", "dev", "test"))
        for config in configs:
            nlp = trained(f"roles/{config}", parts["train"])
            nlp.add_pipe("clinnlp_redact")
            score = evaluate(nlp, parts["test"]).scores["weighted_f1"]
            yield Figure(f"PubMed RCT subset, weighted F1, {config}.cfg", score, **goals)


def sections(data: Path) -> Iterator[Figure]:
    reports = openi.reports(data)
    nlp = trained("roles/sections", list(without_headings(r.text for r in reports if not r.is_test)))
    seen = {report.body for report in reports if not report.is_test}
    test = [report for report in reports if report.is_test]
    for name, separator, chosen in [
        ("a line for each section", "\n", test),
        ("run together", " ", test),
        ("run together, new wording only", " ", [report for report in test if report.body not in seen]),
    ]:
        pairs = [
            pair
            for gold in without_headings((r.text for r in chosen), separator)
            for pair in _words(nlp, gold)
        ]
        right = sum(wanted == found for wanted, found in pairs)
        yield Figure(
            f"Open-i words in the right section, {name}", right / len(pairs), note=f"{len(chosen)} reports"
        )
    judged = ("findings", "impression")
    hidden = [found not in judged for wanted, found in pairs if wanted in judged]
    yield Figure("  of its findings and impression words, those put elsewhere", sum(hidden) / len(hidden))


def _words(nlp: Language, gold: Doc) -> Iterator[tuple[str, str | None]]:
    """Each word's true section, and the one that it is given from the bare text."""
    doc = nlp(gold.text)
    words = analysis_of(doc).words
    for span in gold.spans["roles"]:
        for start in words.starts[slice(*words.covering(span.start_char, span.end_char))]:
            yield span.label_, analysis_of(doc).section_at(start)
