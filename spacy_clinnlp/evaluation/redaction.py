"""Judges redaction on texts whose identifiers are marked. It counts words, and quotes none."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.corpus.identifiers.marked import OPTIONAL
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.jobs.models import REDACT, pipes_made_by
from spacy_clinnlp.report.frame import render_page
from spacy_clinnlp.storing.store import PHI, analysis_of

_WORD = re.compile(r"[^\W_]+")
# People differ on whether these are part of a name, a place or a date. They identify nobody.
_UNSCORED = re.compile(r"(?i)dr|mrs?|ms|miss|of|the|in|at|and|on|s|[a-z]{3,6}day")
_OTHER_THRESHOLDS = (0.5, 0.3, 0.15, 0.05, 0.02)

Spans = Sequence[tuple[int, int, str]]


@dataclass
class RedactionTally:
    """A word of an identifier counts as masked only if all of it is."""

    marked: Counter[str] = field(default_factory=Counter)
    leaked: Counter[str] = field(default_factory=Counter)
    touched: int = 0
    needless: int = 0
    texts: int = 0
    texts_with_leak: int = 0

    def add(self, text: str, gold: Spans, found: Iterable[Identifier]) -> dict[str, list[tuple[int, int]]]:
        """Counts one text, and returns where its leaked and needlessly masked words are."""
        kinds = {i: kind for start, end, kind in gold for i in range(start, end)}
        masked = {i for one in found for i in range(one.start, one.end)}
        errors: dict[str, list[tuple[int, int]]] = {"leaked": [], "needless": []}
        has_marks = False
        for word in _WORD.finditer(text):
            own = [i for i in range(*word.span()) if i in kinds]
            if _UNSCORED.fullmatch(word[0]) or (own and kinds[own[0]] == OPTIONAL):
                continue
            is_touched = not masked.isdisjoint(range(*word.span()))
            self.touched += is_touched
            if own:
                has_marks = True
                self.marked[kinds[own[0]]] += 1
                if not masked.issuperset(own):
                    self.leaked[kinds[own[0]]] += 1
                    errors["leaked"].append(word.span())
            elif is_touched:
                self.needless += 1
                errors["needless"].append(word.span())
        self.texts += has_marks
        self.texts_with_leak += bool(errors["leaked"])
        return errors

    def scores(self) -> dict[str, float]:
        return {
            "recall": 1 - self.leaked.total() / max(self.marked.total(), 1),
            "precision": 1 - self.needless / max(self.touched, 1),
            "without_leak": 1 - self.texts_with_leak / max(self.texts, 1),
        }


def marked_spans(doc: Doc) -> Spans:
    return [(span.start_char, span.end_char, span.label_) for span in doc.spans.get(PHI, ())]


def score_examples(examples: Iterable[Example]) -> dict[str, float]:
    """For `spacy train` and `nlp.evaluate`. There are no scores if no identifier is marked."""
    tally = RedactionTally()
    for example in examples:
        if PHI in example.reference.spans:
            found = analysis_of(example.predicted).identifiers or ()
            tally.add(example.reference.text, marked_spans(example.reference), found)
    return {f"phi_{name}": value for name, value in tally.scores().items()} if tally.marked else {}


def evaluate_redaction(nlp: Language, texts: Sequence[tuple[str, Spans]]) -> Evaluation:
    """The predictions give the offsets of each text's errors, since their words may be identifiers."""
    redactor = pipes_made_by(nlp, REDACT)[-1]

    def tally_at(threshold: float) -> tuple[RedactionTally, list[dict[str, Any]]]:
        tally = RedactionTally()
        redactor.configure(threshold=threshold)
        docs = redactor.pipe(nlp.make_doc(text) for text, _ in texts)
        found = (analysis_of(doc).identifiers or () for doc in docs)
        return tally, [tally.add(*marked, own) for marked, own in zip(texts, found, strict=True)]

    chosen = redactor.threshold
    others = {one: tally_at(one)[0].scores() for one in _OTHER_THRESHOLDS if one != chosen}
    tally, errors = tally_at(chosen)
    by_threshold = dict(sorted({**others, chosen: tally.scores()}.items(), reverse=True))
    kinds = {
        kind: {"words": words, "leaked": tally.leaked[kind], "recall": 1 - tally.leaked[kind] / words}
        for kind, words in tally.marked.most_common()
    }
    scores = {
        "texts": len(texts),
        "words": tally.marked.total(),
        "threshold": chosen,
        **tally.scores(),
        "kinds": kinds,
        "thresholds": [{"threshold": one, **own} for one, own in by_threshold.items()],
    }
    summary = [["Threshold", "Recall", "Precision", "Texts with no leak"]] + [
        [f"{one:g}{' (in use)' * (one == chosen)}", *(f"{value:.3f}" for value in own.values())]
        for one, own in by_threshold.items()
    ]
    by_kind = [[kind, own["words"], own["leaked"], f"{own['recall']:.3f}"] for kind, own in kinds.items()]
    page = render_page(
        "evaluation/redaction.html",
        title="Redaction",
        scores=scores,
        summary=summary,
        kinds=[["Kind", "Words", "Leaked", "Recall"], *by_kind],
    )
    lines = (json.dumps({"text": number, **own}) + "\n" for number, own in enumerate(errors, 1))
    return Evaluation(scores, page, summary, "".join(lines))
