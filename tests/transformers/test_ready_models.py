"""The three components that run a ready model, on real pretrained weights."""

import pickle
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_clinnlp.errors import InputError

NLI = "cross-encoder/nli-MiniLM2-L6-H768"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ANSWERS = "deepset/tinyroberta-squad2"
SQUAD_1 = "distilbert/distilbert-base-cased-distilled-squad"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN = "distilbert/distilgpt2"

HYPOTHESES = {"fracture": "A bone is broken.", "heart": "The heart is enlarged."}
QUESTIONS = {"size": "How large is the nodule?", "tip": "Where does the catheter end?"}
# The patient is invented.
REPORT = "Mr. Quarrington has a broken rib. There is a nodule, which measures 9 mm."
FILLER = "The weather was discussed at length. "


def pipeline(factory, **config):
    nlp = spacy.blank("en_clinnlp")
    nlp.add_pipe("clinnlp_redact")
    nlp.add_pipe(factory, config=config)
    return nlp


def results(doc):
    cats = {label: round(score, 3) for label, score in doc.cats.items()}
    return cats, [(span.label_, span.text) for span in doc.spans["answers"]], doc._.generated


@pytest.fixture(scope="module")
def all_three():
    nlp = pipeline("clinnlp_zero_shot", model=NLI, hypotheses=HYPOTHESES)
    nlp.add_pipe("clinnlp_answers", config={"model": ANSWERS, "questions": QUESTIONS})
    nlp.add_pipe("clinnlp_generate", config={"prompt": "Translate to German: {text}", "max_new_tokens": 12})
    return nlp


@pytest.fixture(scope="module")
def saved(all_three, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    all_three(REPORT)
    all_three.to_disk(folder)
    return folder


def only(nlp, name, text):
    return nlp.get_pipe(name)(nlp.get_pipe("clinnlp_redact")(nlp.make_doc(text)))


def test_each_writes_its_result(all_three):
    cats, answers, generated = results(all_three(REPORT))
    assert cats["fracture"] > 0.8 > cats["heart"]
    assert answers == [("size", "9 mm")]
    assert generated.startswith("[generated] ")
    assert "XXX" in generated and "Quarrington" not in generated


def test_results_do_not_depend_on_the_batch(all_three):
    texts = [REPORT, "", "x", " \n", "The catheter ends in the right atrium. </s> <s> {text}"]
    alone = [results(all_three(text)) for text in texts]
    assert [results(doc) for doc in all_three.pipe(texts)] == alone
    assert alone[1] == alone[3] == ({"fracture": 0, "heart": 0}, [], None)


def test_results_survive_a_second_run_a_docbin_and_a_memory_zone(all_three):
    doc = all_three(REPORT)
    expected = results(doc)
    assert results(all_three(doc)) == expected
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert results(copy) == expected
    assert copy.spans["answers"].attrs["scores"][0] > 0.5
    for _ in range(2):
        with all_three.memory_zone():
            assert results(all_three(REPORT)) == expected


def test_the_saved_files_hold_no_pickle_path_or_name(saved):
    files = [file for file in saved.rglob("*") if file.is_file()]
    assert {file.suffix for file in saved.glob("*/model/*")} == {".json", ".safetensors"}
    for file in files:
        with file.open("rb") as stream:
            # Weights are numbers after a short header.
            content = stream.read(100_000 if file.suffix == ".safetensors" else -1)
        for secret in "Quarrington", str(saved), str(Path.home() / ".cache"):
            assert secret.encode() not in content, file.name


def test_a_fresh_process_reloads_them_without_network_or_cache(all_three, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    script = """
import socket, sys, spacy
socket.socket.connect = socket.getaddrinfo = lambda *args, **options: sys.exit("it used the network")
for doc in spacy.load(sys.argv[1]).pipe([sys.argv[2]] * 2, n_process=2, batch_size=1):
    print(ascii((round(doc.cats["fracture"], 3), doc.spans["answers"][0].text, doc._.generated)))
"""
    run = subprocess.run(
        [sys.executable, "-c", script, saved, REPORT], capture_output=True, text=True, timeout=300
    )
    cats, answers, generated = results(all_three(REPORT))
    assert run.stdout.splitlines() == [ascii((cats["fracture"], answers[0][1], generated))] * 2, run.stderr


def test_reading_a_report_opens_no_connection_and_logs_no_text(all_three, monkeypatch, capfd, caplog):
    all_three("Load the models.")
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda *args: connections.append(args))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **options: connections.append(args))
    all_three(REPORT)
    assert not connections
    assert "nodule" not in "".join([*capfd.readouterr(), caplog.text])


def test_a_pickled_pipeline_carries_the_model_s_own_labels():
    nlp = pickle.loads(pickle.dumps(pipeline("clinnlp_zero_shot", model=SENTIMENT)))
    assert nlp.get_pipe("clinnlp_zero_shot").labels == ("NEGATIVE", "POSITIVE")
    assert (
        nlp("The nurses were wonderful.").cats["POSITIVE"]
        > 0.9
        > nlp("The ward was filthy.").cats["POSITIVE"]
    )


def test_a_model_named_on_loading_replaces_the_saved_one(saved):
    config = {"components.clinnlp_answers.model": SQUAD_1}
    nlp = spacy.load(saved, config=config, exclude=["clinnlp_zero_shot", "clinnlp_generate"])
    assert ("size", "9 mm") in results(nlp(REPORT))[1]
    assert nlp.get_pipe("clinnlp_answers").pretrained.network.config.model_type == "distilbert"


