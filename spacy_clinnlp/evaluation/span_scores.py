"""Scores of chunks and sentence roles. They read only `doc.spans`, so they serve any component."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp import attrs
from spacy_clinnlp.ml.tagging.iob import tags_of


def _rates(right: int, predicted: int, gold: int) -> dict[str, float]:
    return PRFScore(tp=right, fp=predicted - right, fn=gold - right).to_dict()


def _by_label(
    right: Counter[str], predicted: Counter[str], gold: Counter[str]
) -> dict[str, dict[str, float]]:
    return {label: _rates(right[label], predicted[label], gold[label]) for label in sorted(gold | predicted)}


def chunk_tags(doc: Doc, tokens_of: Doc) -> list[str]:
    """The chunks of one Doc, as a tag for each token of another that has the same text."""
    spans = [
        tokens_of.char_span(span.start_char, span.end_char, span.label_, alignment_mode="expand")
        for span in attrs.read_spans(doc, "chunks")
    ]
    return tags_of([(span.start, span.end, span.label_) for span in spans if span], len(tokens_of))


def score_chunks(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """As conlleval: a chunk is right if its kind and both its ends are, and accuracy counts IOB tags."""
    right, predicted, gold, tokens = Counter[str](), Counter[str](), Counter[str](), Counter[bool]()
    for example in examples:
        reference = example.reference
        if "chunks" in reference.spans:
            found, wanted = (
                {(span.start_char, span.end_char, span.label_) for span in attrs.read_spans(doc, "chunks")}
                for doc in (example.predicted, reference)
            )
            for counts, chunks in (right, found & wanted), (predicted, found), (gold, wanted):
                counts.update(label for _, _, label in chunks)
            tokens.update(
                map(str.__eq__, chunk_tags(example.predicted, reference), chunk_tags(reference, reference))
            )
    scores: dict[str, Any] = {
        **_rates(right.total(), predicted.total(), gold.total()),
        "acc": tokens[True] / max(tokens.total(), 1),
        "per_type": _by_label(right, predicted, gold),
    }
    return {f"chunks_{name}": value if tokens else None for name, value in scores.items()}


def matching_roles(predicted: Doc, reference: Doc) -> list[int]:
    """For each gold sentence, the place of the predicted one that holds its middle, or else -1."""
    starts = [span.start_char for span in attrs.read_spans(predicted, "roles")]
    return [
        bisect_right(starts, (s.start_char + s.end_char) // 2) - 1 for s in reference.spans.get("roles", ())
    ]


def role_rates(pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """From (gold, predicted) labels. `f` is the mean F1 of the roles, weighted by their gold sentences."""
    right = Counter(wanted for wanted, found in pairs if wanted == found)
    gold = Counter(wanted for wanted, _ in pairs)
    rates = _by_label(right, Counter(found for _, found in pairs if found), gold)
    weighted = sum(rates[label]["f"] * count for label, count in gold.items())
    scores = {
        "f": weighted / max(len(pairs), 1),
        "acc": right.total() / max(len(pairs), 1),
        "per_type": rates,
    }
    return {f"roles_{name}": value if pairs else None for name, value in scores.items()}


def score_roles(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    pairs = []
    for example in examples:
        found = [*(span.label_ for span in attrs.read_spans(example.predicted, "roles")), ""]
        places = matching_roles(example.predicted, example.reference)
        gold = example.reference.spans.get("roles", ())
        pairs += [(span.label_, found[place]) for span, place in zip(gold, places, strict=True)]
    return role_rates(pairs)
