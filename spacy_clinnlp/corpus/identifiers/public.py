"""Others' openly licensed text, as passages. Each keeps a part back for the benchmark."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.corpus.identifiers.marked import Passage, Piece, from_spans
from spacy_clinnlp.corpus.lexicon_sources import towns, transcriptions
from spacy_clinnlp.text.identifiers.dates import MONTH_NAME
from spacy_clinnlp.text.identifiers.lexicon import (
    CITY,
    CLINICAL_USE,
    COMMON,
    GIVEN,
    MEDICAL,
    POPULAR,
    SURNAME,
    TOWN,
)
from spacy_clinnlp.text.identifiers.marks import EPONYM_HEAD, STOP, Marker

UNKNOWN = "unknown"  # the source does not say whether this is an identifier
POSTS_HELD_OUT_EVERY, QUERIES_HELD_OUT_EVERY = 5, 3

_POST_KINDS = {"O": "", "person": "name", "location": "place"}
_QUERY_KINDS = {"NAME": "name", "GEOGRAPHIC_LOCATION": "facility", "DATE": "date", "PHONE_NUMBER": "phone"}
_NOT_A_WORD = re.compile(r"[@#&]\w|https?:|.*\d")
_SPACE_BEFORE = re.compile(r"(?![.,!?:;)]|'\w|n't)")
_LINE_END = re.compile(r"(?<=[.:]) ?,\s*|,(?=[A-Z]{3})")
_CAPITALISED = re.compile(r"\b[A-Z][A-Za-z]+(?=(?:'s)? ?(\w*))")
_MAYBE_IDENTIFIER = re.compile(
    rf"""\b(?: (?:Drs?|DR|Mrs?|Ms|Miss)\.?\s+ [A-Z][\w.]* (?:\s[A-Z]\w+)?
      | (?:[A-Z][\w'.]*\s){{1,4}} (?:Hospital|Clinic|Center|University|Institute|Home|School|County|Company)
      | (?:University|Hospital)\sof\s\w+ | (?i: abc\w* | xyz\w* | x{{2,}} | mm/dd/y+ )
      | (?:\d\d?\w*\s(?:of\s)?)? (?=[A-Z]) (?i:{MONTH_NAME})\b [\s.,\d]* (?:st|nd|rd|th)?
      | \d\d?[/-]\d\d?[/-]\d+ | (?: (?<=on\s) | (?<=in\s) | (?<=from\s) | (?<=of\s) | (?=0) ) \d\d?/\d+
      | \d\d?/(?:\d{{4}}|[6-9]\d) | (?<=the\s) \d\d?(?:st|nd|rd|th)(?=[.,])
      | 9\d(?=.year) | [\d-]{{7,}} )\b""",
    re.VERBOSE,
)


def posts(conll: str) -> Iterator[Passage]:
    """WNUT 2017's posts, from its file of one word and one tag to a line."""
    for has_words, lines in groupby(conll.splitlines(), lambda line: bool(line.strip())):
        passage: Passage = []
        for word, tag in map(str.split, lines) if has_words else ():
            kind = UNKNOWN if _NOT_A_WORD.match(word) else _POST_KINDS.get(tag.split("-", 1)[-1], UNKNOWN)
            space = " " if passage and _SPACE_BEFORE.match(word) else ""
            if passage and passage[-1].kind == kind and not tag.startswith("B"):
                passage[-1] = Piece(passage[-1].text + space + word, kind)
            else:
                passage += Piece(space), Piece(word, kind)
        if passage:
            yield passage


def queries(content: str) -> Iterator[Passage]:
    """The even half of ASQ-PHI's queries. The odd half is left to others to test with."""
    for block in content.split("===QUERY===")[1::2]:
        text, tags = (part.strip() for part in block.split("===PHI_TAGS==="))
        spans = [
            (*match.span(), _QUERY_KINDS.get(tag["identifier_type"], "id"))
            for tag in map(json.loads, filter(str.strip, tags.splitlines()))
            for match in re.finditer(re.escape(tag["value"]), text)
        ]
        yield from_spans(text, spans)


def transcription(text: str, marker: Marker) -> Passage:
    """One of MTSamples. Its editors left some dates, names and places in, so what could be one is unknown."""
    # Commas stand for its line ends, as in many exports. Some are left so, for the tagger to meet.
    text = _LINE_END.sub("\n", text) if len(text) % 3 else text
    spans = [(*match.span(), UNKNOWN) for match in _MAYBE_IDENTIFIER.finditer(text)]
    for match in _CAPITALISED.finditer(text):
        marks = marker.of[match[0]]
        is_named = marks & (GIVEN | POPULAR | CITY) or (marks & (SURNAME | TOWN) and not marks & COMMON)
        is_eponym = marks & (MEDICAL | STOP) or (match[1] and marker.of[match[1]] & EPONYM_HEAD)
        if is_named and not is_eponym and CLINICAL_USE.of(marks) < 5:
            spans.append((*match.span(), UNKNOWN))
    return from_spans(text, spans)


class PublicText(NamedTuple):
    posts: list[Passage]
    queries: list[Passage]
    transcriptions: list[Passage]
    towns: list[str]


def training_text(assets: Path, marker: Marker) -> PublicText:
    all_posts = posts((assets / "wnut17" / "wnut17train.conll").read_text(encoding="utf-8"))
    all_queries = queries((assets / "asq_phi" / "queries.txt").read_text(encoding="utf-8"))
    return PublicText(
        [post for number, post in enumerate(all_posts, 1) if number % POSTS_HELD_OUT_EVERY],
        [query for number, query in enumerate(all_queries, 1) if number % QUERIES_HELD_OUT_EVERY],
        [transcription(text, marker) for text in transcriptions(assets)],
        [name for name, is_english, people in towns() if name and people >= (0 if is_english else 60_000)],
    )
