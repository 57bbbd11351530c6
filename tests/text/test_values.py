from pathlib import Path

import pytest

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
