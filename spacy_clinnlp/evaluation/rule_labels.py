"""The rules' results as answers to a user's own labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corrections.applying import Corrector
from spacy_clinnlp.corrections.reviews import is_yes, label_key
from spacy_clinnlp.jobs.models import load_model
from spacy_clinnlp.pipeline.gold import unannotated


class RuleAnswers(NamedTuple):
    """Those of the user's labels that the rules give, and a column of yes and no for each."""

    labels: list[str]
    predicted: np.ndarray


def rule_answers(doc: Doc, uncertain_is_yes: bool = True) -> set[str]:
    """The names that the rules say yes to. No verdict is never normal."""
    stated = (
        name for name, status in doc._.labels.items() if is_yes(status, uncertain_is_yes=uncertain_is_yes)
    )
    return {*map(label_key, stated), "normal" if doc._.is_abnormal is False else "abnormal"}


def answers_of_rules(
    nlp: Language,
    gold: Sequence[Doc],
    labels: Sequence[str],
    stated: Sequence[set[str]],
    uncertain_is_yes: bool = True,
    new_labels: Sequence[str] = (),
) -> RuleAnswers:
    """`stated` has the answers of the pipeline's own rules. If it has none, the shipped ones answer.

    The user's "Pleural effusion?" is pleural_effusion.
    """
    nlp = nlp if stated else load_model()
    given = {"abnormal", "normal", *Corrector(nlp).findings, *new_labels}
    keys = {label: key for label in labels if (key := label_key(label)) in given}
    if keys and not stated:
        stated = [
            rule_answers(doc, uncertain_is_yes) for doc in nlp.pipe(unannotated(nlp, one) for one in gold)
        ]
    predicted = np.array([[key in names for key in keys.values()] for names in stated], dtype=bool)
    return RuleAnswers(list(keys), predicted)
