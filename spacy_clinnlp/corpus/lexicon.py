"""Builds redaction's lexicon: `python -m spacy_clinnlp.corpus.lexicon ASSETS`."""

from bisect import bisect_right
from collections import defaultdict
from itertools import chain, pairwise
from pathlib import Path

import numpy
import typer

from spacy_clinnlp.corpus import lexicon_sources as sources
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.word_classes import word_classes
from spacy_clinnlp.text.identifiers.lexicon import (
    CAPITAL_USE,
    CITY,
    CLINICAL_USE,
    COMMON,
    EPONYM,
    EVERYDAY_USE,
    GIVEN,
    GIVEN_RANK,
    MEDICAL,
    POPULAR,
    REGION,
    SHIPPED,
    SPELLING_BUCKETS,
    SPELLING_SCALE,
    SURNAME,
    SURNAME_RANK,
    TOWN,
    TOWN_START,
    WORD,
    WORD_CLASS,
    fold,
    key_of,
    spelling_features,
)

Traits = defaultdict[str, int]
_NAME = GIVEN | SURNAME
_SURNAMES_THAT_ARE_COMMON_WORDS, _SURNAMES_THAT_ARE_RARE_WORDS = 5_000, 15_000  # ranks in the census
_CLINICAL_USES = 10  # texts: "patch" and "drain" follow eponyms, and must not make full names of them
_WORD_CLASSES = 400


def add_words(
    traits: Traits, dictionary: set[str], clinical: sources.CaseCounts, everyday: sources.CaseCounts
) -> None:
    """A word is ordinary if people write it in lower case: "john" is in the dictionary, but is not."""
    listed = set(filter(str.islower, dictionary))
    for word in listed.union(clinical.lower, everyday.lower):
        lower = clinical.lower[word] + everyday.lower[word]
        capitalised = clinical.capitalised[word] + everyday.capitalised[word]
        if word in listed:
            is_word = capitalised < 3 * lower + 3 or clinical.lower[word] >= 3
        else:
            is_word = (clinical.lower[word] >= 2 or lower >= 6) and lower > capitalised
        if is_word:
            traits[word] |= WORD | (COMMON if lower >= 12 or clinical.lower[word] >= 5 else 0)


def add_names(traits: Traits, dictionary: set[str]) -> None:
    """Many short English words are names somewhere. A common word counts only as an English name."""
    for part, trait in ("first", GIVEN), ("last", SURNAME):
        for name in sources.personal_names(part):
            if not traits[name] & COMMON:
                traits[name] |= trait
        for name in sources.personal_names(part, "en_US", "en_GB"):
            traits[name] |= trait | POPULAR
    for name in sources.nicknames() | sources.personal_names("first", "en"):
        if len(name) > 2 and (not traits[name] & COMMON or name.title() in dictionary):
            traits[name] |= GIVEN
    for name in map(fold, filter(str.istitle, dictionary)):
        if name in dictionary and len(name) > 2:
            traits[name] |= SURNAME


def add_names_that_are_words(traits: Traits, surnames: list[str], clinical: sources.CaseCounts) -> None:
    """Spelling cannot tell that Gold or Bower is a name. The commoner the word, the more must bear it."""
    for rank, name in enumerate(surnames[:_SURNAMES_THAT_ARE_RARE_WORDS]):
        is_frequent = rank < _SURNAMES_THAT_ARE_COMMON_WORDS or not traits[name] & COMMON
        if (
            traits[name] & WORD
            and is_frequent
            and clinical.lower[name] + clinical.upper[name] < _CLINICAL_USES
        ):
            traits[name] |= SURNAME


def add_places(traits: Traits) -> set[str]:
    """Returns every word of every place name, for the spelling model."""
    words = set()
    names = [(region, REGION) for region in sources.regions()]
    for name, is_english, population in sources.towns():
        words.update(name.split())
        if is_english or population >= 15_000:
            names.append((name, TOWN | (CITY if population >= (40_000 if is_english else 400_000) else 0)))
    for name, trait in names:
        parts = name.split()
        if len(name) > 2:
            traits[name] |= trait
            for size in range(1, len(parts)):
                traits[" ".join(parts[:size])] |= TOWN_START
    return words


def add_medicine(traits: Traits, clinical: sources.CaseCounts) -> None:
    """A name is medical on its own only if clinical text often uses it so, and few people bear it."""
    for drug in sources.drug_names():
        is_prescribed = clinical.capitalised[drug] >= 2 and not traits[drug] & POPULAR
        traits[drug] |= MEDICAL if is_prescribed or not traits[drug] & (_NAME | CITY) else EPONYM
    for disease in sources.disease_names():
        for word in disease:
            traits[word] |= EPONYM
        for name, after in pairwise(disease):
            is_name = traits[name] & _NAME and (not traits[name] & COMMON or traits[name] & POPULAR)
            is_eponym = after in ("disease", "syndrome") or not traits[after] & WORD
            if is_name or (is_eponym and not traits[name] & WORD and min(len(name), len(after)) > 2):
                traits[f"{name} {after}"] |= EPONYM
    for pair_text, count in clinical.hyphenated.items():
        if count >= 2:
            traits[pair_text] |= EPONYM
    for word in {*clinical.lower, *clinical.capitalised, *clinical.upper}:
        if traits[word] & WORD:
            continue
        count = clinical.lower[word] + clinical.capitalised[word] + clinical.upper[word]
        traits[word] |= EPONYM
        if traits[word] & (POPULAR | CITY | REGION):
            continue
        is_abbreviation = clinical.upper[word] > clinical.capitalised[word] and len(word) <= 5
        if clinical.lower[word] > clinical.capitalised[word] and traits[word] & (_NAME | TOWN):
            traits[word] |= WORD  # "hila" and "vena" are names somewhere
        elif count >= (6 if traits[word] & (_NAME | TOWN) else 1 if is_abbreviation else 2):
            traits[word] |= MEDICAL


