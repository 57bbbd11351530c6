"""What `spacy benchmark accuracy` reports for the rule components.

A reference Doc holds its answers where the component writes them, so a default DocBin keeps them. A score is
None when no reference has that kind of answer.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.scorer import PRFScore, Scorer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp import attrs
from spacy_clinnlp.analysis import FLAGS, Mention

_POSITIVE = ("present", "uncertain")


def score_sentences(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    scores = Scorer.score_spans(
        examples, "sents", has_annotation=lambda doc: doc.has_annotation("SENT_START")
    )
    del scores["sents_per_type"]
    return scores


def _score_group(key: str, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    return Scorer.score_spans(
        examples,
        f"spans_{key}",
        getter=lambda doc, _: attrs.read_spans(doc, key),
        has_annotation=lambda doc: key in doc.spans,
        allow_overlap=True,
    )


def score_findings(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Spans with their labels, and each attribute's accuracy on the spans that both Docs have."""
    examples = list(examples)
    scores = _score_group("findings", examples)
    pairs = [pair for example in examples for pair in _paired_values(example)]
    for name in ("organ", "side", "size_mm"):
        is_labelled = any(getattr(gold, name) is not None for gold, _ in pairs)
        right = sum(getattr(gold, name) == getattr(predicted, name) for gold, predicted in pairs)
        scores[f"{name}_acc"] = right / len(pairs) if is_labelled else None
    return scores


def score_assertion(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Precision, recall and F of each flag, on the entities and findings that both Docs have."""
    pairs = [pair for example in examples for pair in _paired_values(example)]
    scores: dict[str, Any] = {}
    for flag in FLAGS:
        counts = PRFScore()
        counts.score_set(
            *({i for i, pair in enumerate(pairs) if getattr(pair[side], flag)} for side in (1, 0))
        )
        scores |= _named(flag.removeprefix("is_"), counts, any(getattr(gold, flag) for gold, _ in pairs))
    return scores


def score_labels(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Micro F over the labels that the references use, with uncertain as positive; the verdict's accuracy."""
    examples = list(examples)
    labelled = [example for example in examples if example.reference._.labels is not None]
    used = {label for example in labelled for label in example.reference._.labels}
    counts = PRFScore()
    for example in labelled:
        counts.score_set(_positives(example.predicted) & used, _positives(example.reference))
    verdicts = [
        example.predicted._.is_abnormal == example.reference._.is_abnormal
        for example in examples
        if example.reference._.is_abnormal is not None
    ]
    accuracy = sum(verdicts) / len(verdicts) if verdicts else None
    return {**_named("labels", counts, bool(labelled)), "abnormal_acc": accuracy}


def _positives(doc: Doc) -> set[str]:
    return {label for label, status in (doc._.labels or {}).items() if status in _POSITIVE}


def _mentions(doc: Doc) -> dict[tuple[int, int], Mention]:
    spans = (*doc.ents, *attrs.read_spans(doc, "findings"))
    return {(span.start_char, span.end_char): attrs.mention_of(span) for span in spans}


def _paired_values(example: Example) -> list[tuple[Mention, Mention]]:
    gold, predicted = _mentions(example.reference), _mentions(example.predicted)
    return [(gold[place], predicted[place]) for place in gold if place in predicted]


def _named(name: str, counts: PRFScore, is_labelled: bool) -> dict[str, float | None]:
    return {f"{name}_{key}": value if is_labelled else None for key, value in counts.to_dict().items()}


SCORERS: dict[str, Callable[..., dict[str, Any]]] = {
    "sentences": score_sentences,
    "sections": partial(_score_group, "sections"),
    "findings": score_findings,
    "assertion": score_assertion,
    "labels": score_labels,
}
