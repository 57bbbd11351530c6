"""A report's values: each one that this study states, and the one that stands for the report."""

from collections.abc import Iterator, Sequence

from spacy_clinnlp.analysis import START, Analysis, Mention
from spacy_clinnlp.text.grammar.classes import SIDE
from spacy_clinnlp.text.grammar.parse import Parse, Phrase
from spacy_clinnlp.text.headings.preamble import is_in_preamble
from spacy_clinnlp.text.values.legends import in_legends
from spacy_clinnlp.text.values.spelling import Stated
from spacy_clinnlp.text.values.standing import Standing
from spacy_clinnlp.text.values.stating import Stating
from spacy_clinnlp.text.values.vocabulary import Scale, ValueWord, ValueWords

_OPENS_FIELD = (":", ".", "acr", "final", "overall")
_LONGEST_MENTION = 12
_REACH_OF_SIDE = 40


def read_values(analysis: Analysis, parse: Parse) -> None:
    """Set `value_mentions` and `values`."""
    analysis.value_mentions, analysis.values = [], {}
    words = ValueWords(parse)
    signed = {scale for phrase in words.phrases for scale in phrase.meaning.signs}
    by_scale: dict[Scale, dict[int, Stated]] = {}
    for one in _stated(words, signed):
        by_scale.setdefault(one.scale, {}).setdefault(one.start, one)
    for scale, by_start in by_scale.items():
        current = _current(analysis, words, sorted(by_start.values(), key=START), has_sign=scale in signed)
        mentions = _after_addendum(analysis, list(_mentions(words, current)))
        if mentions:
            analysis.value_mentions += mentions
            analysis.values[scale.name] = _chosen(analysis, scale, mentions)
    analysis.value_mentions.sort(key=START)


def _stated(words: ValueWords, signed: set[Scale]) -> Iterator[Stated]:
    """A short name such as "category" is of the scale that was last named, or else of one that has a sign."""
    names = [phrase for phrase in words.phrases if phrase.meaning.names or phrase.meaning.short_names]
    in_full = [phrase for phrase in names if phrase.meaning.names]
    named = list(dict.fromkeys(scale for phrase in reversed(in_full) for scale in phrase.meaning.names))[::-1]
    ahead = iter([*(phrase.start for phrase in in_full), len(words.parse.lower)])
    stop = next(ahead)
    for phrase in names:
        while stop <= phrase.start:
            stop = next(ahead)
        for scale in phrase.meaning.names:
            named = [*(other for other in named if other is not scale), scale]
        scales = phrase.meaning.names or _meant_by(words, phrase, named, signed)
        for scale in scales:
            yield from Stating(words, scale, phrase.start, phrase.end).values(stop)


def _meant_by(
    words: ValueWords, short: Phrase[ValueWord], named: Sequence[Scale], signed: set[Scale]
) -> list[Scale]:
    parse, own = words.parse, short.meaning.short_names
    # "Bosniak category 2" is of another system.
    if words.plays(short.start - 1, "system"):
        return []
    if fitting := [scale for scale in named if scale in own]:
        return fitting[-1:]
    # A common word needs the scale's full name, or else a line of its own: "Assessment: 2".
    is_plain = bool(short.meaning.roles or short.meaning.signs)
    if (
        is_plain
        and not parse.words.begins_line(short.start)
        and parse.word(short.start - 1) not in _OPENS_FIELD
    ):
        return []
    is_sure = not is_plain and _is_joined(parse, short)
    return [scale for scale in own if scale.ranks and (is_sure or scale in signed)][:1]


def _is_joined(parse: Parse, short: Phrase[ValueWord]) -> bool:
    """ "TR4" and "LR-5" can be nothing else, unlike "TR 4"."""
    return bool(short.meaning.glued) or (parse.word(short.end) == "-" and not parse.words.gap(short.end))


def _current(analysis: Analysis, words: ValueWords, stated: list[Stated], *, has_sign: bool) -> list[Stated]:
    """Those of one scale that are this study's own."""
    parse, listed = words.parse, set(in_legends(words, stated))
    sure: list[Stated] = []
    lesser: list[Stated] = []
    defining = None
    for before, one, after in zip([None, *stated], stated, [*stated[1:], None], strict=False):
        standing = Standing(words, one, before, after)
        if standing.is_defined():
            defining = standing.sentence
        if one in listed or standing.sentence is defining or standing.is_former() or standing.is_supposed():
            continue
        # In "no PI-RADS 4 or 5 lesion", the 5 goes as the 4 did.
        is_paired = before and parse.lower[before.end : max(standing.first, before.end + 1)] in (
            ["or"],
            ["-"],
        )
        if is_paired and before not in (*sure[-1:], *lesser[-1:]):
            continue
        owner = standing.owner(has_sign=has_sign)
        if owner != "other" and not is_in_preamble(analysis, parse, standing.sentence):
            (lesser if owner == "doubtful" or standing.is_lesser() else sure).append(one)
    return sure or lesser


def _mentions(words: ValueWords, stated: list[Stated]) -> Iterator[Mention]:
    """Each has its name among its words, if that is close by and no other value has taken it."""
    parse, reached = words.parse, 0
    for one in stated:
        has_name = max(reached, one.start - _LONGEST_MENTION) <= one.name < one.start
        start, end = parse.words.starts[one.name if has_name else one.start], parse.words.ends[one.end - 1]
        name, side, reached = one.scale.name, _side(words, one) if one.scale.ranks else None, one.end
        yield Mention(start, end, name, "value", name, side=side, value=one.value)


def _side(words: ValueWords, one: Stated) -> str | None:
    """That of "2 on the right", or else the last one that its sentence names in front of it."""
    parse, vocabulary = words.parse, words.parse.vocabularies["findings"]
    is_named_after = parse.word(one.end) in ("for", "in", "on")
    after = parse.phrases(vocabulary, one.end, min(one.end + 3, len(parse.lower))) if is_named_after else []
    before = parse.phrases(
        vocabulary, max(words.sentence_at(one.start).start, one.start - _REACH_OF_SIDE), one.start
    )
    sides = (
        phrase.meaning.side for phrase in (*after, *reversed(before)) if parse.classes[phrase.start] & SIDE
    )
    return next(sides, None)


def _after_addendum(analysis: Analysis, mentions: list[Mention]) -> list[Mention]:
    """An addendum's value replaces the report's, but one side's says nothing of the other."""
    added = [one for one in mentions if analysis.section_at(one.start) == "addendum"]
    sides = {one.side for one in added}
    for one in mentions if added else ():
        is_other_side = one.side in ("left", "right") and sides == {
            "left" if one.side == "right" else "right"
        }
        one.is_ignored = analysis.section_at(one.start) != "addendum" and not is_other_side
    return mentions


def _chosen(analysis: Analysis, scale: Scale, mentions: list[Mention]) -> str | float:
    values = [one.value for one in mentions if not one.is_ignored and one.value is not None]
    if scale.ranks:
        return max(values, key=scale.rule.categories.index)
    if scale.rule.keep:
        return (min if scale.rule.keep == "lowest" else max)(values)
    concluded = [
        one.value for one in mentions if not one.is_ignored and analysis.section_at(one.start) == "impression"
    ]
    return next(value for value in (*concluded, *values) if value is not None)
