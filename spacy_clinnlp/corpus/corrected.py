"""Training labels from reviewers' corrections. What nobody judged stays unlabelled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_clinnlp.corpus.label_values import Cats
from spacy_clinnlp.corrections.matching import locate
from spacy_clinnlp.corrections.reading import read_reviews
from spacy_clinnlp.corrections.reviews import Review, label_key, with_audited_identifiers
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.dataset import labels_of
from spacy_clinnlp.tables.records import Notify, Report

# Enough on each side that the training part can still be cut into five folds.
_FEWEST_CASES = 10


@dataclass(frozen=True, kw_only=True)
class CorrectionOptions:
    """With no `labels`, those are taken that have enough cases to learn from."""

    files: Sequence[Path] = ()
    labels: Sequence[str] = ()
    uncertain_is_yes: bool = True


def with_corrections(
    reports: Sequence[Report], cats: Sequence[Cats], options: CorrectionOptions, notify: Notify
) -> tuple[list[Report], list[Cats]]:
    """Where the table has labels of its own, in `cats`, the corrections replace those."""
    reviews = locate(read_reviews(options.files), reports).settled()
    if any(review.draw and review.draw.stratum_size < review.draw.population for review in reviews.values()):
        notify(
            "Warning: these reports are a stratified sample, so rare labels are commoner than in "
            "the table. For a model's PPV, evaluate it on the corrections of a fresh sample."
        )
    labels = [*labels_of(cats), *map(label_key, options.labels)] or _learnable(reviews, options, notify)
    corrected, given = list(reports), [dict(own) for own in cats]
    for row, review in reviews.items():
        corrected[row - 1] = with_audited_identifiers(reports[row - 1], [review])
        given[row - 1].update(_cats(review, labels, options))
    if missing := [label for label in labels if label not in labels_of(given)]:
        raise InputError(f"--label: the corrections say nothing of {missing[0]!r}.")
    judged = {key for review in reviews.values() for key in review.cells}
    if any(cats) and (unused := judged - set(map(label_key, labels))):
        notify(f"Corrected labels that are not among those to train, and are left out: {len(unused):,}")
    return corrected, given


def _cats(review: Review, labels: Sequence[str], options: CorrectionOptions) -> Cats:
    answers = {label: review.answer(label_key(label), options.uncertain_is_yes) for label in labels}
    return {label: float(answer) for label, answer in answers.items() if answer is not None}


def _learnable(reviews: Mapping[int, Review], options: CorrectionOptions, notify: Notify) -> list[str]:
    judged = list(dict.fromkeys(key for review in reviews.values() for key in review.cells))
    counts = Counter(
        answer for review in reviews.values() for answer in _cats(review, judged, options).items()
    )
    fewest = {label: min(counts[label, 0.0], counts[label, 1.0]) for label in judged}
    labels = [label for label in judged if fewest[label] >= _FEWEST_CASES] or list(filter(fewest.get, judged))
    if not labels:
        raise InputError("The corrections have no label with both a yes and a no to learn from.")
    if left := len(judged) - len(labels):
        notify(f"Labels with too few cases to learn, left out: {left:,}. Choose labels with --label.")
    return labels
