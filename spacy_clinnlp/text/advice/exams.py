"""What kind of exam some words name, and of which parts of the body."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.rules.anatomy import Anatomy, Part, Sense
from spacy_clinnlp.text.advice.vocabulary import Named, Worded
from spacy_clinnlp.text.grammar.classes import FINDING, PART, SEVERITY, VERB
from spacy_clinnlp.text.grammar.parse import Parse, Phrase

BIOPSY = "biopsy"
_SHARING_GUIDANCE = (["/"], ["or"], ["-", "or"])
_LONGEST_HEADER = 12
_LONGEST_TITLE = 30


class Exam(NamedTuple):
    """A PET/CT has two modalities. Whatever cannot be told is empty."""

    modalities: frozenset[str] = frozenset()
    parts: tuple[Part, ...] = ()
    side: str | None = None

    def filled_from(self, other: "Exam") -> "Exam":
        return Exam(self.modalities or other.modalities, self.parts or other.parts, self.side or other.side)


def exams_named(worded: Worded, start: int, end: int, *, is_title: bool = False) -> list[Named]:
    """The exams in a range of words. "CT angiography" is one, and "CT-guided biopsy" is only a biopsy."""
    parse, found = worded.parse, list[Named]()
    for phrase in worded.having(start, end, "exam", "capitals"):
        after = phrase.end + (parse.word(phrase.end) == "-")
        if not (is_title or _is_exam(worded, phrase, after)):
            continue
        is_joined = bool(found) and phrase.start - found[-1].end <= (parse.word(phrase.start - 1) == "-")
        if "guidance" in worded.roles(after):
            # In "MRI/ultrasound fusion" and "CT or ultrasound guided", both only guide.
            if found and (is_joined or parse.lower[found[-1].end : phrase.start] in _SHARING_GUIDANCE):
                found = found if found[-1].meaning.modality == BIOPSY else found[:-1]
            continue
        if is_joined:
            first = found.pop()
            meaning = phrase.meaning if phrase.meaning.modality == BIOPSY else first.meaning
            phrase = Phrase(first.start, phrase.end, meaning)
        found.append(phrase)
    return found


def _is_exam(worded: Worded, phrase: Named, after: int) -> bool:
    """As it is not in "biopsy clip", "call us" or "mild MR"."""
    parse, start = worded.parse, phrase.start
    if "noun" in worded.roles(after):
        return False
    if "adjective" in phrase.meaning.roles:
        near = worded.having(after, after + 3, "action", "clinical", "exam", "imaging", "means", "guidance")
        return bool(near)
    if "capitals" not in phrase.meaning.roles:
        return True
    if not parse.words.cased[start].isupper():
        return bool(parse.classes[start - 1] & PART) or "action" in worded.roles(start - 1)
    is_pronoun = parse.word(start - 1) in ("allowing", "call", "contact", "let", "to")
    return not (is_pronoun or parse.classes[start - 1] & SEVERITY)


def place_in(parse: Parse, anatomy: Anatomy, words: Sequence[int]) -> tuple[tuple[Part, ...], str | None]:
    """The parts and the side that some words name."""
    vocabulary = parse.vocabularies["findings"]
    terms = [phrase.meaning for i in words for phrase in parse.phrases(vocabulary, i, i + 1)]
    sure = [term.part for term in terms if term.part]
    chosen = [anatomy.choose(term.senses, sure) or _only(term.senses) for term in terms if term.senses]
    senses = [sense for sense in chosen if sense and "portion" not in sense.part.within]
    sides = {one.side for one in (*terms, *senses) if one.side}
    side = sides.pop() if len(sides) == 1 else "bilateral" if sides else None
    return tuple(dict.fromkeys(sense.part for sense in senses)), side


def _only(senses: Sequence[Sense]) -> Sense | None:
    """ "Sinuses" needs no other sign when an exam is of them."""
    return senses[0] if len(senses) == 1 else None


def exam_in(worded: Worded, anatomy: Anatomy, start: int, end: int) -> Exam:
    """The exam that a title names."""
    named = exams_named(worded, start, end, is_title=True)
    short = worded.having(start, end, "title")
    kinds = [one.meaning for one in named] or [one.meaning for one in short if one.meaning.modality][:1]
    modalities = {name for kind in kinds for name in (kind.modality, *kind.includes) if name}
    covering = [one for one in short if one.meaning.covers]
    taken = {i for one in covering for i in range(one.start, one.end)}
    parts, side = place_in(worded.parse, anatomy, [i for i in range(start, end) if i not in taken])
    parts = _places((*parts, *(part for one in covering for part in one.meaning.covers)))
    parts = parts or tuple(part for kind in kinds for part in kind.parts)
    # The ultrasound of "US thyroid biopsy" only guides the needle.
    return Exam(
        frozenset([BIOPSY] if BIOPSY in modalities else modalities), tuple(dict.fromkeys(parts)), side
    )


def _places(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """A tissue beside a place says no more than the place: "soft tissue neck" is not of all soft tissue."""
    placed = tuple(part for part in parts if part.region)
    return placed + tuple(part for part in parts if not part.region and (not placed or part.organ == "aorta"))


def exam_of_report(analysis: Analysis, parse: Parse, anatomy: Anatomy) -> Exam:
    """By the report's title, or else its technique, or else its opening: "Two views of the chest show"."""
    exam = Exam()
    for _, start, end, worded in sorted(_titles(analysis, parse), key=lambda title: title[:2]):
        named = exam_in(worded, anatomy, start, end)
        is_headed = analysis.section_at(parse.words.starts[end - 1]) in ("exam", "technique")
        if is_headed or named.modalities or exam.modalities:
            exam = exam.filled_from(named)
        if exam.modalities and exam.parts:
            break
    return exam


def _titles(analysis: Analysis, parse: Parse) -> Iterator[tuple[int, int, int, Worded]]:
    """The words that may name the exam, each with its rank."""
    is_header = True
    for sentence in parse.sentences[:_LONGEST_HEADER]:
        category = analysis.section_at(parse.words.starts[sentence.end - 1])
        if sentence.body == sentence.end and category not in (None, "other"):
            continue
        worded, start = Worded(parse, sentence), sentence.start
        end = min(sentence.end, start + _LONGEST_TITLE)
        if category in ("exam", "technique"):
            yield (0 if category == "exam" else 2), start, end, worded
        elif is_header and category in (None, "other", "findings"):
            # What follows a verb is what the exam shows, and a part in front of a finding is the finding's.
            end = min([end, *parse.having(VERB | FINDING, start, end)])
            is_named = worded.having(start, end, "exam", "capitals", "title")
            if is_named and not worded.having(start, sentence.end, "advice", "hint"):
                yield (3 if category == "findings" else 1), start, end, worded
            is_header = category != "findings" and not (
                sentence.classes & FINDING and sentence.classes & VERB
            )
