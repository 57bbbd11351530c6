import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.identifiers.finder import Choices, Finder
from spacy_clinnlp.words import Words

FINDER = Finder()


def cases(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def unmark(line):
    """The text, and the positions of the letters and digits to mask and to keep."""
    text, mask, keep = "", set(), set()
    for part in re.split(r"(\{.*?\}|\[\[.*?\]\])", line):
        marked = mask if part.startswith("{") else keep if part.startswith("[[") else set()
        part = re.sub(r"[{}]|\[\[|\]\]", "", part).replace("~", "\n")
        marked.update(len(text) + i for i, char in enumerate(part) if char.isalnum())
        text += part
    return text, mask, keep


def find(text, known=(), **choices):
    return FINDER.find([Analysis(text, known)], Choices(**choices))[0]


def masked(text):
    return {i for start, end, *_ in find(text) for i in range(start, end) if text[i].isalnum()}


def found(text, **options):
    return [(text[start:end], kind) for start, end, kind, *_ in find(text, **options)]


@pytest.mark.parametrize("line", cases("cases.txt"))
def test_identifiers_go_and_medicine_stays(line):
    text, mask, keep = unmark(line)
    assert mask <= masked(text), found(text)
    assert keep.isdisjoint(masked(text)), found(text)


@pytest.mark.parametrize("line", cases("exact_cases.txt"))
def test_no_identifier_is_left(line):
    text, mask, _ = unmark(line)
    assert mask <= masked(text), found(text)


def test_hardly_anything_else_is_masked():
    """These lines were made to mislead, and the tagger masks when in doubt."""
    lines = map(unmark, cases("exact_cases.txt"))
    assert len([found(text) for text, mask, _ in lines if masked(text) - mask]) <= 6


@pytest.mark.parametrize("text", ["CARTILAGE: intact", "DOSAGE: 95", "A 25 millimetre mass.", "UPDATE: none"])
def test_clinical_words_are_not_cut_up(text):
    assert found(text) == []


def test_a_text_gets_the_same_alone_and_in_a_batch_of_any_length():
    texts = [unmark(line)[0] for line in cases("exact_cases.txt")] * 2
    assert FINDER.find(list(map(Analysis, texts)), Choices()) == list(map(find, texts))


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_each_kind_is_told_apart_in_any_case(case):
    identifiers = [
        ("Marisol Quintero", "name"),
        ("93", "age"),
        ("418 Larkspur Lane", "place"),
        ("Riverbend Memorial Hospital", "facility"),
        ("March 14, 2021", "date"),
        ("00482913", "id"),
        ("(317) 555-0142", "phone"),
        ("mq@example.org", "email"),
        ("https://example.org/mq", "url"),
        ("192.0.2.7", "ip"),
    ]
    template = "{}, aged {}, of {} came to {} on {} with a Baker cyst. MRN {}, phone {}, {}, {} from {}."
    text = case(template.format(*(value for value, _ in identifiers)))
    assert found(text) == [(case(value), kind) for value, kind in identifiers]


@pytest.mark.parametrize(
    ("known", "text", "expected"),
    [
        ("DAY, SUNNY", "sunny day has a cough", ["sunny day"]),
        ("Ada Stone", "Stone declined. There is a ureteral stone.", ["Stone"]),
        ("Ann Foley", "Foley catheter placed. Told Foley to rest.", ["Foley"]),
        ("Núñez-Table", "Table declined, said NUNEZ.", ["Table", "NUNEZ"]),
        ("412", "Chart 00412 shows 412 ml and a 4.12 cm mass.", ["00412"]),
        ("7-31", "Filed under 7 31.", ["7 31"]),
    ],
)
def test_what_the_user_knows_is_masked_in_any_spelling(known, text, expected):
    assert [value for value, _ in found(text, known=[known])] == expected


def test_an_unwanted_kind_is_not_taken_for_another():
    assert found("Dr. Osei, 14 June 2021.", kinds=["name", "id"]) == [("Osei", "name")]


PIECES = [word for line in cases("exact_cases.txt") for word in Words(unmark(line)[0]).cased]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([" ", " ", "\n", "-"]) | st.text(max_size=2)))
def test_ranges_are_in_order_and_never_overlap(pieces):
    text = "".join(pieces)
    ranges = find(text, known=pieces[:1])
    assert all(0 <= start < end <= len(text) for start, end, *_ in ranges)
    assert all(first[1] <= second[0] for first, second in pairwise(ranges))
