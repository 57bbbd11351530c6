"""A pipeline's answers to labelled texts, with those of the rules beside a trained model's."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corpus.store import RECORD, REPEATS_TRAINING
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.deciding import Quote, quote_error
from spacy_clinnlp.evaluation.rule_labels import RuleAnswers, answers_of_rules, rule_answers
from spacy_clinnlp.evaluation.weighting import Strata
from spacy_clinnlp.ml.textcat.dataset import is_exclusive, labels_of, truth_of
from spacy_clinnlp.pipeline.gold import unannotated
from spacy_clinnlp.storing.store import analysis_of


class Scored(NamedTuple):
    """Arrays with a row for each text and a column for each label. NaN in `truth` is unlabelled.

    `quote` gives the text of a wrong row and column, safe to show. `records` number the rows as their source
    does, and `repeats` marks those whose wording is in the training data. `rules` stand beside a model.
    """

    labels: Sequence[str]
    truth: np.ndarray
    scores: np.ndarray
    predicted: np.ndarray
    exclusive: bool
    quote: Callable[[int, int], Quote]
    records: Sequence[int] = ()
    repeats: Sequence[bool] = ()
    thresholds: Mapping[str, float] | None = None
    by_rules: bool = False
    rules: RuleAnswers | None = None
    strata: Strata | None = None
    uncertain_is_yes: bool = True

    def names(self, marks: np.ndarray) -> list[str]:
        return [label for label, mark in zip(self.labels, marks, strict=True) if mark == 1]

    def record(self, row: int) -> int:
        return self.records[row] if self.records else row + 1

    def only(self, columns: Sequence[int]) -> "Scored":
        """With these labels alone, in this order."""
        truth, scores, predicted = (
            each[:, list(columns)] for each in (self.truth, self.scores, self.predicted)
        )
        return self._replace(
            labels=[self.labels[column] for column in columns],
            truth=truth,
            scores=scores,
            predicted=predicted,
            quote=lambda row, column: self.quote(row, columns[column]),
        )


def score_categories(
    nlp: Language, gold: list[Doc], *, uncertain_is_yes: bool = True, new_labels: Sequence[str] = ()
) -> Scored:
    """`new_labels` are judged though no rule gives them yet."""
    gold = [doc for doc in gold if doc.cats]
    labels = labels_of([doc.cats for doc in gold])
    truth = truth_of([doc.cats for doc in gold], labels)
    cats, verdicts, stated = [], [], []
    for doc in nlp.pipe((unannotated(nlp, reference) for reference in gold), batch_size=64):
        cats.append(doc.cats)
        verdicts.append(doc._.predicted)
        if doc._.labels is not None:
            stated.append(rule_answers(doc, uncertain_is_yes))
    known = labels_of(cats)
    if not known and not stated:
        raise InputError("The pipeline has neither clinnlp_labels nor a classifier, so it labels nothing.")
    rules = answers_of_rules(nlp, gold, labels, stated, uncertain_is_yes, new_labels)
    _check_labels(labels, known, rules)
    scores = (
        np.array([[row.get(label, 0.0) for label in labels] for row in cats])
        if known
        else rules.predicted * 1.0
    )
    pipes = [pipe for _, pipe in nlp.pipeline]
    thresholds = {label: cut for pipe in pipes for label, cut in getattr(pipe, "thresholds", {}).items()}
    # A multi-label model stays one, even if each text of this corpus happens to have one label.
    sums_to_one = np.isclose(np.median([sum(row.values()) for row in cats]), 1, atol=1e-4)
    exclusive = is_exclusive(truth) and not thresholds and bool(sums_to_one)
    predicted = np.arange(len(labels)) == scores.argmax(axis=1)[:, None] if exclusive else scores >= 0.5
    for row, verdict in enumerate(verdicts):
        if verdict is not None and not exclusive:
            predicted[row] = [label in verdict for label in labels]

    def quote(row: int, column: int) -> Quote:
        # Of exclusive classes, the one that won has the words to show.
        column = int(predicted[row].argmax()) if exclusive else column
        return quote_error(
            nlp, gold[row], labels[column], said_yes=predicted[row, column], by_rules=not known
        )

    extras = [analysis_of(doc).extras for doc in gold]
    records = [own.get(RECORD, row) for row, own in enumerate(extras, 1)]
    return Scored(
        labels,
        np.nan_to_num(truth) if exclusive else truth,
        scores,
        predicted,
        exclusive,
        quote,
        # Where every report is a file of its own, record numbers tell nothing apart.
        records=records if len(set(records)) == len(records) else [],
        repeats=[own.get(REPEATS_TRAINING, False) for own in extras] if known else [],
        thresholds=thresholds,
        by_rules=not known,
        rules=rules if known else None,
        uncertain_is_yes=uncertain_is_yes,
    )


def _check_labels(labels: Sequence[str], known: Sequence[str], rules: RuleAnswers) -> None:
    for label in labels:
        if known and label not in known:
            raise InputError(f"The pipeline has no label {label!r}. Its labels are: {', '.join(known)}")
        if not known and label not in rules.labels:
            raise InputError(
                f"The pipeline has no classifier, and its rules have no label {label!r}. "
                "They give abnormal, normal, and the findings that head the columns of clinnlp run."
            )
