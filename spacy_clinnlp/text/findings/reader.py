"""Reads the findings of a whole text, carrying organs and sizes from one sentence to the next."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from operator import itemgetter

from spacy_clinnlp.text.findings.lexicon import Entry, Lexicon, Match
from spacy_clinnlp.text.findings.mentions import Mention, read_mentions
from spacy_clinnlp.text.findings.recommendations import Recommendation, read_recommendations
from spacy_clinnlp.text.findings.sizes import find_sizes
from spacy_clinnlp.text.findings.states import bind_states
from spacy_clinnlp.text.words import Words

_START = itemgetter(0)
# A sentence that begins so goes on about the last finding.
_REFERS_BACK = frozenset(
    ["it", "this", "these", "they", "largest", "larger", "measures", "measuring", "size", "now"]
)
_DEFINITE = frozenset(["the", "this", "these"])
_LONGEST_LABEL = 6
_MOST_LINES_UNDER_LABEL = 8


class FindingReader:
    """One text's findings and recommendations, from the scanner's matches."""

    __slots__ = ("_region", "bounds", "lexicon", "matches", "mentions", "recommendations", "words")

    def __init__(self, lexicon: Lexicon, words: Words, sentences: list[int], matches: list[Match]) -> None:
        self.lexicon, self.words, self.matches = lexicon, words, matches
        self.bounds = [*sentences, len(words.lower)]
        self.mentions: list[Mention] = []
        self.recommendations: list[tuple[int, Recommendation]] = []
        self._region: str | None = None

    def read(self, is_advice_section: Callable[[int], bool]) -> None:
        matches, bounds = self.matches, self.bounds
        # Most sentences hold nothing to read, so only those with a telling phrase are visited.
        sentence = -1
        for start, _, entry in matches:
            if entry.is_telling and start >= bounds[sentence + 1]:
                sentence = bisect_left(bounds, start + 1, sentence + 1) - 1
                self._read_sentence(sentence, self._matches_in(sentence), is_advice_section)

    def _matches_in(self, sentence: int) -> list[Match]:
        first = bisect_left(self.matches, self.bounds[sentence], key=_START)
        return self.matches[first : bisect_left(self.matches, self.bounds[sentence + 1], first, key=_START)]

    def _read_sentence(
        self, sentence: int, matches: list[Match], is_advice_section: Callable[[int], bool]
    ) -> None:
        start, end, lower = self.bounds[sentence], self.bounds[sentence + 1], self.words.lower
        has_finding = has_state = has_site = has_size = has_advice = False
        for _, _, entry in matches:
            if entry.finding:
                has_finding = True
            elif entry.by_site:
                has_state = True
            elif entry.is_site:
                has_site = True
            elif entry.link == "unit":
                has_size = True
            elif entry.advice:
                has_advice = True
        if has_advice:
            advised = read_recommendations(
                self.words, start, end, matches, under_heading=is_advice_section(start)
            )
            self.recommendations += [(sentence, recommendation) for recommendation in advised]
        if has_state and has_site:
            matches = bind_states(self.lexicon, lower, matches)
        elif not has_finding and not has_size:
            return
        if has_size:
            matches = self._with_sizes(matches, start, end)
        mentions = read_mentions(lower, matches, end)
        if has_size and not mentions:
            self._size_last_finding(sentence, matches)
        for mention in mentions:
            mention.sentence = sentence
            if self.mentions and lower[mention.start - 1] in _DEFINITE:
                self._link_to_earlier(mention)
            self._name(mention, matches)
            if mention.other_sites:
                self.mentions += self._at_other_sites(mention)
            self.mentions.append(mention)

    def _at_other_sites(self, mention: Mention) -> list[Mention]:
        """ "Pleural and pericardial effusions" is two findings. The first has only its site for a span."""
        noun = self.lexicon.scanner.scan([self.words.lower[mention.end - 1]])
        found = []
        for start, end, site in mention.other_sites if noun and noun[0][2].finding else ():
            name = self.lexicon.refine(noun[0][2], site.traits)
            if name and name != mention.name:
                found.append(Mention(start, end, self.lexicon.entries[name], mention.traits | site.traits))
                found[-1].sentence = mention.sentence
        return found

    def _with_sizes(self, matches: list[Match], start: int, end: int) -> list[Match]:
        sizes = find_sizes(self.words, start, end)
        inside = {i for size in sizes for i in range(size.start, size.end)}
        sized = [(size.start, size.end, Entry(traits={"sizes": [size]})) for size in sizes]
        # A state that is bound to its site ends where the state stands, so ends give the order.
        return sorted([*(match for match in matches if match[0] not in inside), *sized], key=itemgetter(1))

    def _size_last_finding(self, sentence: int, matches: list[Match]) -> None:
        """ "There is a nodule. It measures 8 mm." """
        start = self.bounds[sentence]
        if _REFERS_BACK.isdisjoint(self.words.lower[start : start + 3]):
            return
        sizes = [size for _, _, entry in matches for size in entry.traits.get("sizes", ())]
        candidates = [mention for mention in self.mentions[-6:] if mention.sentence == sentence - 1]
        measurable = [mention for mention in candidates if self.lexicon.findings[mention.name].followed_up]
        if sizes and candidates:
            (measurable or candidates)[0].traits.setdefault("sizes", sizes)

    def _link_to_earlier(self, mention: Mention) -> None:
        """ "The nodule measures 8 mm" is the nodule of the sentence before."""
        for earlier in reversed(self.mentions[-6:]):
            is_same = (
                earlier.entry.finding == mention.entry.finding and earlier.sentence >= mention.sentence - 2
            )
            if is_same and earlier.traits.get("side") == mention.traits.get(
                "side", earlier.traits.get("side")
            ):
                for name in ("organ", "likely_organ", "side", "location"):
                    if name in earlier.traits:
                        mention.traits.setdefault(name, earlier.traits[name])
                if "sizes" in mention.traits:
                    earlier.traits.setdefault("sizes", mention.traits["sizes"])
                return

    def _name(self, mention: Mention, matches: list[Match]) -> None:
        """Settle a mention's organ, and with it the most specific finding."""
        entry, traits, findings = mention.entry, mention.traits, self.lexicon.findings
        if not entry.by_site and findings[mention.name].organ:
            return
        if "organ" not in traits and "likely_organ" not in traits:
            organ = self._organ_in_context(mention, matches)
            if organ:
                traits["likely_organ"] = organ
            elif entry.by_site:
                region = self._main_region()
                for site, name in entry.by_site.items():
                    if findings[name].region == region or (name == mention.name and not region):
                        traits["likely_organ"] = site
        elif "organ" not in traits and traits["likely_organ"] == "lung":
            # "The left lower pole" or "the apex" under "Thyroid:" is not the lung.
            traits["likely_organ"] = self._labelled_organ(mention.sentence, besides="chest") or "lung"
        mention.name = self.lexicon.refine(entry, traits) or mention.name

    def _organ_in_context(self, mention: Mention, matches: list[Match]) -> str | None:
        """The organ that the sentence, its subheading or the sentence before has named."""
        regions = self.lexicon.regions
        stop = bisect_left(matches, mention.start, key=_START)
        for _, _, entry in reversed(matches[max(stop - 12, 0) : stop]):
            organ = entry.traits.get("organ")
            if organ and (organ == "lung" or regions.get(organ) not in ("chest", "bone", None)):
                return organ
        labelled = self._labelled_organ(mention.sentence)
        if labelled or not mention.sentence or self.words.gap(self.bounds[mention.sentence]).count("\n"):
            return labelled
        organs = [
            e.traits["organ"]
            for _, _, e in self._matches_in(mention.sentence - 1)[:12]
            if "organ" in e.traits
        ]
        is_sole = len(set(organs)) == 1 and regions.get(organs[0]) in (
            "abdomen",
            "neck",
            "head",
            "breast",
            "joint",
        )
        return organs[0] if is_sole and self.lexicon.findings[mention.name].organ is None else None

    def _labelled_organ(self, sentence: int, besides: str | None = None) -> str | None:
        """The organ in the nearest label above, such as "Liver:"."""
        lower = self.words.lower
        for index in range(sentence, max(sentence - _MOST_LINES_UNDER_LABEL, -1), -1):
            start = self.bounds[index]
            head = lower[start : min(start + _LONGEST_LABEL, self.bounds[index + 1])]
            if ":" in head:
                named = (
                    entry.traits.get("organ")
                    for _, _, entry in self.lexicon.scanner.scan(head[: head.index(":")])
                )
                organ = next(filter(None, named), None)
                return None if besides and self.lexicon.regions.get(organ) == besides else organ
        return None

    def _main_region(self) -> str:
        """The part of the body that the text names most."""
        if self._region is None:
            counts = Counter([entry.region for _, _, entry in self.matches if entry.region])
            counts["chest"] += self.words.lower.count("chest")
            del counts["bone"], counts["body wall"]
            region, count = counts.most_common(1)[0]
            self._region = region if count else ""
        return self._region