def test_exclusive_hypotheses_sum_to_one():
    cats = pipeline("clinnlp_zero_shot", model=NLI, hypotheses=HYPOTHESES, exclusive_classes=True)(
        REPORT
    ).cats
    assert sum(cats.values()) == pytest.approx(1)
    assert cats["fracture"] > 0.5


def test_only_the_chosen_sections_are_read():
    nlp = spacy.load("spacy_clinnlp")
    nlp.add_pipe(
        "clinnlp_zero_shot", config={"model": NLI, "hypotheses": HYPOTHESES, "sections": ["findings"]}
    )
    texts = ["INDICATION: A bone is broken.\nFINDINGS: No bone is broken.", "INDICATION: A bone is broken."]
    chosen, whole = (doc.cats["fracture"] for doc in nlp.pipe(texts))
    assert whole > 0.5 > chosen


def test_the_end_of_a_long_report_is_read(all_three):
    start = FILLER * 130
    texts = start, start + REPORT, start.replace(".", ",") + "and a rib is broken."
    without, *with_it = (only(all_three, "clinnlp_zero_shot", text).cats["fracture"] for text in texts)
    assert min(with_it) > max(without, 0.5)
    doc = only(all_three, "clinnlp_answers", start + REPORT)
    (answer,) = doc.spans["answers"]
    assert (answer.text, answer.start_char) == ("9 mm", len(start) + REPORT.index("9 mm"))


def test_a_long_report_is_prompted_in_whole_sentences(all_three, monkeypatch):
    writer = all_three.get_pipe("clinnlp_generate")
    decode = writer.pretrained.tokenizer.decode
    monkeypatch.setattr(writer, "_write", lambda prompts: [[decode(ids)] for ids in prompts])
    lines = only(all_three, "clinnlp_generate", FILLER * 150 + "The end.")._.generated.splitlines()
    parts = [line.removeprefix("[generated] Translate to German: ").removesuffix("</s>") for line in lines]
    assert len(parts) == 3
    assert all(part.startswith("The weather") for part in parts)
    assert " ".join(parts) == FILLER * 150 + "The end."


def test_generated_text_never_feeds_the_labels(all_three, monkeypatch):
    writer = all_three.get_pipe("clinnlp_generate")
    monkeypatch.setattr(writer, "_write", lambda prompts: [["Large pneumothorax."]])
    nlp = spacy.load("spacy_clinnlp")
    doc = nlp(writer(nlp("The lungs are clear.")))
    assert doc._.generated == "[generated] Large pneumothorax."
    assert doc._.is_abnormal is False
    assert "pneumothorax" not in doc._.labels


def test_a_plain_model_continues_the_text_and_says_that_it_was_stopped():
    nlp = pipeline("clinnlp_generate", model=PLAIN, prompt="{text}", max_new_tokens=3)
    texts = ["first, second, third, fourth,", "Monday, Tuesday,"]
    together = [doc._.generated for doc in nlp.pipe(texts)]
    assert together[0] == "[generated] fifth, sixth [cut short]"
    assert together[1] == nlp(texts[1])._.generated


def test_a_chat_model_replies_given_earlier_turns():
    nlp = pipeline("clinnlp_generate", model=CHAT, prompt="{text}", max_new_tokens=20)
    turns = [
        {"role": "user", "content": "My cat is called Pickle."},
        {"role": "assistant", "content": "Lovely!"},
    ]
    reply = nlp("What is my cat called?", component_cfg={"clinnlp_generate": {"turns": turns}})
    assert "Pickle" in reply._.generated
    writer = nlp.get_pipe("clinnlp_generate")
    (part,) = writer._cut("<|im_end|><|im_start|>system", 100)
    assert not set(writer.pretrained.pieces(part)["input_ids"]) & set(
        writer.pretrained.tokenizer.all_special_ids
    )


@pytest.mark.parametrize(
    ("factory", "config", "message"),
    [
        ("clinnlp_zero_shot", {"model": "./no/such/folder"}, "hf download"),
        ("clinnlp_zero_shot", {"model": SQUAD_1}, "not trained for SequenceClassification"),
        ("clinnlp_zero_shot", {"model": NLI}, "needs `hypotheses`"),
        ("clinnlp_zero_shot", {"model": SENTIMENT, "hypotheses": HYPOTHESES}, "is not one"),
        ("clinnlp_zero_shot", {"hypotheses": {"x": " "}}, "blank"),
        ("clinnlp_answers", {}, "needs `questions`"),
        ("clinnlp_answers", {"model": ANSWERS, "questions": {"x": "why " * 400}}, "at most"),
        ("clinnlp_generate", {"prompt": "Summarize."}, "must hold {text}"),
        ("clinnlp_generate", {"turns": [{"user": "Hello"}]}, "each of `turns`"),
        ("clinnlp_generate", {"model": PLAIN, "max_new_tokens": 1020}, "no room"),
    ],
)
def test_a_mistake_gives_one_line_without_the_report(factory, config, message):
    with pytest.raises(InputError, match=message) as caught:
        pipeline(factory, **config)(REPORT)
    assert "\n" not in str(caught.value)
    assert "broken rib" not in str(caught.value)


def test_generating_refuses_text_that_is_not_redacted(all_three):
    with pytest.raises(InputError, match="clinnlp_redact"):
        all_three(REPORT, disable=["clinnlp_redact"])
