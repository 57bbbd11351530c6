"""Labelled Docs into the classifier's training data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.splits import link_rows, wording_of
from spacy_clinnlp.ml.textcat.dataset import Dataset, is_exclusive, labels_of, truth_of
from spacy_clinnlp.ml.textcat.settings import Settings
from spacy_clinnlp.pipeline.textcat.passages import PassageReader
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.text.identifiers import lexicon
from spacy_clinnlp.text.scanner import spellings
from spacy_clinnlp.words import Words

# The result in which a corpus numbers the reports that must stay on one side of a split.
GROUP = "group"
# A name that redaction misses now and then is still a name. An ordinary word is masked far more seldom.
_MASKED_SHARE = 0.1
# Compounds that the word list lacks, such as "midlung", lie just above even odds of being a name.
_NAME_ODDS = 0.5
_FEWEST_DIGITS_OF_AN_ID = 4
_PROPER_SHARE = 0.6
_OFTEN_CLINICAL = 3


def redacts(nlp: Language) -> bool:
    return any(nlp.get_pipe_meta(name).factory == "clinnlp_redact" for name in nlp.pipe_names)


def read_dataset(gold: Sequence[Doc], docs: Iterable[Doc], settings: Settings, redacted: bool) -> Dataset:
    """`docs` are the texts of the `gold` Docs, in order, after the components that the classifier reads."""
    read = PassageReader(settings.features, redacted)
    samples, keys, cats = [], [], []
    seen: Counter[str] = Counter()
    masked: Counter[str] = Counter()
    proper: Counter[str] = Counter()
    for reference, doc in zip(gold, docs, strict=True):
        sample = read(doc)
        if sample and reference.cats:
            samples.append(sample)
            cats.append(reference.cats)
            keys.append(
                {wording_of(doc._.redacted or doc.text), analysis_of(reference).extras.get(GROUP)} - {None}
            )
        if redacted:
            seen.update(set(analysis_of(doc).words.lower))
            masked.update(set(_identifier_words(doc)))
            proper.update(_proper_words(analysis_of(doc).words))
    if not samples:
        raise InputError(
            "No training text has both words and labels in doc.cats: make the corpus with clinnlp convert."
        )
    labels = labels_of(cats)
    truth = truth_of(cats, labels)
    exclusive = is_exclusive(truth)
    if settings.decision.exclusive and not exclusive:
        raise InputError("decision.exclusive needs several labels, and exactly one of them on each report.")
    exclusive = exclusive and settings.decision.exclusive is not False
    return Dataset(
        labels=labels,
        exclusive=exclusive,
        samples=samples,
        truth=np.nan_to_num(truth) if exclusive else truth,
        groups=np.array(link_rows(keys)),
        barred=frozenset(
            word
            for word in seen
            if masked[word] >= _MASKED_SHARE * seen[word]
            or _may_identify(word, is_proper=proper[word] >= _PROPER_SHARE * seen[word])
        ),
        cues=negation_cue_words() if settings.balance.deletion_copies else frozenset(),
    )


def _identifier_words(doc: Doc) -> Iterator[str]:
    words = analysis_of(doc).words
    for start, end, *_ in analysis_of(doc).identifiers or ():
        yield from words.lower[slice(*words.covering(start, end))]


def _proper_words(words: Words) -> set[str]:
    """The words that a text has with a capital, and never in lower case."""
    return {word.lower() for word in words.cased if word.istitle()}.difference(words.cased)


def _may_identify(word: str, *, is_proper: bool = False) -> bool:
    """Whether a word could be a name or an id, though redaction never took it for one.

    `is_proper` says that the training texts mostly give it a capital.

    A model loses little by a word wrongly barred, so this asks for less than redaction does.

    >>> [word for word in "paged nguyen x4471 sparrow t12 cavitary stone".split() if _may_identify(word)]
    ['nguyen', 'x4471', 'sparrow']
    >>> _may_identify("stone", is_proper=True)
    True
    """
    if not word.isalpha():
        return sum(map(str.isdigit, word)) >= _FEWEST_DIGITS_OF_AN_ID
    known, folded = lexicon.shipped_lexicon(), lexicon.fold(word)
    traits = known.traits(folded)
    # Many surnames are also words or eponyms: Sparrow, Stone, Foley.
    rank = max(lexicon.SURNAME_RANK.of(traits), lexicon.GIVEN_RANK.of(traits))
    is_name, use = rank or traits & (lexicon.GIVEN | lexicon.SURNAME), lexicon.CLINICAL_USE.of(traits)
    if is_name and (use < _OFTEN_CLINICAL or (is_proper and (rank > 1 or traits & lexicon.POPULAR))):
        return True
    if traits & (lexicon.WORD | lexicon.MEDICAL):
        return False
    return not traits & lexicon.EPONYM and (is_proper or known.name_odds(folded) > _NAME_ODDS)


def negation_cue_words() -> frozenset[str]:
    rules = [rule for rule in shipped_rules("cues", CueRule).values() if "is_negated" in rule.flags]
    return frozenset(
        chain.from_iterable(words for rule in rules for phrase in rule.phrases for words in spellings(phrase))
    )
