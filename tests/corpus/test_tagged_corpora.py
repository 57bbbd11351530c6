import random

import pytest
from spacy.vocab import Vocab

from spacy_clinnlp.corpus.conll import read_conll
from spacy_clinnlp.corpus.pubmed_rct import read_abstracts, read_sentences
from spacy_clinnlp.corpus.report_style import invent_sentences
from spacy_clinnlp.corpus.treebank import read_treebank
from spacy_clinnlp.corpus.vocabulary import read_vocabulary
from spacy_clinnlp.errors import InputError

CONLL = "No DT B-NP\nödem NN I-NP\nseen VBN B-VP\n. . O\n\n# # I-NP\n2 CD I-NP\n"
OBO = r"""format-version: 1.2

[Term]
id: X:1 ! a comment
name: gout {source="made up"}
synonym: "the \"rich man's\" disease" EXACT []
synonym: "arthritis" BROAD []

[Term]
id: X:2
name: dropsy
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def spans(doc, key="chunks"):
    return [f"{span.label_} {span.text}" for span in doc.spans[key]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CONLL, "utf-8"),
        (CONLL.replace(" ", "\t").replace("\n", " \r\n"), "utf-8-sig"),
        ("-DOCSTART- -X- O\n\n\n" + CONLL.rstrip(), "utf-16"),
    ],
)
def test_conll_columns(saved, text, encoding):
    docs = read_conll(saved("a.txt", text, encoding))
    assert [spans(doc) for doc in docs] == [["NP No ödem", "VP seen"], ["NP # 2"]]
    assert [token.tag_ for token in docs[0]] == ["DT", "NN", "VBN", "."]


def test_conll_without_pos_tags(saved):
    [doc] = read_conll(saved("a.txt", "No B-NP\nmass I-NP\n"))
    assert (spans(doc), doc.has_annotation("TAG")) == (["NP No mass"], False)


def test_abstracts_keep_their_own_sentences(saved):
    path = saved(
        "a.txt", "###1\nMETHODS\tWe dosed b.i.d. Then we waited .\nRESULTS\tIt helped\n###2\nRESULTS\tNo .\n"
    )
    first, second = read_abstracts(path)
    assert spans(first, "roles") == ["methods We dosed b.i.d. Then we waited .", "results It helped"]
    assert (len(list(first.sents)), spans(second, "roles")) == (2, ["results No ."])
    assert read_sentences(path)[1].cats == {"methods": 0, "results": 1}


def test_abstracts_saved_by_a_spreadsheet(saved):
    [doc] = read_abstracts(saved("a.txt", '###1\t\r\nRESULTS\t"It ""helped"" ."\r\n\t\r\n'))
    assert doc.text == 'It "helped" .'


def test_chunks_from_penn_brackets(saved):
    tree = """( (S (NP-SBJ-1 (NP (DT The) (NML (JJ ground) (HYPH -) (NN glass)) (NN opacity))
      (PP (IN in) (NP (DT the) (NN lung)))) (VP (VBZ does) (RB not) (VP (VB seem) (S (NP-SBJ (-NONE- *-1))
      (VP (TO to) (VP (VB be) (ADJP-PRD (RB very) (JJ dense))))))) (. .)) )"""
    [doc] = read_treebank(saved("a.tree", tree))
    assert spans(doc) == [
        "NP The ground-glass opacity", "PP in", "NP the lung", "VP does not seem to be", "ADJP very dense",
    ]  # fmt: skip


def test_chunks_from_genia_xml(saved):
    xml = """<a><sentence><cons cat="S"><cons cat="NP"><tok cat="NNS">Cells</tok></cons> <cons cat="VP">
      <tok cat="VBD">grew</tok><cons cat="NP" null="NONE"/></cons><tok cat="PERIOD">.</tok></cons>
      </sentence></a>"""
    [doc] = read_treebank(saved("a.xml", xml))
    assert (spans(doc), doc[-1].tag_) == (["NP Cells", "VP grew"], ".")


def test_the_grammar_makes_whole_tagged_sentences():
    for doc in invent_sentences(Vocab(), 400, random.Random(0)):
        assert doc.spans["chunks"] and not set("<>[]") & set(doc.text + "".join(token.tag_ for token in doc))


def test_obo_keeps_live_terms_and_exact_synonyms(saved):
    assert read_vocabulary(saved("a.obo", OBO)) == {"X:1": ["gout", 'the "rich man\'s" disease']}


def test_a_table_of_concepts(saved):
    text = 'ID;Name;Synonyms\r\n007;gout;podagra|gouty arthritis\r\n007;;"a; b"\r\nNA;sodium;\r\n'
    assert read_vocabulary(saved("a.csv", text, "utf-8-sig")) == {
        "007": ["gout", "podagra", "gouty arthritis", "a", "b"],
        "NA": ["sodium"],
    }


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_conll, "a.txt", "No DT B-NP\n\nmass I-NP\n", "a.txt, line 3: has 2 columns"),
        (read_conll, "a.txt", "No DT B-NP\nmass NN X-NP\n", "a.txt, line 2: column 3 is not a chunk tag"),
        (read_conll, "a.txt", "No DT B-\n", "a.txt, line 1: column 3"),
        (read_conll, "a.txt", "\n\n", "a.txt: holds no sentence"),
        (read_abstracts, "a.txt", "###1\nRESULTS It helped .\n", "a.txt, line 2: should be"),
        (read_treebank, "a.tree", "(NP (NN a))\n)", "a.tree: line 2"),
        (read_treebank, "a.xml", "<a>\n<b></a>", "a.xml: .*line 2"),
        (
            read_vocabulary,
            "a.obo",
            '[Term]\nid: X\nname: x\nsynonym: "y EXACT []\n',
            "a.obo, line 4: a synonym",
        ),
        (read_vocabulary, "a.obo", "\n[Term]\nid: X\n", "a.obo, line 2: the concept has no name"),
        (read_vocabulary, "a.obo", "[Term]\nid: X\nname: x\n\nid: Y\n", "a.obo, line 5: a second id"),
        (read_vocabulary, "a.obo", "[Term\n", "a.obo, line 1: should be"),
        (read_vocabulary, "a.csv", "id,name\n1,gout\n\n,mass\n", "a.csv, line 4: the concept has no id"),
        (read_vocabulary, "a.csv", "id,name\n1,gout\n2,mass,lump\n", "a.csv.*line 3"),
        (read_vocabulary, "a.csv", "code,name\n1,gout\n", "a.csv.*'id'"),
    ],
)
def test_a_broken_file_names_its_line(saved, read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(name, text))
