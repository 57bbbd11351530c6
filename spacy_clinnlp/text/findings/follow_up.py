"""Which findings a recommendation may be about."""

from bisect import bisect_right
from operator import attrgetter

from spacy_clinnlp.text.findings.lexicon import Lexicon
from spacy_clinnlp.text.findings.mentions import Mention
from spacy_clinnlp.text.findings.recommendations import Recommendation
from spacy_clinnlp.text.words import Words

_MOST_MENTIONS = 40
_MOST_GROUPS = 6
_PURPOSES = frozenset(["exclude", "out", "detect", "excluding", "possible", "underlying", "occult"])


def candidates(
    lexicon: Lexicon, words: Words, mentions: list[Mention], sentence: int, advice: Recommendation
) -> list[list[int]]:
    """Groups of mentions by index, likeliest first. The first group with an affirmed mention is the answer.

    Findings in the recommendation's own sentence come first, then those of the sentence before if it is in
    the same line, then the nearest of the kinds that get followed up. Each group takes in the earlier
    mentions of the same finding, since the size is often given only there.
    """
    stop = bisect_right(mentions, sentence, key=attrgetter("sentence"))
    recent = range(max(stop - _MOST_MENTIONS, 0), stop)
    by_sentence: dict[int, list[int]] = {}
    for index in recent:
        mention = mentions[index]
        is_purpose = mention.start >= advice.start and not _PURPOSES.isdisjoint(
            words.lower[mention.start - 3 : mention.start]
        )
        if not is_purpose:
            by_sentence.setdefault(mention.sentence, []).append(index)

    ranked = []
    for number, group in by_sentence.items():
        usual = [index for index in group if lexicon.findings[mentions[index].name].followed_up]
        is_beside = number == sentence or (number == sentence - 1 and not words.begins_line(advice.start))
        ranked.append((not (is_beside or usual), -number, usual or group))
    return [
        [index for index in recent if any(_is_same(mentions[index], mentions[chosen]) for chosen in group)]
        for _, _, group in sorted(ranked)[:_MOST_GROUPS]
    ]


def _is_same(one: Mention, other: Mention) -> bool:
    if one is other:
        return True
    stated = (name for name in ("side", "location", "organ") if name in one.traits and name in other.traits)
    agrees = all(one.traits[name] == other.traits[name] for name in stated)
    sizes = [{size.mm for size in mention.traits.get("sizes", ())} for mention in (one, other)]
    is_same_size = not (sizes[0] and sizes[1]) or not sizes[0].isdisjoint(sizes[1])
    return one.name == other.name and one.sentence != other.sentence and agrees and is_same_size
