"""The peers on the same data, and by the same scoring, as accuracy.reading and accuracy.redaction."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sklearn.metrics import f1_score

from benchmarks import openi, peers
from benchmarks.accuracy import redaction_sets
from benchmarks.accuracy.reading import CASES, asserted
from benchmarks.corpora import read_jsonl
from benchmarks.figure import Figure, Line
from benchmarks.timing.clocks import in_fresh_process

# Other ways to name the 13 findings, each of which is right more often than not in the training reports.
_SYNONYMS = {
    "atelectasis": ["atelectatic", "collapse"],
    "cardiomegaly": [
        "enlarged heart",
        "cardiac enlargement",
        "heart is enlarged",
        "heart size is enlarged",
        "heart is mildly enlarged",
        "heart size is mildly enlarged",
    ],
    "pleural_thickening": ["thickening"],
    "pleural_effusion": ["effusions"],
    "infiltrate": ["infiltrates"],
    "mass": ["masses"],
    "nodule": ["nodules"],
    "consolidation": ["consolidations"],
    "emphysema": ["emphysematous"],
    "fibrosis": ["fibrotic"],
}
_TERMS = peers.TERMS | {term: label for label, terms in _SYNONYMS.items() for term in terms}
_FLAGS = {
    "negspaCy": {"negated": "peer_negex"},
    "medspaCy": {flag: f"is_{flag}" for flag in ("negated", "historical", "hypothetical")},
}


def run(data: Path) -> Iterator[Line]:
    for peer in [*_FLAGS, *peers.REDACTORS]:
        yield from list(peers.missing(peer)) or in_fresh_process(partial(_figures, peer, data))[0]


def _figures(peer: str, data: Path) -> list[Figure]:
    """Each peer has a process to itself, because medspaCy and Presidio change global settings."""
    figures = _reading(peer, data) if peer in _FLAGS else _redaction(peers.REDACTORS[peer](), data)
    return [figure._replace(name=f"{peer}, {figure.name}") for figure in figures]


def _reading(peer: str, data: Path) -> Iterator[Figure]:
    test = [report for report in openi.reports(data) if report.is_test]
    load, read = {
        "negspaCy": (peers.negspacy, peers.read_negspacy),
        "medspaCy": (peers.medspacy, peers.read_medspacy),
    }[peer]
    nlp, flags = load({}), _FLAGS[peer]
    rows = read_jsonl(data / "negex" / "dev.jsonl")
    spans = [asserted(nlp, row["text"], row["start"], row["end"]) for row in rows]
    for flag, name in flags.items():
        score = f1_score([row[flag] for row in rows], [span._.get(name) for span in spans])
        yield Figure(f"NegEx kit, dev half: {flag} F1", score)

    notes = [note["text"] for note in read_jsonl(data / "notes" / "aci_bench.jsonl")]
    rows = read_jsonl(CASES / "notes_negation.jsonl")
    spans = [asserted(nlp, notes[row["note"]], row["start"], row["end"]) for row in rows]
    score = f1_score([row["negated"] for row in rows], [span._.get(flags["negated"]) for span in spans])
    yield Figure("ACI-Bench notes: negation F1", score)

    nlp, labels = load(_TERMS), list(openi.FINDINGS.values())
    # Neither is given the sections to ignore, so each reads only the findings and the impression.
    found = [{label for label, is_negated in read(nlp(each.body)) if not is_negated} for each in test]
    truth = [label in report.findings for report in test for label in labels]
    said = [label in positives for positives in found for label in labels]
    note = f"a list of {len(_TERMS)} terms, on the findings and impression"
    yield Figure("Open-i test: 13 findings, micro F1", f1_score(truth, said), note=note)
    listed = [report.is_listed for report in test for _ in labels]
    yield Figure(
        "  on the reports that the file of findings lists", f1_score(truth, said, sample_weight=listed)
    )


def _redaction(find: peers.Finder, data: Path) -> Iterator[Figure]:
    asq_phi = redaction_sets.asq_phi(data)
    templates = partial(redaction_sets.generated, data)
    for name, texts, case in [
        ("Unread radiology", redaction_sets.passages("unread_radiology"), str),
        ("Unread notes", redaction_sets.passages("unread_notes"), str),
        ("ASQ-PHI held_out, as written", asq_phi, str),
        ("ASQ-PHI held_out, upper case", asq_phi, str.upper),
        ("ASQ-PHI held_out, lower case", asq_phi, str.lower),
        ("Written notes, held_out", redaction_sets.written("written"), str),
        ("Awkward texts, held_out", redaction_sets.written("awkward"), str),
        ("Templates, US census names, held_out", templates(american=True), str),
        ("Templates, other locales, held_out", templates(american=False), str),
    ]:
        score = redaction_sets.score(texts, find, case)
        note = f"precision {score.precision:.3f}, no leak in {score.without_leak:.3f}"
        yield Figure(f"{name}: recall", score.recall, note=note)
    clean = [report.text for report in openi.reports(data) if report.is_test]
    # A word counts once, though Presidio's ranges may overlap.
    masked = sum(
        any(start < word.end() and word.start() < end for start, end in found)
        for text, found in zip(clean, map(find, clean), strict=True)
        for word in re.finditer(r"\S+", text)
    )
    yield Figure("Open-i test: % of words masked", 100 * masked / sum(len(text.split()) for text in clean))
