"""The evaluation of any pipeline that writes `doc.spans["roles"]`, sentence by sentence."""

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.corpus.gold_tokens import without_answers
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.categories import measure, present
from spacy_clinnlp.evaluation.deciding import plain_quote
from spacy_clinnlp.evaluation.predictions import Scored
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.span_scores import matching_roles
from spacy_clinnlp.pipeline.tagging.roles import ROLE_SCORES, ROLES
from spacy_clinnlp.storing.store import analysis_of


def evaluate_roles(nlp: Language, gold: list[Doc]) -> Evaluation:
    gold = [doc for doc in gold if doc.spans.get(ROLES)]
    pairs, chances, quotes = [], [], []
    for doc, reference in zip(nlp.pipe(without_answers(doc, tags=False) for doc in gold), gold, strict=True):
        found, analysis = attrs.read_spans(doc, ROLES), analysis_of(doc)
        if not found:
            raise InputError(
                'The pipeline writes no doc.spans["roles"], so it has no sentence roles to judge.'
            )
        # A component that gives no probabilities is taken to be sure.
        scores = analysis.extras.get(ROLE_SCORES) or [{span.label_: 1.0} for span in found]
        for span, place in zip(reference.spans[ROLES], matching_roles(doc, reference), strict=True):
            pairs.append((span.label_, found[max(place, 0)].label_))
            chances.append(scores[max(place, 0)])
            quotes.append(analysis.safe_text(span.start_char, span.end_char))
    labels = sorted({label for pair in pairs for label in pair})
    truth, predicted = np.array(pairs).T[:, :, None] == np.array(labels)
    table = np.array([[row.get(label, 0.0) for label in labels] for row in chances])
    scored = Scored(
        labels, truth.astype(float), table, predicted, True, lambda row, _: plain_quote(quotes[row])
    )
    evaluation = present(scored, measure(scored), "Sentence role evaluation")
    weighted = evaluation.scores["weighted_f1"]
    evaluation.summary.append(
        ["weighted", *(f"{weighted:.3f}" * (n == "F1") for n in evaluation.summary[0][1:])]
    )
    return evaluation
