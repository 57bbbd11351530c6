"""Gives the words of headings, identifiers and findings their weight, before the sentences are judged."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from spacy_clinnlp.analysis import USER, Analysis, Mention
from spacy_clinnlp.text.findings.groups import is_adjective
from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CHANGE,
    CUE,
    DEFINITE,
    DENIED,
    FILLER,
    FINDING,
    LIST_MARK,
    PART,
    PAST,
    PREPOSITION,
    SEVERITY,
    STOP,
    SUPPOSED,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.headings.names import OTHER
from spacy_clinnlp.text.verdict.denials import is_of_another_study
from spacy_clinnlp.text.verdict.granted import is_definite
from spacy_clinnlp.text.verdict.remarks import silent_words
from spacy_clinnlp.text.verdict.sheet import AFFIRMED, GRANTED, NAME, RULED_OUT, RUN_ON, STRANGE, Sheet
from spacy_clinnlp.text.verdict.standing import DOUBTED, IGNORED, Standing
from spacy_clinnlp.text.verdict.variants import mark_harmless
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    EARLIER,
    ELSEWHEN,
    EXAM,
    FAVOURABLE,
    FIRM,
    GENERAL,
    LINKING,
    NORMAL,
    NOVEL,
    PLACING,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    QUOTATION,
    SHOWS,
    SOUND,
    SUBSTANCE,
    TWO_SIDED,
    VITAL,
)

_REACH_OF_NOVELTY, _REACH_OF_PRAISE = 8, 14
_LONGEST_TITLE = 10
_DENIED_FINDING = RULED_OUT | DENIED
_QUALIFIES_DENIAL = NOVEL | ELSEWHEN
_INNOCENT = APPROVAL | PROCEDURE | QUANTITY | VITAL | BODY
_PRAISE = NORMAL | FAVOURABLE
_GRADED = SEVERITY | CHANGE | ALARM
_NOT_IN_TITLE = VERB | SHOWS | APPROVAL | FINDING | VITAL | SEVERITY


def mark_paperwork(analysis: Analysis, sheet: Sheet) -> None:
    """The title, the headings and the identifiers say nothing of the patient."""
    words = sheet.parse.words
    if sheet.parse.sentences:
        _mark_title(sheet)
    for section in analysis.sections or ():
        # An unknown heading may be a statement.
        if section.category != OTHER:
            weight = CLERICAL if section.category == "signature" else PLAIN
            sheet.count_as(weight, *words.covering(section.start, section.body))
    for identifier in analysis.identifiers or ():
        start, end = words.covering(identifier.start, identifier.end)
        # One inside markup has no words, and "N.A.D." only looks like initials.
        if start >= end or (sheet.classes[start] & NORMAL and sheet.classes[start] & FIRM):
            continue
        if identifier.kind in ("date", "age"):
            if (
                identifier.kind == "date"
                and end - start == 3
                and sheet.weight_of(start - 2, start) & QUANTITY
            ):
                # "Biophysical profile 8/8" looks like a date.
                continue
            sheet.count_as(PLAIN, start, end)
        elif end - start > 1:
            sheet.count_as(CLERICAL, start, end)
        elif end > start:
            # One word alone keeps its weight: a rare diagnosis that was taken for a name is not normal.
            sheet.weights[start] |= NAME


def _mark_title(sheet: Sheet) -> None:
    """The name of the exam may be in any words: "Retrograde urethrogram:", "FDG PET/CT"."""
    parse, first = sheet.parse, sheet.parse.sentences[0]
    if not first.classes & (EXAM | PART):
        return
    end = first.body
    if end == first.start and sheet.lower[first.end - 1] != "." and len(parse.sentences) > 1:
        end = first.end
    classes = parse.classes_in(first.start, end)
    is_title = classes & EXAM or (
        classes & PART and end == first.end and not classes & (ALARM | PLACING | PREPOSITION)
    )
    if is_title and end - first.start <= _LONGEST_TITLE and not classes & _NOT_IN_TITLE:
        sheet.count_as(PROCEDURE | EXAM, first.start, end)


def mark_findings(analysis: Analysis, sheet: Sheet, standings: Sequence[Standing]) -> list[Mention]:
    """Set each finding's `is_ignored`, and weigh its words. Returns those that are denied only as new."""
    parse, weights, open_questions, previous_end = sheet.parse, sheet.weights, [], 0
    starts, ends, first_words = parse.words.starts, parse.words.ends, analysis.first_words or [0]
    silent = silent_words(analysis, parse)
    quoted: list[Mention] = []
    for finding in analysis.findings or ():
        start, end = bisect_right(ends, finding.start), bisect_left(starts, finding.end)
        if start >= end:
            continue
        position = bisect_right(first_words, start) - 1
        sentence = parse.sentences[position]
        finding.is_ignored = standings[position] in (IGNORED, DOUBTED) or bool(
            silent and _touches(silent, start, end)
        )
        status = finding.status
        if status == "absent":
            weights[start:end] = [_DENIED_FINDING] * (end - start)
            if start == previous_end and len(sentence.items) == 1 and _names_another(sheet, start, end):
                weights[start] |= RUN_ON
            if sentence.classes & DEFINITE and _is_granted(sheet, sentence, finding, start, end):
                weights[start] |= GRANTED
            if sentence.classes & _QUALIFIES_DENIAL and finding.cues:
                if _is_only_new(parse, max(previous_end, sentence.start), end):
                    finding.is_ignored = True
                    open_questions.append(finding)
                else:
                    cue_end = bisect_left(starts, finding.cues[-1].end)
                    finding.is_ignored = is_of_another_study(sheet, sentence, max(end, cue_end))
        elif status and finding.origin != USER and _is_innocent(sheet, sentence, start, end):
            finding.is_ignored = True
            weights[start:end] = [own & ~STRANGE for own in weights[start:end]]
        elif status and finding.is_harmless:
            mark_harmless(sheet, sentence, finding, start, end)
        elif status:
            weights[start:end] = [AFFIRMED] * (end - start)
            if finding.is_historical and sentence.classes & QUOTATION:
                quoted.append(finding)
        elif finding.is_family and sentence.classes & CLERICAL and not finding.is_ignored:
            # In "her daughter was told of the mass", the mass is the patient's.
            sheet.count_as(STRANGE | SUBSTANCE, start, end)
        previous_end = end
    if quoted:
        _ignore_disproved(analysis.findings or (), quoted)
    for start, end in silent:
        sheet.count_as(SUPPOSED, start, end)
    return open_questions


