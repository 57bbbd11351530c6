"""Reports by other authors: their main findings, their verdicts, and whether layout changes either."""

import html
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language

from benchmarks import openi
from benchmarks.accuracy.cases import FOLDER, share
from benchmarks.corpora import long_notes, read_jsonl
from benchmarks.figure import Figure

_LAYOUTS: dict[str, Callable[[list[str]], str]] = {
    "wrapped at 40 columns": lambda lines: "\n".join(textwrap.fill(line, 40) for line in lines),
    "double-spaced": "\n\n".join,
    "in HTML": lambda lines: "".join(f"<p>{html.escape(line)}</p>" for line in lines),
}
_LUNG = {"lung_mass", "lung_nodule"}


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp")
    notes = long_notes(data)
    labelled = [(case, nlp(notes[case["note"]])) for case in read_jsonl(FOLDER / "outside_reports.jsonl")]
    for modality in ("", *sorted({case["modality"] for case, _ in labelled})):
        found = [
            any(_is_affirmed_at(span, start, end) for span in doc.spans["findings"])
            for case, doc in labelled
            if modality in ("", case["modality"])
            for start, end in case["main"]
        ]
        name = f"  {modality}" if modality else "MTSamples radiology: main findings with an affirmed span"
        yield Figure(name, share(found), None if modality else 0.9, note=f"of {len(found)}")
    sick = [doc._.is_abnormal for case, doc in labelled if case["abnormal"]]
    yield Figure("  abnormal reports called normal", sick.count(False), at_most=0, note=f"of {len(sick)}")
    yield Figure("  abnormal reports with no verdict, %", 100 * sick.count(None) / len(sick), at_most=0.3)
    healthy = [doc._.is_abnormal is False for case, doc in labelled if not case["abnormal"]]
    yield Figure("  normal reports called normal", share(healthy), note=f"of {len(healthy)}")

    templates = [case["text"] for case in read_jsonl(data / "radiology" / "normal_templates.jsonl")]
    normal = [doc._.is_abnormal is False for doc in nlp.pipe(templates)]
    yield Figure("Clinics' normal templates called normal", share(normal), 0.8, note="the rules saw these")
    lines = [case["text"] for case in read_jsonl(FOLDER / "mammography_lines.jsonl")]
    in_lung = [not _LUNG.isdisjoint(doc._.labels) for doc in nlp.pipe(lines)]
    yield Figure("Untitled mammography lines with a lung mass or nodule, %", 100 * share(in_lung), at_most=2)
    chests = [report.text for report in openi.reports(data) if report.is_test]
    yield from _layouts(nlp, [*templates, *(doc.text for _, doc in labelled), *chests[::4]])


def _is_affirmed_at(span: spacy.tokens.Span, start: int, end: int) -> bool:
    return span.start_char < end and start < span.end_char and not span._.is_negated


def _layouts(nlp: Language, texts: list[str]) -> Iterator[Figure]:
    def results(lay_out: Callable[[list[str]], str]) -> list[object]:
        docs = nlp.pipe(lay_out(text.splitlines()) for text in texts)
        return [(doc._.labels, doc._.is_abnormal) for doc in docs]

    clean = results("\n".join)
    for name, lay_out in _LAYOUTS.items():
        changed = [one != other for one, other in zip(clean, results(lay_out), strict=True)]
        yield Figure(
            f"Reports that change when {name}, %", 100 * share(changed), at_most=4, note=f"of {len(texts)}"
        )