def add_use(traits: Traits, clinical: sources.CaseCounts, everyday: sources.CaseCounts) -> None:
    """A word that clinical text seldom has, such as "sparrow", is more likely a name there."""
    for word in {*clinical.lower, *clinical.capitalised, *everyday.lower, *everyday.capitalised}:
        lower = clinical.lower[word] + everyday.lower[word]
        capitalised = clinical.capitalised[word] + everyday.capitalised[word]
        if traits[word] or lower + capitalised > 2:
            traits[word] |= (
                bisect_right((1, 2, 4, 10, 30, 100, 300), clinical.lower[word]) << CLINICAL_USE.shift
                | bisect_right((1, 5, 40), everyday.lower[word]) << EVERYDAY_USE.shift
                | bisect_right((0.1, 0.4, 0.7), capitalised / (lower + capitalised + 1)) << CAPITAL_USE.shift
            )


def add_ranks(traits: Traits, surnames: list[str], given_names: list[str]) -> None:
    """The rarest names are listed only if they are known as something else: spelling tells the others."""
    for grade, names, steps in (
        (SURNAME_RANK, surnames, (2000, 20_000)),
        (GIVEN_RANK, given_names, (800, 6000)),
    ):
        for rank, name in enumerate(dict.fromkeys(names)):
            if rank < steps[-1] or traits[name]:
                traits[name] |= 3 - bisect_right(steps, rank) << grade.shift


def fit_spelling(traits: Traits, more_names: set[str]) -> tuple[numpy.ndarray, float]:
    """Logistic regression on letter runs: names and places against ordinary and medical words."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    words = {word: trait for word, trait in traits.items() if word.isalpha() and word.isascii()}
    proper = {word for word, trait in words.items() if trait & (_NAME | TOWN)}
    proper.update(filter(str.isascii, more_names))
    # Most words of disease names that no other source has are long technical ones; eponyms are short.
    plain = {w for w, trait in words.items() if trait & (WORD | MEDICAL) or (trait & EPONYM and len(w) > 10)}
    examples = sorted(proper ^ plain)
    rows = list(map(spelling_features, examples))
    columns = numpy.concatenate(rows)
    pointers = numpy.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((numpy.ones(len(columns)), columns, pointers), shape=(len(rows), SPELLING_BUCKETS))
    model = LogisticRegression(C=0.3, solver="liblinear", dual=True, class_weight="balanced", random_state=0)
    model.fit(matrix, [word in proper for word in examples])
    weights = numpy.clip(numpy.round(model.coef_[0] * SPELLING_SCALE), -127, 127)
    return weights.astype(numpy.int8), float(model.intercept_[0])


def build(assets: Path, output: Path = SHIPPED) -> None:
    """Build the lexicon from notes/, ontology/, toxic/ and word_lists/ under ASSETS."""
    traits: Traits = defaultdict(int)
    try:
        dictionary = sources.dictionary_words()
        clinical = sources.CaseCounts(sources.clinical_texts(assets))
        everyday = sources.CaseCounts(sources.everyday_texts(assets))
        add_words(traits, dictionary, clinical, everyday)
        add_names(traits, dictionary)
        surnames = sources.census_names(assets, "surnames")
        more_names = {word for word in add_places(traits) if key_of(word) % 3 == 0}
        given_names = sources.census_names(assets, "first_names", 30_000)
        more_names.update(surnames, given_names)
        add_medicine(traits, clinical)
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: pip install 'spacy-clinnlp[lexicon]'") from None
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    spelling, bias = fit_spelling(traits, more_names)
    add_names_that_are_words(traits, surnames, clinical)
    add_use(traits, clinical, everyday)
    add_ranks(traits, surnames, given_names)
    texts = chain(sources.clinical_texts(assets), sources.everyday_texts(assets))
    for word, number in word_classes(map(sources.plain_words, texts), _WORD_CLASSES).items():
        traits[word] |= number + 1 << WORD_CLASS.shift
    table: defaultdict[int, int] = defaultdict(int)
    for word, trait in traits.items():
        if trait:
            table[key_of(word)] |= trait
    keys = sorted(table)
    numpy.savez(
        output,
        keys=numpy.array(keys, numpy.uint32),
        traits=numpy.array([table[key] for key in keys], numpy.uint32),
        spelling=spelling,
        bias=round(bias, 3),
    )
    print(f"Wrote {len(keys):,} entries to {output}")


if __name__ == "__main__":
    try:
        typer.run(build)
    except InputError as problem:
        raise SystemExit(f"Error: {problem}") from None
