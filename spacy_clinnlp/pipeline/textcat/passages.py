"""What the classifier reads from a Doc: its words, without identifiers, and the rules' facts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, compress
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.features import CRITICAL, Passage, Sample
from spacy_clinnlp.ml.textcat.settings import Features
from spacy_clinnlp.pipeline.view import sentences_of, words_of

# The facts of each flagged sentence, by its range of characters. A dictionary is an ordered set.
_Facts = dict[tuple[int, int], dict[str, None]]


class PassageReader:
    """`redacted` says that identifiers were left out in training, so that they must be left out now."""

    def __init__(self, features: Features, redacted: bool) -> None:
        self.features = features
        self.redacted = redacted
        uses_rules = features.rule_labels or features.flagged_sentences
        needs = {
            "terms": (features.source == "terms", "clinnlp_negation_prefix", 'features.source = "words"'),
            "sections": (features.sections, "clinnlp_sections", "features.sections = []"),
            "evidence": (uses_rules, "clinnlp_labels", "features.rule_labels and flagged_sentences false"),
            "identifiers": (redacted, "clinnlp_redact", "a pipeline that lacks it"),
        }
        self._needs = {key: advice for key, (needed, *advice) in needs.items() if needed}

    def __call__(self, doc: Doc) -> Sample:
        """The text, and then each sentence that the rules flagged. Empty if there is nothing to read."""
        results = attrs.results(doc)
        if not self._needs.keys() <= results.keys():
            raise self._missing(results)
        if self.features.source == "terms":
            words, starts = results["terms"], results["term_starts"]
        else:
            words, starts = self._plain_words(doc)
        facts = _facts(doc, results) if "evidence" in self._needs else {}
        if not words and not facts:
            return []
        flagged = [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in facts]
        sections = [
            (bisect_left(starts, start), bisect_left(starts, end))
            for start, end, category in (results["sections"] if self.features.sections else ())
            if category in self.features.sections
        ]
        chosen = _union(words, sections + flagged) if any(first < last for first, last in sections) else words
        sample = [Passage(chosen, list(chain.from_iterable(facts.values())))]
        if self.features.flagged_sentences:
            sample += (
                Passage(words[first:last], list(found))
                for (first, last), found in zip(flagged, facts.values(), strict=True)
            )
        return sample

    def _missing(self, results: Mapping[str, Any]) -> InputError:
        missing = [advice for key, advice in self._needs.items() if key not in results]
        components, settings = (", ".join(part) for part in zip(*missing, strict=True))
        return InputError(
            f"clinnlp_textcat needs {components} before it. Otherwise, train it with {settings}."
        )

    def _plain_words(self, doc: Doc) -> tuple[list[str], list[int]]:
        words = words_of(doc)
        kept = [word[0].isalnum() and word != "xxxx" for word in words.lower]
        for start, end, *_ in attrs.identifiers(doc) if self.redacted else ():
            first, last = words.covering(start, end)
            kept[first:last] = [False] * (last - first)
        return list(compress(words.lower, kept)), list(compress(words.starts, kept))


def _union(words: list[str], ranges: list[tuple[int, int]]) -> list[str]:
    chosen: list[str] = []
    done = 0
    for first, last in sorted(ranges):
        if last > done:
            chosen += words[max(first, done) : last]
            done = last
    return chosen


def _facts(doc: Doc, results: Mapping[str, Any]) -> _Facts:
    """What the rules found and did not rule out, such as "nodule present" or "abnormal unrecognized"."""
    found = [
        (f"{label} {mention[0]}", mention[1], mention[2])
        for label, mentions in results["evidence"].items()
        for mention in mentions
        if mention[0] != "absent"
    ]
    if not found:
        return {}
    words = words_of(doc)
    bounds = [*map(words.starts.__getitem__, sentences_of(doc)), len(words.text)]
    critical = {key for key, values in results.get("spans", {}).items() if values.get("is_critical")}
    facts: _Facts = defaultdict(dict)
    for fact, start, end in found:
        after = bisect_right(bounds, start)
        sentence = facts[bounds[after - 1], bounds[after]]
        sentence[fact] = None
        if critical and f"{start}:{end}" in critical:
            sentence[CRITICAL] = None
    return facts
