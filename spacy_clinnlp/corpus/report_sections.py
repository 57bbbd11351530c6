"""Reports that have headings, as examples of sentence roles: each heading leaves and becomes a label."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_clinnlp import attrs  # noqa: F401  (registers the `._.` names)
from spacy_clinnlp.corpus.pubmed_rct import doc_with_roles
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.tagging.roles import sentence_ranges
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import ReadOptions


def read_sections(path: Path, options: ReadOptions | None = None) -> list[Doc]:
    """One Doc for each report that has a heading. Text before the first heading is left out."""
    reports = [
        report
        for report in read_reports([path], options or ReadOptions())
        if not (report.error or report.is_withdrawn)
    ]
    docs = []
    for report, doc in zip(reports, without_headings(report.text for report in reports), strict=True):
        doc._.known_identifiers = list(report.identifiers)
        docs += [doc] if len(doc) else []
    if not docs:
        raise InputError(f"{path}: no report has a heading, so there are no sections to learn.")
    return docs


def without_headings(texts: Iterable[str], separator: str = "\n") -> Iterator[Doc]:
    """A gold Doc for each text, with `separator` where a heading stood."""
    nlp = spacy.blank("en_clinnlp")
    nlp.add_pipe("clinnlp_sentences")
    nlp.add_pipe("clinnlp_sections")
    for text in texts:
        doc, sentences = nlp(text), []
        words, ranges = analysis_of(doc).words, sentence_ranges(doc)
        for _, end, category, body in analysis_of(doc).sections or ():
            first, last = words.covering(body, end)
            cuts = [first, *(start for start, _ in ranges if first < start < last)] if first < last else []
            for start, following in zip(cuts, [*cuts[1:], None], strict=False):
                if following is None:
                    sentences.append((category, text[words.starts[start] : end] + separator))
                else:
                    sentences.append((category, text[words.starts[start] : words.starts[following]]))
        yield doc_with_roles(nlp, sentences)