def _is_granted(sheet: Sheet, sentence: Sentence, finding: Mention, start: int, end: int) -> bool:
    """ "Free of the mass" denies no mass. "The mass has gone" and "no sign of the earlier mass" do."""
    if sheet.lower[end : end + 2] == ["outside", "the"]:
        # "No hemorrhage outside the pons"
        return not sentence.classes & (VITAL | SUBSTANCE | TWO_SIDED | PROCEDURE)
    if not is_definite(sheet.parse, start) or sentence.classes & (EARLIER | PAST) or finding.is_harmless:
        return False
    if sheet.parse.classes_in(start, end) & (PART | TWO_SIDED | VITAL) or is_adjective(sheet.parse, end):
        return False
    if not finding.cues or finding.cues[-1].end > finding.start:
        return False
    return not sheet.has_role("riddance", *sheet.parse.words.covering(finding.cues[-1].start, finding.start))


def _names_another(sheet: Sheet, start: int, end: int) -> bool:
    """False of the "disease" of "stone disease" and the "fluid" of "abscess fluid"."""
    return not sheet.classes[end - 1] & (GENERAL | ALARM | TWO_SIDED | FILLER) and bool(
        sheet.classes[start - 1] & FINDING and not is_adjective(sheet.parse, start)
    )


def _ignore_disproved(findings: Sequence[Mention], quoted: list[Mention]) -> None:
    """What "the outside report stated" does not count if this report plainly denies it."""
    denied = {(one.label, one.side) for one in findings if one.status == "absent" and not one.is_qualified}
    for finding in quoted:
        finding.is_ignored = not denied.isdisjoint([(finding.label, finding.side), (finding.label, None)])


