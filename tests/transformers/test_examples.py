"""The examples of docs/transformers.md, in order, with small models in place of the large ones."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "transformers.md"
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
SMALLER = {
    "facebook/bart-large-mnli": "cross-encoder/nli-MiniLM2-L6-H768",
    "deepset/roberta-base-squad2": "deepset/tinyroberta-squad2",
    '"distilbert/distilbert-base-uncased"': '"sentence-transformers/all-MiniLM-L6-v2"',
}


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_example_runs_and_its_assertions_hold(example):
    if "en_core_web_sm" in example and not find_spec("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed")
    for large, small in SMALLER.items():
        example = example.replace(large, small)
    exec(f"import spacy\n{example}", {})
