from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_clinnlp import InputError

LINES = (Path(__file__).parents[1] / "cases" / "values.tsv").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_values(nlp, line):
    text, _, expected = line.replace("\\n", "\n").partition("\t")
    values = nlp(text)._.values
    found = {
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in values.items()
    }
    assert found == set(expected.split())


def with_rules(**rules):
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_findings", config={"rules": rules})
    return nlp


def test_a_user_adds_values():
    nlp = with_rules(
        t_score={"type": "number", "phrases": ["t-score"], "keep": "lowest"},
        gleason={"type": "category", "phrases": ["gleason"], "categories": ["3+3", "3+4", "4+3"]},
        stripe={"type": "number", "unit": "mm", "phrases": ["endometrial stripe"]},
    )
    doc = nlp(
        "Hip T-score -1.9. The spine's T-score is −2.7, previously -3.1. Gleason 4 + 3 and Gleason 3+4. "
        "The endometrial stripe measures 1.2 cm."
    )
    assert doc._.values == {"t_score": -2.7, "gleason": "4+3", "stripe": 12}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"type": "category"}, "'categories' go together"),
        ({"type": "number", "unit": "cm"}, "field 'unit': expected one of"),
        ({"unit": "mm"}, 'need type = "number"'),
    ],
)
def test_a_wrong_rule_is_named(rule, message):
    with pytest.raises(InputError, match=f"rule 'mine'.*{message}"):
        with_rules(mine={"phrases": ["mine"], **rule})


def test_values_survive_a_docbin(nlp):
    saved = DocBin(docs=[nlp("LVEF 55%. CAD-RADS 2.")]).to_bytes()
    (doc,) = DocBin().from_bytes(saved).get_docs(nlp.vocab)
    assert doc._.values == {"ejection_fraction": 55, "cad_rads": "2"}
