"""The anatomy: containment, words with several meanings, users' parts, and the shipped tables."""

import re

import pytest

from spacy_clinnlp.corpus.anatomy import table
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.anatomy import Anatomy, load_anatomy
from spacy_clinnlp.rules.anatomy_tables import COLUMNS, read_tables, written_tables
from spacy_clinnlp.rules.schemas import FindingRule

ANATOMY = load_anatomy()
PARTS = ANATOMY.parts


def with_rules(**rules):
    return load_anatomy({name: FindingRule(**fields) for name, fields in rules.items()})


@pytest.mark.parametrize(
    ("part", "inside", "outside"),
    [
        ("medial meniscus", ["meniscus", "knee", "joint", "lower limb"], ["bone", "lateral meniscus"]),
        ("fifth rib", ["rib", "bone", "chest wall", "chest"], ["lung"]),
        ("spinal cord", ["spine"], ["bone"]),
        ("lumbar vertebra", ["spine", "bone"], ["chest", "abdomen"]),
        ("ovary", ["pelvis", "abdomen"], ["uterus"]),
        ("lung apex", ["apex", "lung"], ["base"]),
    ],
)
def test_a_part_lies_in_every_site_that_holds_it(part, inside, outside):
    assert [site for site in inside + outside if ANATOMY.contains(site, PARTS[part])] == inside


@pytest.mark.parametrize(
    ("phrase", "name", "organ", "location", "side"),
    [
        ("acl", "anterior cruciate ligament", "joint", None, None),
        ("rll", "lower lobe", "lung", "lower lobe", "right"),
        ("mca", "middle cerebral artery", "brain", None, None),
        ("hepatic", "liver", "liver", None, None),
        ("caecal", "cecum", "bowel", None, None),
        ("menisci", "meniscus", "joint", None, None),
        ("renal arteries", "renal artery", "kidney", None, None),
        ("hilar nodes", "hilar lymph node", "hilum", "lymph node", None),
    ],
)
def test_abbreviations_adjectives_and_plurals_name_their_part(phrase, name, organ, location, side):
    [sense] = ANATOMY.senses[phrase]
    assert (sense.part.name, sense.part.organ, sense.part.location) == (name, organ, location)
    assert sense.side == side


@pytest.mark.parametrize(
    ("phrase", "nearby", "meaning"),
    [
        ("ventricles", ["skull"], "cerebral ventricle"),
        ("ventricles", ["artery", "lung"], "cardiac ventricle"),
        ("ventricles", [], None),
        ("tonsils", ["posterior fossa"], "cerebellar tonsil"),
        ("tonsils", [], "palatine tonsil"),
        ("head", ["pancreas"], "pancreatic head"),
        ("head", ["abdomen"], "head"),
        ("cervical", ["ovary"], "cervix"),
        ("apex", ["heart"], "lung apex"),
        ("apex", ["left ventricle"], "cardiac apex"),
        ("base", [], "lung base"),
        ("base", ["metatarsal"], None),
        ("labrum", ["femoral head"], "acetabular labrum"),
    ],
)
def test_a_word_takes_the_meaning_that_suits_the_parts_nearby(phrase, nearby, meaning):
    sense = ANATOMY.choose(ANATOMY.senses[phrase], [PARTS[name] for name in nearby])
    assert (sense and sense.part.name) == meaning


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("lymph node", "mediastinum", "mediastinal lymph node"),
        ("wall", "stomach", "stomach"),
        ("wall", "artery", "artery"),
        ("knee", "patella", "patella"),
    ],
)
def test_two_parts_of_a_phrase_give_one(first, second, joined):
    assert ANATOMY.narrow(PARTS[first], PARTS[second]).name == joined
    assert ANATOMY.narrow(PARTS[second], PARTS[first]).name == joined


def test_a_kind_of_tissue_is_not_taken_for_one_of_the_many_in_a_place():
    assert ANATOMY.narrow(PARTS["ligament"], PARTS["knee"]).name == "knee"


def test_a_user_adds_a_part_and_a_phrase():
    anatomy = with_rules(
        Arcuate_ligament={"type": "part", "inside": ["ligament", "knee"], "phrases": ["acl"]},
        gallbladder={"type": "part", "phrases": ["gbl"]},
    )
    [sense] = anatomy.senses["acl"]
    assert (sense.part.name, sense.part.organ, sense.part.region) == (
        "arcuate ligament",
        "joint",
        "lower limb",
    )
    assert anatomy.senses["gbl"] == anatomy.senses["gallbladder"] == ANATOMY.senses["gallbladder"]
    assert "gbl" not in load_anatomy().senses


def test_a_term_with_an_organ_or_a_location_is_a_part():
    anatomy = with_rules(
        a={"type": "term", "organ": "eye", "region": "head", "phrases": ["oculus"]},
        b={"type": "term", "organ": "lung", "location": "upper lobe", "side": "left", "phrases": ["lsg"]},
    )
    [eye], [lobe] = anatomy.senses["oculus"], anatomy.senses["lsg"]
    assert (eye.part.organ, eye.part.region) == ("eye", "head")
    assert (lobe.part, lobe.side) == (PARTS["upper lobe"], "left")


@pytest.mark.parametrize(
    ("name", "inside", "message"),
    [("plica", "kneee", "Did you mean 'knee'"), ("knee", "patella", "lies inside itself")],
)
def test_an_impossible_part_is_refused(name, inside, message):
    with pytest.raises(InputError, match=message):
        with_rules(**{name: {"type": "part", "inside": [inside]}})


def test_no_phrase_has_two_usual_meanings():
    usual = {
        phrase: [each for each in senses if not each.is_weak] for phrase, senses in ANATOMY.senses.items()
    }
    assert [phrase for phrase, senses in usual.items() if len(senses) > 1] == []


@pytest.mark.parametrize("path", written_tables(), ids=lambda path: path.name)
def test_a_table_is_sorted_and_easy_to_review(path):
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    names = [re.split(r"[\t?]| \[", line)[0] for line in lines if not line.startswith("\t")]
    assert header.split("\t") == list(COLUMNS[:4])
    assert names == sorted(set(names))
    assert [line for line in lines if len(line) > 110 or line != line.lower()] == []


def test_the_built_table_gives_ids_and_adds_rarer_parts():
    def part(number, name, inside, **more):
        return {"radlexId": f"RID{number}", "description": name, "containedById": f"RID{inside}", **more}

    source = [
        part(1, "thorax", 1, synonyms=["chest"]),
        part(2, "invented artery", 1, codes=[{"system": "SNOMED", "code": "7"}]),
        part(3, "left invented artery", 1, unsidedId="RID2"),
    ]
    rows = table(source, Anatomy(read_tables(written_tables()))).splitlines()
    assert rows[1:] == ["chest\t\t\t\tRID1", "invented artery\tartery, chest\t\t\tRID2"]
