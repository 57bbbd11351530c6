"""Run by the released version: stores, in the current folder, each kind of thing that its users keep.

`python store.py SAMPLE_REPORTS`. The people are invented.
"""

import json
import subprocess
import sys
from pathlib import Path

import spacy
from spacy.tokens import DocBin

import spacy_clinnlp

RULES = """
[findings]
nipple_shadow = false
pneumothorax = { add_phrases = ["pneumo"] }
zebra_sign = { phrases = ["zebra sign(s|)"], parents = ["opacity"], critical = true }
apical_zebra = { refines = "zebra_sign", sites = ["lung"], parents = ["zebra_sign"] }
side_left = { add_phrases = ["sinistral"] }

[cues]
without = { add_phrases = ["not a whiff of"] }
waved_off = { phrases = ["waved off"], flags = ["is_negated"], direction = "backward" }

[sections.impression]
add_phrases = ["upshot"]

[sentences.abbreviations]
add_phrases = ["abn"]

[verdict.anatomy]
add_phrases = ["wibbles"]

[identifiers.ward_code]
regex = 'WARD-[a-z]+'
kind = "id"
"""
TEXTS = [
    "Seen by Dr. Ada Quill on 3/14/2021.\nINDICATION: Pneumonia.\nFINDINGS: No pneumothorax. Heart size is "
    "normal. Possible 8 mm left lower lobe nodule. There is a frobnicated bit. Recommend CT in 6 months.",
    "The lungs are clear.",
    "Die Lunge ist beidseits regelrecht belüftet ohne Infiltrate.",
    "",
]
SPAN_NAMES = "is_negated is_uncertain cues side size_mm organ modality interval_days section_category".split()  # noqa: SIM905


def described(doc):
    """What a user can read from a Doc, as JSON values."""

    def of_span(span):
        values = [span._.get(name) for name in SPAN_NAMES]
        return [span.text, span.label_, *values, [one.text for one in span._.follows_up]]

    groups = {key: list(map(of_span, group)) for key, group in doc.spans.items() if key != "clinnlp"}
    values = {name: doc._.get(name) for name in ("redacted", "terms", "labels", "is_abnormal", "evidence")}
    return json.loads(json.dumps({"ents": list(map(of_span, doc.ents)), **groups, **values}))


def store(sample):
    Path("rules.toml").write_text(RULES, encoding="utf-8")
    config = {
        "components.clinnlp_redact": {"replacement": "tag", "always_mask": ["blue heron"]},
        "components.clinnlp_findings.rules": {"edema": {"add_phrases": ["soggy lungs"]}},
    }
    nlp = spacy.load("spacy_clinnlp", config=config)
    spacy_clinnlp.add_rule_file(nlp, "rules.toml")
    nlp.to_disk("pipeline")

    docs = list(spacy.load("spacy_clinnlp").pipe(TEXTS))
    DocBin(docs=docs).to_disk("docs.spacy")
    Path("docs.json").write_text(json.dumps(list(map(described, docs))), encoding="utf-8")

    def run(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, stdout=subprocess.DEVNULL)

    run("spacy_clinnlp", "convert", sample, "--label-column", "abnormal", "-o", "project")
    Path("project/rules.toml").write_text(RULES, encoding="utf-8")
    run("spacy", "project", "run", "train", "project")
    Path("project/training/model-best").rename("model")


if __name__ == "__main__":
    store(sys.argv[1])
