"""What the classifier reads from a Doc: its words, without identifiers, and the rules' facts."""

from bisect import bisect_left
from collections import defaultdict
from itertools import chain, compress

from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.features import CRITICAL, UNRECOGNIZED, Passage, Sample
from spacy_clinnlp.ml.textcat.settings import Features
from spacy_clinnlp.storing.sentences import with_sentences
from spacy_clinnlp.text.conclusion import grounds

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
            "statements": (uses_rules, "clinnlp_labels", "features.rule_labels and flagged_sentences false"),
            "identifiers": (redacted, "clinnlp_redact", "a pipeline that lacks it"),
        }
        self._needs = {key: advice for key, (needed, *advice) in needs.items() if needed}

    def __call__(self, doc: Doc) -> Sample:
        """The text, and then each sentence that the rules flagged. Empty if there is nothing to read."""
        analysis = with_sentences(doc)
        if missing := [advice for field, advice in self._needs.items() if getattr(analysis, field) is None]:
            components, settings = (", ".join(part) for part in zip(*missing, strict=True))
            raise InputError(
                f"clinnlp_textcat needs {components} before it. Otherwise, train it with {settings}."
            )
        if self.features.source == "terms":
            words, starts = analysis.terms or [], analysis.term_starts
        else:
            words, starts = self._plain_words(analysis)
        facts = _facts(analysis) if "statements" in self._needs else {}
        if not words and not facts:
            return []
        flagged = [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in facts]
        sections = [
            (bisect_left(starts, start), bisect_left(starts, end))
            for start, end, category, _ in analysis.sections or ()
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

    def _plain_words(self, analysis: Analysis) -> tuple[list[str], list[int]]:
        words = analysis.words
        kept = [word[0].isalnum() and word != "xxxx" for word in words.lower]
        for start, end, *_ in analysis.identifiers or () if self.redacted else ():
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


def _facts(analysis: Analysis) -> _Facts:
    """What the rules found and did not rule out, such as "nodule present" or "abnormal unrecognized"."""
    facts: _Facts = defaultdict(dict)
    for label, own in grounds(analysis).items():
        for status, source in own:
            if status != "absent":
                sentence = facts[analysis.sentence_around(source.start, source.start + 1)]
                if status == "abnormal":
                    # No model has excused the second fact unless it met it in training, so the net holds.
                    sentence[UNRECOGNIZED] = sentence[f"{source.origin} stated"] = None
                else:
                    sentence[f"{label} {status}"] = None
                if isinstance(source, Mention) and source.is_critical:
                    sentence[CRITICAL] = None
    return facts
