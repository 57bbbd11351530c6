import pytest
import spacy

from spacy_clinnlp.corpus.label_values import LabelOptions, read_labels
from spacy_clinnlp.corpus.store import REPEATS_TRAINING, read_docs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.storing.store import analysis_of


@pytest.fixture
def convert(clinnlp, tmp_path):
    """Returns what was printed and the Docs of each part."""

    def run(*arguments):
        printed = clinnlp("convert", *arguments, "-o", tmp_path / "corpus")
        vocab = spacy.blank("en").vocab
        return printed, {path.stem: read_docs(path, vocab) for path in tmp_path.glob("corpus/*.spacy")}

    return run


@pytest.fixture
def rows(reports):
    return [[str(row), text, "no" if kind == "normal" else "yes"] for row, (text, kind) in enumerate(reports)]


def cats_of(cells, **options):
    return read_labels([[cell] for cell in cells], LabelOptions(columns=["Abnormal"], **options))


def test_spellings_of_a_label_are_one_label():
    yes, no = (
        ["Yes", "yes ", "YES", "y", "TRUE", "1", "1.0", "1.000e+00", "\u00a0yes\u200b"],
        ["No", "0", "0,0", "false"],
    )
    expected = [{"abnormal": 1}] * len(yes) + [{"abnormal": 0}] * len(no) + [{}] * 3
    assert cats_of([*yes, *no, "", " ", "N/A"]) == expected


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        (["Normal", "abnormal"], {}, {"abnormal": 0}),
        (["CT", "ct ", "MRI", "mri"], {}, {"ct": 1, "mri": 0}),
        (["Y", "yes", "no", "N", "maybe", "maybe"], {}, {"maybe": 0, "no": 0, "yes": 1}),
        (["1", "0", "2"] * 2, {}, {"0": 0, "1": 1, "2": 0}),
        (["Malignant", "benign"], {"positive": ["malignant"]}, {"malignant": 1}),
        (["uncertain", "present", "absent"], {"positive": ["present", "uncertain"]}, {"abnormal": 1}),
        (["", "x"], {"positive": ["x"], "blank_is_negative": True}, {"abnormal": 0}),
        (["2", "1"], {"positive": ["2"]}, {"abnormal": 1}),
        (["Mass; edema", "mass", "", "none"], {"separator": ";"}, {"edema": 1, "mass": 1}),
        (["none", "mass"], {"separator": ";"}, {"mass": 0}),
        (["", "mass"], {"separator": ";"}, {}),
    ],
)
def test_kinds_of_label_column(cells, options, first):
    assert cats_of(cells, **options)[0] == first


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"Patient {number}" for number in range(10)], "does not look like labels"),
        ([f"Patient {number % 30}" for number in range(90)], "does not look like labels"),
        (["a;b", "a", "a", "a"], "--label-separator"),
        (["yes", "no"] * 10 + ["#DIV/0!"], "neither yes nor no in record 21"),
        (["", ""], "blank in every row"),
    ],
)
def test_a_column_that_is_not_labels_is_refused_without_quoting_it(cells, message):
    with pytest.raises(InputError, match=message) as raised:
        cats_of(cells)
    assert "atient" not in str(raised.value)


def test_the_split_is_stratified_seeded_and_printed(convert, table, rows):
    path = table([["id", "report", "abnormal"], *rows, ["900", "Not yet labelled.", ""], ["901", "", "no"]])
    printed, parts = convert(path, "--label-column", "abnormal")
    sizes = {part: (len(docs), sum(doc.cats["abnormal"] for doc in docs)) for part, docs in parts.items()}
    assert sizes == {"train": (84, 42), "dev": (12, 6), "test": (24, 12)}
    assert "42 (50%)" in printed and "(unlabelled): 1" in printed and "(empty report): 1" in printed
    assert "too few positives" in printed
    tests = [
        [doc.text for doc in convert(path, "--label-column", "abnormal", "--seed", seed)[1]["test"]]
        for seed in (0, 1)
    ]
    assert [doc.text for doc in parts["test"]] == tests[0] != tests[1]


def test_a_score_on_the_training_part_says_so(convert, clinnlp, table, rows, cxr_path, tmp_path):
    convert(table([["id", "report", "abnormal"], *rows]), "--label-column", "abnormal")
    for part in "train", "dev":
        printed = clinnlp("evaluate", cxr_path, tmp_path / f"corpus/{part}.spacy", "-o", tmp_path / "s.json")
        assert "Wrote" in printed and ("from a training part" in printed) == (part == "train")


