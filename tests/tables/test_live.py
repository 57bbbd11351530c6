"""A sender that waits for each answer before it sends the next report."""

import io
import json
import sys
from types import SimpleNamespace

import pytest

from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import ReadOptions
from tests.tables.makers import diagnostic, message, ndjson, obr, obx, word

TEXTS = ["Large effusion.", "No mass,\nno edema.", "Clear."]


class Sender(io.RawIOBase):
    def __init__(self, pieces):
        self.unsent = [piece.encode() if isinstance(piece, str) else piece for piece in pieces]

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = self.unsent.pop(0) if self.unsent else b""
        buffer[: len(piece)] = piece
        return len(piece)


@pytest.fixture
def answers(monkeypatch):
    """Each report's text, with how many pieces had been taken when it came."""

    def answers(pieces, **options):
        sender = Sender(pieces)
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BufferedReader(sender)))
        reports = read_reports(["-"], ReadOptions(live=True, **options))
        return [(None if each.failed else each.text, len(pieces) - len(sender.unsent)) for each in reports]

    return answers


def framed(text):
    return "\x0b" + message(obr(), obx(text.replace("\n", "~"))) + "\x1c\r"


@pytest.mark.parametrize(
    ("start", "written"),
    [
        ([], lambda text: ndjson({"id": 1, "report": text})),
        ([], lambda text: ndjson(diagnostic(conclusion=text))),
        ([], framed),
        (["id,report\r\n"], lambda text: f'1,"{text}"\r\n'),
    ],
    ids=["JSON Lines", "FHIR", "HL7", "CSV"],
)
def test_each_report_is_given_before_the_next_is_sent(answers, start, written):
    pieces = [*start, *map(written, TEXTS), "\n"]
    assert answers(pieces) == [(text, sent) for sent, text in enumerate(TEXTS, start=len(start) + 1)]
    whole = "".join(pieces)
    assert [text for text, _ in answers([whole[at : at + 7] for at in range(0, len(whole), 7)])] == TEXTS


def test_a_whole_file_on_one_line(answers):
    assert answers([ndjson({"reports": [{"text": text} for text in TEXTS]})]) == [(text, 1) for text in TEXTS]


def test_every_json_line_is_answered(answers):
    lines = [{"text": "Mass."}, {"id": 7}, {"impression": "Edema.", "id": 8}, "Clear."]
    pieces = [*map(ndjson, lines), "{broken\n", ndjson(lines[0])]
    texts = ["Mass.", None, "IMPRESSION: Edema.", "Clear.", None, "Mass."]
    assert answers(pieces, required=["id"]) == list(zip(texts, range(1, 7), strict=True))


@pytest.mark.parametrize(
    "content",
    ["No mass.\nEdema.", word("No mass.", "Edema."), json.dumps({"text": "No mass.\nEdema."}, indent=1)],
    ids=range(3),
)
def test_one_file_is_read_to_its_end(answers, content):
    pieces = [content[at : at + 5] for at in range(0, len(content), 5)]
    assert answers(pieces) == [("No mass.\nEdema.", len(pieces))]
