"""Reading corrections, and finding their reports."""

from pathlib import Path

import pytest

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.corrections.fingerprints import (
    Recognizer,
    audit_fingerprint,
    digest_in,
    digest_of_redacted,
    fingerprint,
)
from spacy_clinnlp.corrections.matching import locate
from spacy_clinnlp.corrections.reading import read_reviews
from spacy_clinnlp.corrections.reviews import Draw, Review, settle
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import Report

TEXT, NAME = "Dr. Quill saw a 6 mm nodule.", (4, 9)


def reports(*texts):
    return [
        Report(text, "file", row, {}, "" if text else "empty report") for row, text in enumerate(texts, 1)
    ]


def test_a_fingerprint_cannot_confirm_a_masked_word_but_tells_any_other_apart():
    mark = fingerprint(TEXT, [NAME])
    recognize = Recognizer([(mark, ())])
    assert fingerprint(TEXT.replace("Quill", "Lindqvist"), [(4, 13)]) == mark
    assert recognize(TEXT.replace("Quill", "Wu").replace(" a ", "\r\n a ")) == {mark}
    assert recognize(TEXT.replace("6", "9")) == set()
    assert {digest_of_redacted(TEXT.replace("Quill", mask)) for mask in ("XXXX", "[NAME]")} == {
        digest_in(mark)
    }


def test_an_audits_fingerprint_holds_only_where_its_offsets_do():
    mark = audit_fingerprint(TEXT, [NAME])
    recognize = Recognizer([(mark, [NAME])])
    assert recognize(TEXT) == recognize(TEXT.replace("Quill", "Okoro")) == {mark}
    assert recognize(TEXT.replace("Quill saw a", "Wu saw a   ")) == set()


def test_each_review_gets_one_of_several_copies_and_keeps_its_row_if_it_can():
    reviews = [Review(row, fingerprint=fingerprint(TEXT, [])) for row in (1, 3)]
    by_row = locate(reviews, reports("Other.", TEXT, TEXT, TEXT)).by_row
    assert {row: own[0].row for row, own in by_row.items()} == {2: 1, 3: 3}
    with pytest.raises(InputError, match="row 3 matches no report"):
        locate(reviews, reports(TEXT))


def test_an_audit_masks_every_report_that_it_may_have_been_made_on():
    audit = Review(9, fingerprint=audit_fingerprint(TEXT, [NAME]), identifiers=[Identifier(*NAME, "name")])
    located = locate([audit], reports(TEXT.replace("Quill", "Okoro"), TEXT))
    assert (list(located.by_row), list(located.settled())) == ([1], [1, 2])


@pytest.mark.parametrize(
    ("review", "message"),
    [
        (Review(3), "row 3 matches no report. There are 2"),
        (Review(2), "row 2 cannot be corrected: empty"),
        (Review(1, fingerprint=fingerprint("Other.", [])), "No report has its fingerprint"),
        (Review(1, identifiers=[Identifier(4, 90, "name")]), "ends past its text"),
    ],
)
def test_a_review_without_a_report_is_an_error(review, message):
    with pytest.raises(InputError, match=message):
        locate([review], reports(TEXT, ""))


def test_a_typed_file_is_read_as_it_was_meant(desk):
    typed = "My checks\n\nRow;Label;Value\n1,200;Pleural Effusion; Yes\n;;\n2.0;abnormal;Normal\n2;edema;\n"
    Path("typed.csv").write_text(typed, encoding="utf-16")
    assert [(one.row, one.cells) for one in read_reviews([Path("typed.csv")])] == [
        (1200, {"pleural_effusion": "present"}),
        (2, {"abnormal": "0", "edema": ""}),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no corrections"),
        ([("0", "edema", "present")], "record 1: its row is not"),
        ([("1,5", "edema", "present")], "its row is not"),
        ([(1, "", "present")], "label is blank"),
        ([(1, "edema", "Okoro")], "is not present, uncertain"),
        ([(1, "abnormal", "uncertain")], "1, 0 or a blank"),
        ([(1, "edema", "present"), (1, "Edema", "absent")], "record 2: an earlier record"),
        ([(1, "identifier", "name")], "its start is not"),
        ([(1, "edema", "", "w12-zz")], "fingerprint is damaged"),
    ],
)
def test_a_bad_file_names_its_fault_and_quotes_no_cell(desk, rows, message):
    rows = [(*row, "")[:4] for row in rows]
    with pytest.raises(InputError, match=message) as error:
        read_reviews([Path(desk.corrections(*rows, extra=["fingerprint"]))])
    assert "Okoro" not in str(error.value)


def test_the_majority_settles_a_label_and_a_tie_is_disputed():
    one, other = (
        Review(1, cells={"edema": "present", "mass": "present"}),
        Review(1, cells={"edema": "present"}),
    )
    none = Review(1, has_all_labels=True, offered=frozenset(["edema", "mass"]))
    review, disputed = settle([one, other, none])
    assert (review.cells, disputed, review.value_of("schwannoma")) == ({"edema": "present"}, ["mass"], None)


def test_a_blind_files_stratum_is_veiled_and_read_back():
    draw = Draw("within strata of edema and verdict", 90, "edema", 9, 1.0)
    assert "edema" not in draw.veiled().stratum
    assert draw.veiled().unveiled() == draw