def _touches(ranges: Sequence[tuple[int, int]], start: int, end: int) -> bool:
    last = bisect_left(ranges, (end,)) - 1
    return last >= 0 and start < ranges[last][1]


def _is_innocent(sheet: Sheet, sentence: Sentence, start: int, end: int) -> bool:
    """Whether the words of an affirmed finding name none here."""
    if sheet.classes[end - 1] & TWO_SIDED and _is_praised(sheet, sentence, start, end):
        return True
    return _is_inside_innocent_phrase(sheet.parse, start, end)


def _is_praised(sheet: Sheet, sentence: Sentence, start: int, end: int) -> bool:
    """As in "distension is adequate", "normal lumbar curvature" and "normal in height and density"."""
    weights, lower = sheet.weights, sheet.lower
    if sheet.weight_of(max(sentence.start, start - 2), end) & _GRADED:
        return False
    if end + 1 < sentence.end and weights[end] & VERB and weights[end + 1] & (_PRAISE | SOUND):
        return True
    if end + 1 == sentence.body:
        # It is a form's label: "Density: the breasts are almost entirely fatty".
        return bool(sheet.weight_of(end, min(end + _REACH_OF_PRAISE, sentence.end)) & APPROVAL)
    # A list shares its "normal" with a bare word, but "normal heart and pleural thickening" may not.
    is_last = end == sentence.end or weights[end] & LIST_MARK or lower[end] == "."
    is_listed = end - start == 1 and is_last and start > 1 and weights[start - 2] & (PROPERTY | UNKNOWN)
    for i in range(start - 1, max(sentence.start, start - _REACH_OF_PRAISE) - 1, -1):
        if weights[i] & NORMAL:
            return True
        if weights[i] & (_GRADED | VERB | LINKING | CUE | STOP) or lower[i] in ("a", "an"):
            break
        if weights[i] & (LIST_MARK | PREPOSITION) and not (is_listed or _joins_adjectives(sheet, i)):
            break
    return False


def _joins_adjectives(sheet: Sheet, i: int) -> bool:
    """As "and" does in "normal dorsal and lumbar curvature"."""
    endings = tuple(sheet.parse.vocabularies["verdict"].words_by_role["adjective_ending"])
    return (
        sheet.lower[i] == "and"
        and bool(sheet.weights[i - 2] & NORMAL)
        and sheet.lower[i - 1].endswith(endings)
    )


def _is_inside_innocent_phrase(parse: Parse, start: int, end: int) -> bool:
    """The longer phrase wins: "drain normally" names no drain, and "graded compression" no compression."""
    if not parse.classes[start] & parse.classes[end - 1] & _INNOCENT:
        return False
    first = start
    while first and not parse.classes[first] & BEGINS["verdict"]:
        first -= 1
    phrase = parse.longer["verdict"].get(first)
    return phrase is not None and phrase.end >= end and phrase.end - phrase.start > end - start


def _is_only_new(parse: Parse, floor: int, end: int) -> bool:
    """Whether a word such as "new" or "other" stands between a finding and the cue that denies it."""
    for i in range(end - 1, max(floor, end - _REACH_OF_NOVELTY) - 1, -1):
        if parse.classes[i] & NOVEL:
            # "No fracture or other abnormality" leaves nothing open.
            return bool(parse.classes[i] & DENIED) and parse.lower[i - 1 : i + 1] != ["or", "other"]
        if parse.classes[i] & CUE:
            break
    return False
