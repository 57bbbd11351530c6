"""Which features a model weighs most, and which drove one score. Both work for every kind of estimator."""

import numpy as np

from spacy_clinnlp.ml.textcat.features import CONSTANT, Passage, Sample, packed
from spacy_clinnlp.ml.textcat.model import Model

Effects = list[tuple[str, float]]

# Only the first of a long text's different words are tried, which keeps the time linear.
MOST_TRIED = 300


def fact_name(fact: str) -> str:
    return f"[rules: {fact}]"


def term_effects(model: Model) -> dict[str, Effects]:
    """For each label, how far each term on its own moves the log-odds from those of an empty text."""
    vocabulary = model.raw.vocabulary
    # A word brings its character n-grams along. A longer phrase stands without its words.
    phrases = [
        packed(column) if " " in phrase else vocabulary.word_columns[phrase]
        for column, phrase in enumerate(vocabulary.phrases, 1)
    ]
    rows = vocabulary.weigh([CONSTANT + each for each in (b"", *phrases, *vocabulary.fact_columns.values())])
    log_odds = model.raw.score_rows(rows) * model.slopes
    names = [*vocabulary.phrases, *map(fact_name, vocabulary.facts)]
    return {
        label: list(zip(names, (odds[1:] - odds[0]).tolist(), strict=True))
        for label, odds in zip(model.labels, log_odds.T, strict=True)
    }


def drivers(model: Model, sample: Sample, column: int) -> tuple[Passage, Effects]:
    """The passage that set a label's score, and how far its log-odds fall without each of its terms."""
    scores = model.raw.score([[each] for each in sample])[:, column]
    passage = sample[(scores * model.raw.signs[column]).argmax()]
    words, facts = passage
    tried = list(dict.fromkeys(words))[:MOST_TRIED]
    variants = [
        passage,
        *(Passage([other for other in words if other != word], facts) for word in tried),
        *(Passage(words, [other for other in facts if other != fact]) for fact in facts),
    ]
    log_odds = np.array([model.raw.score([[each]])[0, column] for each in variants]) * model.slopes[column]
    return passage, list(
        zip([*tried, *map(fact_name, facts)], (log_odds[0] - log_odds[1:]).tolist(), strict=True)
    )
