import pytest
import spacy


@pytest.fixture(scope="session")
def nlp():
    """The default pipeline. A test that changes a pipeline loads its own."""
    return spacy.load("spacy_clinnlp")
