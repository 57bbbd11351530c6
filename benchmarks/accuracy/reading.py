"""The rule components against public labels, and against our own model-labelled cases."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from sklearn.metrics import f1_score
from spacy.language import Language
from spacy.tokens import Doc, Span

from benchmarks import openi
from benchmarks.corpora import read_jsonl
from benchmarks.figure import Figure

CASES = Path(__file__).parents[1] / "cases"
# The hedges that put a reading on a finding, as against "probable" or "atelectasis or scar".
_READING = re.compile(r"(?!probabl|or$|/|versus|vs)")


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp")
    yield from _negex_kit(nlp, data)
    yield from _notes(nlp, data)
    yield from _openi(nlp, data)
    yield from own_cases(nlp)


def asserted(nlp: Language, text: str, start: int, end: int) -> Span:
    doc = nlp.make_doc(text)
    span = doc.char_span(start, end, "TARGET", alignment_mode="expand")
    doc.ents = [span]
    nlp(doc)
    return span


def _f1(pairs: Iterable[tuple[bool, bool]]) -> float:
    return float(f1_score(*zip(*pairs, strict=True)))


def _share(values: Iterable[bool]) -> float:
    values = list(values)
    return sum(values) / len(values)


def _negex_kit(nlp: Language, data: Path) -> Iterator[Figure]:
    rows = read_jsonl(data / "negex" / "dev.jsonl")
    spans = [asserted(nlp, row["text"], row["start"], row["end"]) for row in rows]
    for flag, bar, aim in ("negated", 0.97, 0.99), ("historical", 0.64, 0.9), ("hypothetical", 0.85, 0.9):
        pairs = ((row[flag], span._.get(f"is_{flag}")) for row, span in zip(rows, spans, strict=True))
        yield Figure(f"NegEx kit, dev half: {flag} F1", _f1(pairs), at_least=bar, aim=aim)


def _notes(nlp: Language, data: Path) -> Iterator[Figure]:
    notes = [note["text"] for note in read_jsonl(data / "notes" / "aci_bench.jsonl")]
    mentions = read_jsonl(CASES / "notes_negation.jsonl")
    pairs = (
        (one["negated"], asserted(nlp, notes[one["note"]], one["start"], one["end"])._.is_negated)
        for one in mentions
    )
    yield Figure("ACI-Bench notes: negation F1", _f1(pairs), at_least=0.975, aim=0.985)
    found = []
    for text, doc in zip(notes, nlp.pipe(notes), strict=True):
        headings = {span.start_char for span in doc.spans["headings"]}
        found += [line.start() in headings for line in re.finditer(r"(?m)^[A-Z][A-Z /&]+:?$", text)]
    yield Figure("ACI-Bench notes: upper-case heading lines, recall", _share(found), at_least=0.99, aim=1)


def _positives(doc: Doc) -> set[str]:
    return {label for label, status in doc._.labels.items() if status != "absent"}


def _stated(doc: Doc) -> set[str]:
    """The positives without those that only a hedge such as "may represent" names."""
    hedged = {
        span.start_char
        for span in doc.spans["findings"]
        if any(cue.flag == "is_uncertain" and _READING.match(cue.text.lower()) for cue in span._.cues)
    }
    return {
        label
        for label, mentions in doc._.evidence.items()
        if any(mention.status != "absent" and mention.start not in hedged for mention in mentions)
    }


def _openi(nlp: Language, data: Path) -> Iterator[Figure]:
    reports = openi.reports(data)
    seen = {report.body for report in reports if not report.is_test}
    test = [(report, nlp(report.text)) for report in reports if report.is_test]
    novel = [(report, doc) for report, doc in test if report.body not in seen]

    def findings_f1(pairs: list[tuple[openi.Report, Doc]], read=_positives) -> float:
        predicted = [(report.findings, read(doc)) for report, doc in pairs]
        return _f1(
            (label in gold, label in ours) for gold, ours in predicted for label in openi.FINDINGS.values()
        )

    def accuracy(pairs: list[tuple[openi.Report, Doc]]) -> float:
        return _share(report.is_abnormal == doc._.is_abnormal for report, doc in pairs)

    yield Figure("Open-i test: 13 findings, micro F1", findings_f1(test))
    yield Figure("  without stock wording", findings_f1(novel), note=f"{len(novel)} of {len(test)} reports")
    listed = [(report, doc) for report, doc in test if report.is_listed]
    yield Figure(
        "  on the reports that the file of findings lists",
        findings_f1(listed),
        0.86,
        note=f"{len(listed)} reports",
    )
    yield Figure(
        "  there, not counting findings that only a hedged reading names", findings_f1(listed, _stated)
    )
    yield Figure("Open-i test: abnormal, accuracy with no training", accuracy(test), at_least=0.94, aim=0.96)
    yield Figure("  without stock wording", accuracy(novel))
    sick = [doc._.is_abnormal is not False for report, doc in test if report.is_abnormal]
    yield Figure("  abnormal reports not called normal", _share(sick))


def own_cases(nlp: Language) -> Iterator[Figure]:
    right = []
    for case in read_jsonl(CASES / "assertion.jsonl"):
        start = case["text"].index(case["target"])
        span = asserted(nlp, case["text"], start, start + len(case["target"]))
        right.append(all(span._.get(f"is_{flag}") == value for flag, value in case["expect"].items()))
    yield Figure("Unseen hard assertion cases, all flags right", _share(right), at_least=0.92, aim=0.98)

    cases = read_jsonl(CASES / "attributes.jsonl")
    spans = [
        _finding(nlp(case["text"]), case["text"].index(case["target"]), len(case["target"])) for case in cases
    ]
    for name in ("organ", "side", "size_mm"):
        right = [
            span is not None and span._.get(name) == case[name]
            for case, span in zip(cases, spans, strict=True)
        ]
        yield Figure(f"Unseen mentions: {name}, accuracy", _share(right), at_least=0.95, aim=0.99)

    verdicts = [
        (case["abnormal"], nlp(case["text"])._.is_abnormal) for case in read_jsonl(CASES / "verdict.jsonl")
    ]
    sick = (ours is not False for truth, ours in verdicts if truth)
    yield Figure("Unseen reports with one odd abnormal statement, not called normal", _share(sick))
    healthy = (ours is False for truth, ours in verdicts if not truth)
    yield Figure("Unseen normal reports in varied wording, called normal", _share(healthy))


def _finding(doc: Doc, start: int, length: int) -> Span | None:
    touching = [
        span for span in doc.spans["findings"] if span.start_char < start + length and start < span.end_char
    ]
    return touching[-1] if touching else None
