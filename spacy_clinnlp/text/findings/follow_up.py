"""Which findings a recommendation may be about."""

from bisect import bisect_left, bisect_right
from operator import itemgetter

from spacy_clinnlp.text.findings.lexicon import Lexicon
from spacy_clinnlp.text.findings.reader import Placed
from spacy_clinnlp.words import Words

_MOST_FINDINGS = 40
_MOST_GROUPS = 6
# "CT to exclude a mass" does not follow a mass up.
_PURPOSES = frozenset(["exclude", "out", "detect", "excluding", "possible", "underlying", "occult"])


def candidates(
    lexicon: Lexicon, words: Words, sentences: list[int], found: list[Placed], own: int
) -> list[list[int]]:
    """For the advice in the sentence at word `own`, groups of findings by index, likeliest first.

    The first group with an affirmed finding is the answer. Those in the advice's own sentence come first,
    then those of the sentence before if it is in the same line, then the nearest of the kinds that get
    followed up. Each group takes in other mentions of the same finding, since only one may give its size.
    """
    stop = bisect_right(found, own, key=itemgetter(0))
    recent = range(max(stop - _MOST_FINDINGS, 0), stop)
    beside = (own,) if words.begins_line(own) else (own, sentences[bisect_left(sentences, own) - 1])
    by_sentence: dict[int, list[int]] = {}
    by_name: dict[str, list[int]] = {}
    for i in recent:
        first, (start, _, name, _, _) = found[i]
        if first != own or _PURPOSES.isdisjoint(words.lower[max(first + start - 3, first) : first + start]):
            by_sentence.setdefault(first, []).append(i)
            by_name.setdefault(name, []).append(i)
    ranked = []
    for first, group in by_sentence.items():
        usual = [i for i in group if lexicon.findings[found[i][1][2]].followed_up]
        ranked.append((not (first in beside or usual), -first, usual or group))
    return [
        sorted({*group, *(j for i in group for j in by_name[found[i][1][2]] if _is_same(found[i], found[j]))})
        for _, _, group in sorted(ranked)[:_MOST_GROUPS]
    ]


def _is_same(one: Placed, other: Placed) -> bool:
    if one[0] == other[0]:
        return False
    these, those = one[1][4], other[1][4]
    stated = (name for name in ("side", "location", "organ", "size_mm") if name in these and name in those)
    return all(these[name] == those[name] for name in stated)
