"""Scores of the case files in benchmarks/cases, which need no outside data.

A kind of case has a file for each round that the rules were mended on: findings.jsonl, findings_1.jsonl and
so on. No error of findings_unread.jsonl has been read, so only that file has bars.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from benchmarks.corpora import read_jsonl
from benchmarks.figure import Figure

FOLDER = Path(__file__).parents[1] / "cases"
Case = dict[str, Any]
# The name of a score, and whether one item is right by it.
Mark = tuple[str, bool]

BARS = {
    "affirmed findings with a span": 0.95,
    "affirmed findings wholly right": 0.80,
    "denied findings with a span": 0.90,
    "denied findings not affirmed": 0.98,
    "abnormal reports not called normal": 0.98,
    "normal reports called normal": 0.90,
    "kinds of fault, read right": 0.85,
    "values right": 0.92,
    "advice found": 0.92,
    "advice wholly right": 0.80,
    "no advice invented": 0.83,
    "kinds of fault, redacted right": 0.85,
    "normal sentences called normal": 0.80,
    "abnormal sentences not called normal": 0.99,
}


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp")
    for kind in MARKERS:
        for name, marks in scores(nlp, kind, read_jsonl(FOLDER / f"{kind}_unread.jsonl")).items():
            yield Figure(f"Unread: {name}", share(marks), BARS[name], note=f"of {len(marks)}")
        for name, marks in scores(nlp, kind, mended_on(kind)).items():
            yield Figure(f"  Mended on: {name}", share(marks), note=f"of {len(marks)}")
    by_area = defaultdict(list)
    for case in read_jsonl(FOLDER / "findings_unread.jsonl"):
        by_area[case["area"]].append(case)
    for area, cases in by_area.items():
        for name, marks in scores(nlp, "findings", cases).items():
            if name.startswith("affirmed"):
                yield Figure(f"Unread, {area}: {name}", share(marks), note=f"of {len(marks)}")


def mended_on(kind: str) -> list[Case]:
    paths = [*FOLDER.glob(f"{kind}.jsonl"), *sorted(FOLDER.glob(f"{kind}_[0-9].jsonl"))]
    return [case for path in paths for case in read_jsonl(path)]


def scores(nlp: Language, kind: str, cases: Iterable[Case]) -> dict[str, list[bool]]:
    marks = defaultdict(list)
    for case in cases:
        for name, is_right in MARKERS[kind](nlp, case):
            marks[name].append(is_right)
    return marks


def share(marks: list[bool]) -> float:
    return sum(marks) / len(marks)


def _at(spans: Iterable[Span], text: str, words: str) -> list[Span]:
    start = text.index(words)
    return [span for span in spans if span.start_char < start + len(words) and start < span.end_char]


def _findings(nlp: Language, case: Case) -> Iterator[Mark]:
    doc = nlp(case["text"])
    for gold in case["findings"]:
        spans = _at(doc.spans["findings"], case["text"], gold["at"])
        is_affirmed = any(not span._.is_negated for span in spans)
        if gold["status"] == "absent":
            yield "denied findings with a span", bool(spans)
            yield "denied findings not affirmed", not is_affirmed
        else:
            yield "affirmed findings with a span", is_affirmed
            yield "affirmed findings wholly right", any(_is_finding(span._, gold) for span in spans)


def _is_finding(found: Any, gold: Case) -> bool:
    place = " ".join(filter(None, [found.anatomy, found.organ, found.location, found.level])).lower()
    return (
        not found.is_negated
        and found.is_uncertain == (gold["status"] == "uncertain")
        and any(stem in place for stem in gold["anatomy"])
        and all(found.get(name) == gold[name] for name in ("side", "size_mm", "acuity"))
    )


def _verdict(name: str) -> Callable[[Language, Case], Iterable[Mark]]:
    return lambda nlp, case: [(name, nlp(case["text"])._.is_abnormal in case["abnormal"])]


def _sentence(nlp: Language, case: Case) -> Iterator[Mark]:
    is_normal = False in case["abnormal"]
    name = "normal sentences called normal" if is_normal else "abnormal sentences not called normal"
    yield name, nlp(case["text"])._.is_abnormal in case["abnormal"]


def _redaction_fault(nlp: Language, case: Case) -> Iterator[Mark]:
    text, doc = case["text"], nlp(case["text"])
    masked = {at for span in doc.spans["phi"] for at in range(span.start_char, span.end_char)}
    wanted = {at for words in case["mask"] for at, c in enumerate(words, text.index(words)) if c.isalnum()}
    is_kept = all(words in doc._.redacted for words in case["keep"])
    yield "kinds of fault, redacted right", wanted <= masked and is_kept


def _fault(nlp: Language, case: Case) -> Iterator[Mark]:
    yield (
        "kinds of fault, read right",
        _flags(nlp, case) if "flags" in case else _reads(nlp(case["text"]), case),
    )


def _flags(nlp: Language, case: Case) -> bool:
    """Of an entity from another source."""
    doc, start = nlp.make_doc(case["text"]), case["text"].index(case["at"])
    doc.ents = [doc.char_span(start, start + len(case["at"]), "X", alignment_mode="expand")]
    with nlp.select_pipes(enable=["clinnlp_sentences", "clinnlp_sections", "clinnlp_assertion"]):
        entity = nlp(doc).ents[0]
    return all(entity._.get(f"is_{flag}") == value for flag, value in case["flags"].items())


def _reads(doc: Doc, case: Case) -> bool:
    if "sentences" in case:
        return [text for sentence in doc.sents if (text := sentence.text.strip())] == case["sentences"]
    if "attributes" in case:
        wanted, spans = case["attributes"].items(), _at(doc.spans["findings"], case["text"], case["at"])
        return any(all(span._.get(name) == value for name, value in wanted) for span in spans)
    has_labels = all(doc._.labels.get(name) in allowed for name, allowed in case.get("labels", {}).items())
    return has_labels and doc._.is_abnormal in case.get("abnormal", [doc._.is_abnormal])


def _values(nlp: Language, case: Case) -> Iterator[Mark]:
    yield "values right", nlp(case["text"])._.values == case["values"]


def _advice(nlp: Language, case: Case) -> Iterator[Mark]:
    doc = nlp(case["text"])
    advice = [span for span in doc.spans["recommendations"] if not span._.is_negated]
    if not case["advice"]:
        yield "no advice invented", not any(span._.modality for span in advice)
    for gold in case["advice"]:
        spans = _at(advice, case["text"], gold["at"])
        yield "advice found", bool(spans)
        yield "advice wholly right", any(_is_advice(span._, gold, case["text"]) for span in spans)


def _is_advice(found: Any, gold: Case, text: str) -> bool:
    """Twelve months of 30 days pass for a year. Other mentions of its finding may be listed."""
    days, due = found.interval_days, gold["first_due_days"]
    is_due = days == due or bool(days and due and abs(days - due) <= due / 70)
    meant = {finding.label_ for finding in _at(found.follows_up, text, gold["for"])}
    is_tied = bool(meant) and all(finding.label_ in meant for finding in found.follows_up)
    return found.modality == gold["modality"] and is_due and is_tied


MARKERS: dict[str, Callable[[Language, Case], Iterable[Mark]]] = {
    "findings": _findings,
    "never_normal": _verdict("abnormal reports not called normal"),
    "normal": _verdict("normal reports called normal"),
    "sentences": _sentence,
    "reading_faults": _fault,
    "redaction_faults": _redaction_fault,
    "values": _values,
    "follow_up": _advice,
}
