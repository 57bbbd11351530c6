import pytest

from spacy_clinnlp.text.scanner import Scanner, longest_first
from spacy_clinnlp.words import Words

SCANNER = Scanner([("a", 1), ("a b c", 2), ("b", 3), ("x-ray(s|)", 4)])


@pytest.mark.parametrize(
    ("text", "breaks", "expected"),
    [
        ("A b\n c", (), [(0, 3, 2)]),
        ("a b d", (), [(0, 1, 1), (1, 2, 3)]),
        ("a b c", {2}, [(0, 1, 1), (1, 2, 3)]),
        ("x-rays x ray ab", (), [(0, 3, 4), (3, 5, 4)]),
    ],
)
def test_scan(text, breaks, expected):
    assert SCANNER.scan(Words(text).lower, breaks) == expected


def test_longest_first():
    assert longest_first([(1, 2, "b"), (0, 2, "a"), (2, 3, "c"), (2, 3, "d")]) == [(0, 2, "a"), (2, 3, "c")]
