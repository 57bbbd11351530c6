"""What every component promises. The ones that need the transformers extra are in tests/transformers."""

import gc
import json
import logging
import pickle
import socket
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import spacy_clinnlp
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.storing.saved_form import to_saved
from spacy_clinnlp.storing.store import KEY, analysis_of

NEEDS_EXTRA = {"neural_chunker", "neural_roles", "zero_shot", "answers", "generate"}
OURS = [
    point.name.removeprefix("clinnlp_")
    for point in distribution("spacy-clinnlp").entry_points.select(group="spacy_factories")
]
FACTORIES = [name for name in OURS if name not in NEEDS_EXTRA]
DEFAULT = ["sentences", "sections", "redact", "findings", "assertion", "negation_prefix", "labels"]
ORDER = [*DEFAULT, "chunker", "textcat", "roles", "linker"]
NEEDS = {
    "negation_prefix": ["assertion"],
    "labels": ["findings", "assertion"],
    "linker": ["findings"],
    "textcat": DEFAULT,
}

# The patient is invented.
SURNAME = "Brandvoldt"
TEXT = (
    f"PATIENT: Zofia {SURNAME}\nFINDINGS:\nNo pleural  effusion. Possible 8 mm left lower lobe nodule.\n"
    f"IMPRESSION: Mrs. {SURNAME} has mild edema. Recommend CT in 6 months. "
)
TEXTS = [TEXT, "", "Clear lungs.", " \n"]


def examples(nlp):
    found = []
    for number in range(24):
        is_sick = number % 2
        text = f"Seen by Dr. {SURNAME}. {'Large' if is_sick else 'No'} effusion on film {number}."
        gold = nlp.make_doc(text)
        gold.cats = {"abnormal": float(is_sick)}
        cut = text.index(SURNAME) + len(SURNAME) + 1
        for token in gold[1:]:
            token.is_sent_start = token.idx == cut + 1
        gold.spans["roles"] = [gold.char_span(0, cut, "who"), gold.char_span(cut + 1, len(text), "what")]
        found.append(Example(nlp.make_doc(text), gold))
    return found


def build(names, folder, lang="en"):
    nlp = spacy.blank(lang)
    vocabulary = folder / "terms.csv"
    vocabulary.write_text("id,name,synonyms\nX:1,pleural effusion,\nX:2,edema,oedema\n", encoding="utf-8")
    for name in sorted(names, key=ORDER.index):
        pipe = nlp.add_pipe(
            f"clinnlp_{name}", config={"vocabulary": str(vocabulary)} if name == "linker" else {}
        )
        if name in ("textcat", "roles"):
            pipe.initialize(lambda: examples(nlp), nlp=nlp)
    return nlp


def snapshot(doc):
    """All that the components have written, as JSON values."""

    def described(span):
        return [span.start_char, span.end_char, span.label_, span.kb_id_, span._.is_negated, span._.cues]

    written = {
        "text": doc.text,
        "starts": [token.idx for token in doc if token.is_sent_start],
        "ents": list(map(described, doc.ents)),
        "spans": {key: list(map(described, group)) for key, group in doc.spans.items() if key != KEY},
        "cats": {label: round(score, 5) for label, score in doc.cats.items()},
        "results": to_saved(analysis_of(doc)) | {"sentences": None},
    }
    return json.loads(json.dumps(written))


@pytest.fixture(scope="module", params=FACTORIES)
def single(request, tmp_path_factory):
    """One component in someone else's pipeline, after only what it needs."""
    return build([*NEEDS.get(request.param, []), request.param], tmp_path_factory.mktemp("single"))


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return build(FACTORIES, tmp_path_factory.mktemp("everything"), "en_clinnlp")


@pytest.fixture(scope="module")
def expected(everything):
    return [snapshot(everything(text)) for text in TEXTS]


def test_it_writes_something_and_keeps_the_text(single):
    assert [doc.text for doc in single.pipe(TEXTS)] == TEXTS
    with single.select_pipes(disable=single.pipe_names[-1]):
        without = snapshot(single(TEXT))
    assert snapshot(single(TEXT)) != without


def test_a_stream_gives_what_single_calls_give(single):
    assert [snapshot(doc) for doc in single.pipe(TEXTS)] == [snapshot(single(text)) for text in TEXTS]


def test_it_can_run_twice(single):
    doc = single(TEXT)
    first = snapshot(doc)
    assert snapshot(single(doc)) == first


@pytest.mark.parametrize("name", FACTORIES)
def test_it_works_alone_or_names_what_it_needs(name, tmp_path):
    try:
        assert build([name], tmp_path)(TEXT).text == TEXT
    except InputError as error:
        assert any(f"clinnlp_{needed}" in str(error) for needed in NEEDS[name])


