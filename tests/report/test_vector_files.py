import gzip

import numpy as np
import pytest
import spacy

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.report.explore.vector_files import load_word_space

GLOVE = "lung 1 0 0\npulmonary 1 0 1\nheart 0 1 0\ncardiac 0 1 1\nœdème -1 0 0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("word2vec.vec", f"5 3\n{GLOVE}".encode()),
        ("windows.txt", GLOVE.replace("\n", " \r\n").encode("utf-8-sig") + b"\r\n"),
        ("unicode.txt", f"5 3\n{GLOVE}".encode("utf-16")),
        ("glove.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_layout_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    space = load_word_space(str(tmp_path / name))
    assert space.words == ["lung", "pulmonary", "heart", "cardiac", "œdème"]
    question = ("lung", "pulmonary", "heart")
    assert space.nearest(space.analogy(*question), 1, without=question)[0][0] == "cardiac"


@pytest.mark.parametrize(
    "content",
    [b"", b"just some words\n", b"a 1 2\nb 1\n", b"a nan 1\n", b"9 2\na 1 2\n", b"1 2\na \x80\x00\xff\x01"],
)
def test_a_bad_file_is_one_line(tmp_path, content):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"^[^\n]*bad\.txt[^\n]*$"):
        load_word_space(str(tmp_path / "bad.txt"))


def test_vectors_of_a_pipeline(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="no usable word vectors"):
        load_word_space(str(tmp_path))
    nlp.vocab.set_vector("Lung", np.array([3, 4], dtype="f"))
    nlp.to_disk(tmp_path)
    assert load_word_space(str(tmp_path)).vector("lung") == pytest.approx([0.6, 0.8])