def test_duplicates_and_patients_stay_on_one_side(convert, table, rows):
    copies = [[f"q{key}", text.upper().replace(" ", "  "), label] for key, text, label in rows[:40]]
    patients = [[f"p{int(key) // 3}", text, label] for key, text, label in rows]
    printed, parts = convert(
        table([["mrn", "report", "y"], *patients, *copies]), "--label-column", "y", "--patient-column", "mrn"
    )
    assert parts, printed
    part_of = {doc.text: part for part, docs in parts.items() for doc in docs}
    assert all(part_of[copy[1]] == part_of[row[1]] for copy, row in zip(copies, rows, strict=False))
    assert len({(patient, part_of[text]) for patient, text, _ in patients}) == 40


def test_labels_join_from_a_second_file(convert, table, rows):
    texts = table([["ID", "report"], *(row[:2] for row in rows)])
    labels = table(
        [["id", "abnormal"], *([f"{key}.0", label] for key, _, label in rows[:19:-1]), ["Ticks", "50"]],
        "labels.csv",
    )
    printed, parts = convert(texts, "--labels", labels, "--id-column", "id", "--label-column", "abnormal")
    found = {doc.text: doc.cats["abnormal"] for docs in parts.values() for doc in docs}
    assert found == {text: label == "yes" for _, text, label in rows[20:]}
    assert "matches no report: 1" in printed


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([["1", "yes"], ["1", "no"]], "record 2: its id came earlier with another label"),
        ([["a", "yes"], ["b", "no"]], "none of its ids"),
        ([["1", "yes"], ["002", "no"]], "leading zeros"),
    ],
)
def test_a_bad_join_is_named(convert, table, rows, labels, message):
    texts, labels = (
        table([["id", "report"], *(row[:2] for row in rows)]),
        table([["id", "y"], *labels], "labels.csv"),
    )
    printed, parts = convert(texts, "--labels", labels, "--id-column", "id", "--label-column", "y")
    assert message in printed and not parts


def test_a_single_class_and_a_missing_label_column_are_named(convert, table, rows):
    path = table([["id", "report", "abnormal"], *(row for row in rows if row[2] == "yes")])
    assert "single class" in convert(path, "--label-column", "abnormal")[0]
    assert "--label-column. The columns are: id, report, abnormal" in convert(path)[0]


def test_a_class_too_small_to_train_on_is_named_at_once(convert, table, rows):
    classes = [[text, "rare" if row < 3 else f"kind {label}"] for row, (_, text, label) in enumerate(rows)]
    printed, _ = convert(table([["report", "y"], *classes]), "--label-column", "y")
    assert "'rare' is too small for 5 folds" in printed and "'kind no' is too small" not in printed


def test_a_new_split_leaves_no_part_of_the_old_one(convert, table, rows):
    path = table([["id", "report", "abnormal"], *rows])
    convert(path, "--label-column", "abnormal")
    assert set(convert(path, "--label-column", "abnormal", "--test-share", 0)[1]) == {"train", "dev"}
    assert {
        part: len(docs)
        for part, docs in convert(path, "--label-column", "abnormal", "--test-share", 1)[1].items()
    } == {"test": 120}


def test_open_i_is_labelled_by_its_mesh_terms_and_split_by_number(convert, table, rows):
    mesh = {"yes": ["Nodule/lung", "Scoliosis;normal"], "no": ["normal", "No Indexing"]}
    records = [
        [key, mesh[label][int(key) % 4 // 2], "Cough.", f"Wording {key}.", ""] for key, _, label in rows
    ]
    records += [
        ["300", "Nodule", "Fever.", "Wording 2.", ""],
        ["303", "normal", "Only an indication.", "", ""],
    ]
    _, parts = convert(
        table([["uid", "MeSH", "indication", "findings", "impression"], *records]), "--openi-split"
    )
    assert [doc.cats["abnormal"] for doc in parts["test"]] == [1, 0] * 20 + [1]
    assert [analysis_of(doc).extras.get(REPEATS_TRAINING) for doc in parts["test"]] == [None] * 40 + [True]
