"""Where a report says why and how the exam was done. Advice and values there are not this study's."""

from bisect import bisect_left

from spacy_clinnlp.analysis import START, Analysis
from spacy_clinnlp.text.grammar.parse import Parse, Sentence

_PREAMBLE = ("indication", "comparison", "technique", "exam", "past_medical_history")
_BODY = ("findings", "impression")
_MOST_SENTENCES = 8


def is_in_preamble(analysis: Analysis, parse: Parse, sentence: Sentence) -> bool:
    """Findings often have no heading, and stand under the one before, after its line or paragraph."""
    words = parse.words
    category = analysis.section_at(words.starts[sentence.end - 1])
    if category not in _PREAMBLE:
        return False
    bodies = {section.category for section in (analysis.sections or ())[:40] if section.category in _BODY}
    index = bisect_left(parse.sentences, sentence.start, key=START)
    for at in range(index, max(index - _MOST_SENTENCES, 0), -1):
        own, before = parse.sentences[at], parse.sentences[at - 1]
        if analysis.section_at(words.starts[before.end - 1]) != category or before.body == before.end:
            return True
        line_ends = words.gap(own.start).count("\n")
        # What follows the name of the exam or its technique is a finding sooner than what follows a history.
        is_next_line = line_ends and (not bodies or ("findings" not in bodies and category != "indication"))
        if line_ends > 1 or is_next_line or (not bodies and "\n" not in analysis.text):
            return False
    return bool(bodies) or index <= _MOST_SENTENCES
