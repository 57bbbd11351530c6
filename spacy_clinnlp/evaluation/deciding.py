"""A wrongly labelled report, redacted, with the words that decided it lit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.reviews import VERDICT, label_key
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.ml.textcat.attribution import drivers
from spacy_clinnlp.pipeline.gold import unannotated
from spacy_clinnlp.pipeline.textcat.classifier import TextClassifier
from spacy_clinnlp.report.review.marks import Mark, Piece, marked_sections
from spacy_clinnlp.report.review.mentions import findings_of
from spacy_clinnlp.storing.detach import detached
from spacy_clinnlp.text.conclusion import grounds
from spacy_clinnlp.text.shown import ShownText
from spacy_clinnlp.words import WORD

_LONGEST_QUOTE = 2_000
_CONTEXT = 200
_MOST_TERMS = 3
# Another's classifier is run again for each stretch of words that is left out.
_STRETCHES = 16


class Quote(NamedTuple):
    """`reason` says what the lit words are, or why there are none."""

    pieces: list[Piece]
    reason: str = ""


def plain_quote(text: str) -> Quote:
    return Quote([Piece(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]} …")])


def lit_quote(analysis: Analysis, marks: list[Mark], reason: str = "") -> Quote:
    """A long report is cut down to what stands around the marks."""
    sections = marked_sections(ShownText(analysis), marks)
    pieces = [piece for section in sections for piece in (*section.pieces, Piece("\n"))]
    if sum(len(piece.text) for piece in pieces) <= _LONGEST_QUOTE:
        return Quote(pieces, reason)
    kept: list[Piece] = []
    for piece in pieces:
        is_lit = any(mark in marks for mark in piece.marks)
        if kept and not is_lit and not kept[-1].marks:
            kept[-1].text += piece.text
        else:
            kept.append(piece if is_lit else Piece(piece.text))
    context = _CONTEXT if marks else _LONGEST_QUOTE // 2
    for piece in kept:
        if not piece.marks and len(piece.text) > 2 * context:
            piece.text = f"{piece.text[:context]} … {piece.text[-context:]}"
    return Quote(kept, reason)


def quote_error(nlp: Language, gold: Doc, label: str, *, said_yes: bool, by_rules: bool) -> Quote:
    doc = nlp(unannotated(nlp, gold))
    analysis = detached(doc)
    if by_rules:
        return _by_rules(analysis, label_key(label))
    ours = next((one for one in pipes_made_by(nlp, "clinnlp_textcat") if label in one.labels), None)
    if ours and said_yes and _is_lifted(ours, doc, label):
        return _by_rules(analysis, VERDICT)._replace(
            reason="The safety net lifted it, for what the rules flagged."
        )
    marks = list(_our_terms(ours, doc, label, said_yes) if ours else _stretches(nlp, doc, label, said_yes))
    if not marks and said_yes and analysis.is_abnormal:
        return _by_rules(analysis, VERDICT)._replace(
            reason="No term raised the score. What the rules flagged is lit."
        )
    reason = f"The words that most {'raised' if said_yes else 'lowered'} the score are lit."
    return lit_quote(analysis, marks, reason if marks else "No word moved the score this way.")


def _by_rules(analysis: Analysis, key: str) -> Quote:
    key = VERDICT if key == "normal" else key
    sources = [one for name, own in grounds(analysis).items() if label_key(name) == key for _, one in own]
    reason = ""
    if not sources and key == VERDICT:
        sources = [*(analysis.findings or ()), *(analysis.statements or ())]
        reason = "It was read as normal by the words that are lit." if sources else "Nothing could be judged."
    elif not sources:
        sources = [one for one in analysis.findings or () if key in map(label_key, (one.label, *one.implies))]
        reason = "It is mentioned, but was not counted." if sources else "No rule matched any words for it."
        # What was not understood is the likeliest place of a finding that no rule knows.
        sources = sources or [one for one in analysis.statements or () if one.status == "unrecognized"]
        sources = sources or [one for one in analysis.findings or () if one.label == "other_finding"]
    findings = {finding.place: finding.marks for finding in findings_of(ShownText(analysis))}
    marks: list[Mark] = []
    for source in sources:
        style = "statement" if source.status == "normal" else "unrecognized"
        marks += findings.get((source.start, source.end)) or [Mark(source.start, source.end, style)]
    return lit_quote(analysis, marks, reason)


def _is_lifted(classifier: TextClassifier, doc: Doc, label: str) -> bool:
    model, sample = classifier.require_model(), classifier.read(doc)
    floor = model.raw.floors([sample])[0, model.labels.index(label)] if sample else 0
    return bool(floor > 0 and np.isclose(doc.cats[label], floor))


def _our_terms(classifier: TextClassifier, doc: Doc, label: str, said_yes: bool) -> Iterator[Mark]:
    model, sample = classifier.require_model(), classifier.read(doc)
    _, effects = drivers(model, sample, model.labels.index(label)) if sample else (None, [])
    pushes = {term: effect if said_yes else -effect for term, effect in effects}
    analysis = detached(doc)
    places: dict[str, list[tuple[int, int]]] = {}
    for term, start in zip(analysis.terms or (), analysis.term_starts, strict=False):
        word = WORD.match(doc.text, start)
        places.setdefault(term, []).append((start, word.end() if word else start))
    for word in WORD.finditer(doc.text) if not places.keys() & pushes.keys() else ():
        places.setdefault(word[0].lower(), []).append(word.span())
    strongest = sorted((term for term in pushes if term in places), key=pushes.__getitem__, reverse=True)
    for term in strongest[:_MOST_TERMS]:
        yield from (Mark(*place, "decisive") for place in places[term] if pushes[term] >= 0.005)


def _stretches(nlp: Language, doc: Doc, label: str, said_yes: bool) -> Iterator[Mark]:
    words, text = [word.span() for word in WORD.finditer(doc.text) if word[0].isalnum()], doc.text
    step = -(-len(words) // _STRETCHES) or 1
    places = [(words[at][0], words[at : at + step][-1][1]) for at in range(0, len(words), step)]
    without = np.array([one.cats.get(label, 0.0) for one in nlp.pipe(text[:a] + text[b:] for a, b in places)])
    pushes = (doc.cats.get(label, 0.0) - without) * (1 if said_yes else -1)
    for at in np.argsort(-pushes)[:_MOST_TERMS]:
        if pushes[at] > max(0, pushes.max() / 4):
            yield Mark(*places[int(at)], "decisive")
