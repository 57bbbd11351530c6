"""Which labels open a section, which are subheadings, and which are neither."""

from dataclasses import dataclass

from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.text.headings.labels import Label
from spacy_clinnlp.text.headings.names import JOINERS, OTHER, STATEMENT, HeadingNames, Named
from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.words import Words

_SMALL_WORDS = JOINERS | {"of", "the", "for", "on", "at", "in", "to", "with", "(", ")", "'s"}
_ANSWERS = frozenset(["no", "yes", "none", "absent", "present", "negative", "positive", "normal"])
_UNKNOWN = SectionRule.model_construct(has_subheadings=True)


@dataclass(slots=True)
class Heading:
    """`start` and `end` are its words. Its section runs from `opening`, and the text under it from `body`."""

    opening: int
    start: int
    end: int
    body: int
    category: str
    is_subheading: bool = False
    max_scope: int | None = None


def nest(names: HeadingNames, words: Words, labels: list[tuple[Label, Named | None]]) -> list[Heading]:
    """The labels that are headings.

    >>> from spacy_clinnlp.rules.loader import shipped_rules
    >>> from spacy_clinnlp.text.headings.labels import find_labels
    >>> names = HeadingNames(shipped_rules("sections", SectionRule))
    >>> words = Words("Findings\\nLungs: clear.\\nIMPRESION: Normal.")
    >>> labels = find_labels(names, words, [0, 1, 5])
    >>> [(heading.category, heading.is_subheading) for heading in nest(names, words, labels)]
    [('findings', False), ('findings', True), ('impression', False)]
    """
    headings: list[Heading] = []
    section: Heading | None = None
    section_rule = _UNKNOWN
    in_note = False
    for label, named in labels:
        if headings and label.opening < headings[-1].body:
            continue
        if named and not _is_heading(names, words, label, named[1], in_note=in_note):
            if label.has_colon and words.lower[label.body - 1] != ":":
                continue
            named = None
        if named:
            category, rule = named
            category = rule.label_in_note if in_note and rule.label_in_note else category
            is_subheading = section is not None and (
                section.category in rule.parents
                or (section.category == category and words.lower[label.opening] in BULLETS)
            )
            if rule.parent_required and not is_subheading:
                continue
            in_note |= rule.marks_note
        else:
            level = _unknown_level(names, words, label, section, section_rule.has_subheadings)
            if (
                level == "section"
                and headings
                and headings[-1].is_subheading
                and _is_like(words, label, headings[-1])
            ):
                level = "subheading"
            if level is None:
                continue
            is_subheading = level == "subheading"
            category, rule = section.category if section and is_subheading else OTHER, _UNKNOWN
        headings.append(
            Heading(
                label.opening, label.start, label.end, label.body, category, is_subheading, rule.max_scope
            )
        )
        if not is_subheading:
            section = headings[-1]
            section_rule = _UNKNOWN if category == rule.label_in_note else rule
    return headings


def _is_heading(names: HeadingNames, words: Words, label: Label, rule: SectionRule, *, in_note: bool) -> bool:
    """Whether a rule's words are a heading here, and not a list's letter or "Normal findings"."""
    if rule.only_in_note or len(words.lower[label.start]) == label.end - label.start == 1:
        return (in_note or not rule.only_in_note) and words.lower[label.body - 1] == ":"
    if label.has_colon:
        return True
    lower = words.lower[label.start : label.end]
    if len(lower) == 1 or " ".join(lower) in names.known or names.misspelt(" ".join(lower)):
        return True
    return _is_upper(words, label) and lower[0] not in ("normal", "abnormal", "stable", "negative")


def _unknown_level(
    names: HeadingNames, words: Words, label: Label, section: Heading | None, nests: bool
) -> str | None:
    """Whether a label that no rule names opens a "section", is a "subheading", or is neither."""
    lower, cased = words.lower[label.start : label.end], words.cased[label.start : label.end]
    if not STATEMENT.isdisjoint(lower) or "xxxx" in lower:
        return None
    kinds = {kind for _, _, kind in names.minor.scan(lower)}
    is_upper = _is_upper(words, label)
    is_first_line = section is not None and label.opening == section.body
    if not label.has_colon:
        is_title = all(word[0].isupper() or word in _SMALL_WORDS for word in cased)
        has_text = (
            label.body < len(words.lower) and not "".join(words.cased[label.body : label.body + 8]).isupper()
        )
        is_set_off = label.opening == 0 or words.gap(label.opening).count("\n") > 1
        is_set_off |= is_upper and (words.lower[label.opening - 1] == "." or len(lower) > 1)
        if not (is_title and has_text and is_set_off and len(lower) <= 6 and label.start == label.opening):
            return None
        if not is_upper and (section is None or words.cased[section.start].isupper() or len(lower) > 4):
            return None
        if is_first_line and "subheading" not in kinds:
            return None
    elif not (is_upper or words.begins_line(label.opening) or kinds) or len(lower) > 7:
        return None
    if kinds == {"field"} and not label.is_whole_line and (section is None or nests):
        return None
    is_form_line = not label.is_whole_line and _is_answer(words.lower[label.body])
    if section is None or not nests:
        return None if is_form_line and section is None else "section"
    is_listed = label.start > label.opening and words.lower[label.opening][0] not in "*=#"
    if ("subheading" in kinds and section.category != OTHER) or is_listed or any(map(_has_digit, lower)):
        return "subheading"
    if is_upper:
        is_acronym = not label.is_whole_line and len("".join(lower)) <= 3
        return "subheading" if (is_form_line or is_acronym) and section.category != OTHER else "section"
    same_style = not words.cased[section.start].isupper()
    return "section" if same_style and (label.is_whole_line or section.category == OTHER) else "subheading"


def _is_like(words: Words, label: Label, subheading: Heading) -> bool:
    """Whether a label is the next line in a list of subheadings."""
    is_same_case = words.cased[label.start].isupper() == words.cased[subheading.start].isupper()
    is_inline = not label.is_whole_line and not words.begins_line(subheading.body)
    return is_same_case and is_inline and words.gap(label.opening).count("\n") < 2


def _is_answer(word: str) -> bool:
    return word in _ANSWERS or word[0].isdigit()


def _has_digit(word: str) -> bool:
    return word[-1].isdigit()


def _is_upper(words: Words, label: Label) -> bool:
    return "".join(words.cased[label.start : label.end]).isupper()
