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


class PassageReader:
    """`redacted` says that identifiers were left out in training, so that they must be left out now."""

    def __init__(self, features: Features, redacted: bool) -> None:
        self.features = features
        self.redacted = redacted
        needs = {
            "terms": (features.source == "terms", "clinnlp_negation_prefix", 'features.source = "words"'),
            "sections": (features.sections, "clinnlp_sections", "features.sections = []"),
            "evidence": (features.rule_labels, "clinnlp_labels", "features.rule_labels = false"),
            "identifiers": (redacted, "clinnlp_redact", "a pipeline that lacks it"),
        }
        self._needs = {key: advice for key, (needed, *advice) in needs.items() if needed}

    def __call__(self, doc: Doc) -> Sample:
        """One passage for each sentence that is read, or one for them all. None is empty."""
        results = attrs.results(doc)
        if not self._needs.keys() <= results.keys():
            raise self._missing(results)
        features = self.features
        if features.source == "terms":
            words, starts = results["terms"], results["term_starts"]
        else:
            words, starts = self._plain_words(doc)
        if features.unit == "document" and not features.sections and not features.rule_labels:
            return [Passage(words, [])] if words else []
        openings = list(map(words_of(doc).starts.__getitem__, sentences_of(doc)))
        facts = _facts(results, openings) if features.rule_labels else {}
        cuts = [*[bisect_left(starts, opening) for opening in openings], len(words)]
        passages = [
            Passage(words[cuts[i] : cuts[i + 1]], facts.get(i, []))
            for i in self._chosen_sentences(results, openings, cuts, facts)
            if cuts[i] < cuts[i + 1] or i in facts
        ]
        if features.unit == "sentence" or not passages:
            return passages
        return [Passage(*(list(chain.from_iterable(part)) for part in zip(*passages, strict=True)))]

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

    def _chosen_sentences(
        self, results: Mapping[str, Any], openings: list[int], cuts: list[int], facts: Mapping[int, Any]
    ) -> range | list[int]:
        """Those of the chosen sections and those with a fact. Without such a section, all of them."""
        chosen: set[int] = set()
        has_words = False
        for start, end, category in results["sections"] if self.features.sections else ():
            if category in self.features.sections:
                first, last = bisect_right(openings, start) - 1, bisect_left(openings, end)
                chosen.update(range(first, last))
                has_words = has_words or cuts[first] < cuts[last]
        return sorted(chosen.union(facts)) if has_words else range(len(openings))


def _facts(results: Mapping[str, Any], openings: list[int]) -> dict[int, list[str]]:
    """The labels that the rules found present or uncertain, by sentence."""
    facts = defaultdict(list)
    spans = results.get("spans", {})
    for label, mentions in results["evidence"].items():
        for status, start, end, _, _ in mentions:
            if status != "absent":
                found = facts[bisect_right(openings, start) - 1]
                if (fact := f"{label} {status}") not in found:
                    found.append(fact)
                if CRITICAL not in found and spans.get(f"{start}:{end}", {}).get("is_critical"):
                    found.append(CRITICAL)
    return facts