def test_results_survive_a_default_docbin_and_pickling(single):
    doc = single(TEXT)
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert snapshot(stored) == snapshot(pickle.loads(pickle.dumps(doc))) == snapshot(doc)


def test_the_pipeline_survives_pickling(single):
    assert snapshot(pickle.loads(pickle.dumps(single))(TEXT)) == snapshot(single(TEXT))


def test_it_works_inside_and_after_a_memory_zone(single):
    text = TEXT.replace("mild", "quaintly mild")
    with single.memory_zone():
        inside = snapshot(single(text))
    assert snapshot(single(text)) == inside


def test_two_processes(everything, expected):
    assert [snapshot(doc) for doc in everything.pipe(TEXTS, n_process=2, batch_size=1)] == expected


def test_a_saved_pipeline_reloads_in_a_fresh_process(everything, expected, tmp_path):
    everything.to_disk(tmp_path / "saved")
    script = (
        "import json, spacy, sys; nlp = spacy.load(sys.argv[1])\n"
        "from tests.test_contract import TEXTS, snapshot\n"
        "print(json.dumps([snapshot(doc) for doc in nlp.pipe(TEXTS)]))"
    )
    root = Path(__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved"], cwd=root)
    assert json.loads(output) == expected


def test_a_saved_pipeline_holds_no_identifier_pickle_or_path(everything, tmp_path):
    everything(TEXT)
    everything.to_disk(tmp_path)
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(
        content.startswith(pickle.PROTO + bytes([protocol])) for content in files for protocol in range(2, 6)
    )
    for content in (*files, everything.to_bytes(), pickle.dumps(everything)):
        assert SURNAME.lower().encode() not in content.lower()
        assert str(tmp_path.parent).encode() not in content


def test_no_component_pickles_the_words_that_it_has_read(everything):
    everything(TEXT)
    for _, pipe in everything.pipeline:
        assert SURNAME.lower().encode() not in pickle.dumps(pipe).lower()


@pytest.mark.parametrize("position", ["clinnlp_redact", "clinnlp_findings", "clinnlp_labels"])
def test_merging_tokens_later_changes_no_result(nlp, position):
    merging = spacy.load("spacy_clinnlp")
    merging.add_pipe("entity_ruler", first=True).add_patterns(
        [{"label": "WHO", "pattern": f"Zofia {SURNAME}"}]
    )
    merging.add_pipe("merge_entities", after=position)
    doc, plain = merging(TEXT), nlp(TEXT)
    assert len(doc) < len(plain)
    assert SURNAME not in doc._.redacted
    for name in ("redacted", "terms", "labels", "evidence"):
        assert doc._.get(name) == plain._.get(name)


def test_no_text_reaches_a_log_or_the_network(everything, caplog, capfd, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    with caplog.at_level(logging.DEBUG), caplog.at_level(logging.DEBUG, logger="spacy"):
        everything(TEXT)
    assert "effusion" not in caplog.text + "".join(capfd.readouterr())


def test_one_failing_text_costs_only_itself():
    nlp = spacy.load("spacy_clinnlp")
    nlp.set_error_handler(spacy.util.ignore_error)
    docs = [nlp.make_doc(text) for text in ("Edema.", "Mass.", "No effusion.")]
    analysis_of(docs[1]).text = None
    assert [doc.text for doc in nlp.pipe(docs)] == ["Edema.", "No effusion."]


def test_an_unrelated_pipeline_is_left_alone():
    script = (
        "import spacy, sys; spacy.blank('de'); spacy.tokens.Span.set_extension('side', default=None)\n"
        "assert not {'sklearn', 'spacy_clinnlp.attrs', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_loading_passes_on_its_options():
    assert spacy.load("spacy_clinnlp").disabled == ["clinnlp_chunker"]
    assert spacy.load("spacy_clinnlp", enable=["clinnlp_redact"]).pipe_names == ["clinnlp_redact"]
    assert "clinnlp_labels" not in spacy.load("spacy_clinnlp", exclude=["clinnlp_labels"]).component_names


def test_the_garbage_collector_is_never_touched(nlp, monkeypatch):
    for name in ("disable", "enable", "set_threshold", "freeze"):
        monkeypatch.setattr(gc, name, None)
    assert nlp("No effusion. " * 2000)._.labels == {"pleural_effusion": "absent"}
    assert spacy_clinnlp.label_reports(pd.DataFrame({"text": ["Edema."]})).abnormal.tolist() == [1]
