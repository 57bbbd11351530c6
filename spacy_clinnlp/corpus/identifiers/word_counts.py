"""The words of the training text that the tagger keeps a record of."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from spacy_clinnlp.corpus.identifiers.frames import clinical_words, listed_words
from spacy_clinnlp.corpus.identifiers.marked import Passage, Piece
from spacy_clinnlp.corpus.identifiers.public import UNKNOWN
from spacy_clinnlp.rules.identifiers import KINDS
from spacy_clinnlp.text.identifiers.dates import CARDINALS
from spacy_clinnlp.text.identifiers.features import SPELLING, WHOLE_WORD, features_of
from spacy_clinnlp.text.identifiers.lexicon import GIVEN, POPULAR, SURNAME, SURNAME_RANK, TOWN, fold, key_of
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    ANY_ROLE,
    AT_SIGN,
    DIGITS,
    LOWER,
    MONTH,
    ROLES,
    SLASH,
    SPELT_AGE,
    STOP,
    Marker,
)
from spacy_clinnlp.text.identifiers.plain import Plain
from spacy_clinnlp.words import WORD

_OFTEN, _VERY_OFTEN = 8, 25
_CUES = ANY_ROLE & ~sum(ROLES[role] for role in ("department", "eponym_head", "medical", "unit", "measure"))


def _words_by_use(passage: Passage) -> Iterator[tuple[str, str]]:
    """Each word with the kind that it is marked as, or "lead" if an identifier comes next."""
    for piece, following in zip(passage, [*passage[1:], Piece("")], strict=True):
        words = WORD.findall(Plain(piece.text).text)
        if words and not piece.kind and following.kind in KINDS:
            yield words.pop(), "lead"
        yield from zip(words, repeat(piece.kind))


def spellings_to_learn(passages: Iterable[Passage], marker: Marker, *, is_private: bool) -> Counter[int]:
    """In how many passages each word and each part of a word stands, if they are enough to learn from.

    No name counts. From private passages, nothing counts that is ever part of an identifier.
    """
    uses = Counter(chain.from_iterable(set(_words_by_use(passage)) for passage in passages))
    counts: Counter[int] = Counter()
    secret: set[int] = set()
    for (word, use), times in uses.items():
        keys = [key for key in features_of(word, marker) if key & SPELLING]
        if use in ("", "lead") or (use not in ("name", UNKNOWN) and not is_private):
            counts.update(dict.fromkeys(keys, times))
        elif is_private:
            secret.update(keys)
    return Counter(
        {key: n for key, n in counts.items() if n >= (3 if key & WHOLE_WORD else 12) and key not in secret}
    )


def quiet_words(passages: Iterable[Passage], clean: Iterable[Passage], marker: Marker) -> frozenset[int]:
    """The hashes of the clinical or common words, as written, that are seldom at or in an identifier."""
    uses = Counter(
        (word, "inside" if use in KINDS else use)
        for passage in passages
        for word, use in _words_by_use(passage)
    )
    counts = Counter(word for passage in clean for word, use in set(_words_by_use(passage)) if not use)
    counts.update({word: times for (word, use), times in uses.items() if not use})
    # A word that is known in lower case is known at the start of a sentence too, unless it is also a name.
    for word in [
        *clinical_words(),
        *listed_words(),
        *(word for word, times in counts.items() if times >= 20),
    ]:
        is_name = marker.of[word] & (GIVEN | SURNAME | TOWN) or SURNAME_RANK.of(marker.of[word])
        if word.islower() and len(word) > 3 and not is_name:
            counts.update(dict.fromkeys((word, word.title(), word.upper()), _OFTEN))
    quiet = set()
    for word, count in counts.items():
        marks, outside = marker.of[word], uses[word, ""]
        is_name = marks & (GIVEN | POPULAR) or (marks & (SURNAME | TOWN) and not marks & LOWER)
        least = 150 if is_name else 2 if marks & LOWER and len(word) > 7 else _OFTEN
        # A frequent word that is no name and no cue, such as "Vascular", needs a loud one beside it.
        is_plain = count >= _VERY_OFTEN and len(word) > 2 and not is_name and not marks & (_CUES | DIGITS)
        is_apart = is_plain or (uses[word, "lead"] <= 0.5 * outside and uses[word, "inside"] <= 0.1 * outside)
        is_grammar = not marks & ALPHA or (marks & STOP and marks & LOWER)
        starts_pattern = marks & (MONTH | SPELT_AGE | AT_SIGN | SLASH)
        # A dictated telephone number is a run of such words.
        starts_pattern |= is_plain and word.lower() in CARDINALS[3:9]
        if count >= least and (is_apart or (is_grammar and not marks & DIGITS)) and not starts_pattern:
            quiet.add(key_of(word))
    return frozenset(quiet)


def leading_words(passages: Iterable[Passage], marker: Marker) -> set[int]:
    """The hashes of the words that mostly stand before an identifier, so that what follows needs a look."""
    uses = Counter(chain.from_iterable(map(_words_by_use, passages)))
    return {
        key_of(word)
        for (word, use), times in uses.items()
        if use == "lead" and times > uses[word, ""] and marker.of[word] & ALPHA and not marker.of[word] & STOP
    }


def familiar_words(passages: Iterable[Passage], least: int) -> frozenset[int]:
    """The hashes of the listed clinical words, and of those that at least so many passages have unmarked."""
    counts: Counter[str] = Counter()
    for passage in passages:
        counts.update({fold(word) for word, use in _words_by_use(passage) if use in ("", "lead")})
    words = chain(
        (word for word, count in counts.items() if count >= least), clinical_words(), listed_words()
    )
    return frozenset(key_of(word) for word in words if word.isalpha())
