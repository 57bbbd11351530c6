"""The shipped observations agree with one another and with the anatomy."""

from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from spacy_clinnlp.rules.anatomy import load_anatomy
from spacy_clinnlp.rules.loader import read_rule_file
from spacy_clinnlp.rules.observations import FOLDER, default_columns, observation_of, shipped_observations
from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import FindingRule

RULES = shipped_observations()
ANATOMY = load_anatomy()
FILES = sorted(FOLDER.glob("*.toml"))


def test_every_rule_and_site_that_a_rule_names_exists():
    rules = {name for rule in RULES.values() for name in (*rule.parents, rule.refines, rule.elsewhere)}
    sites = {site for rule in RULES.values() for site in (*rule.sites, rule.region)}
    assert rules - set(RULES) == {None}
    assert sites - ANATOMY.sites == {None}
    assert {rule.organ for rule in RULES.values()} - set(ANATOMY.parts) == {None}
    assert set(default_columns()) <= set(RULES)


def test_no_rule_implies_or_refines_itself():
    graph = {name: {*rule.parents, rule.refines or "nothing"} for name, rule in RULES.items()}
    assert set(TopologicalSorter(graph).static_order()) == {*RULES, "nothing"}


def test_no_phrase_has_two_meanings():
    meanings = defaultdict(set, {phrase: {"a part"} for phrase in ANATOMY.senses})
    for name, rule in RULES.items():
        for pattern in rule.phrases if rule.type != "ending" else ():
            for phrase in expand(pattern):
                meanings[phrase].add(name)
    assert {phrase: names for phrase, names in meanings.items() if len(names) > 1} == {}


def test_no_rule_is_in_two_files():
    assert sum(len(read_rule_file(path)["findings"]) for path in FILES) == len(RULES)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_is_sorted_and_easy_to_review(path):
    names = list(read_rule_file(path)["findings"])
    assert names == sorted(names)
    assert [line for line in path.read_text(encoding="utf-8").splitlines() if len(line) > 110] == []


@pytest.mark.parametrize(
    ("name", "observation"),
    [
        ("tear", "tear"),
        ("rotator_cuff_tear", "tear"),
        ("pleural_effusion", "effusion"),
        ("lung_mass", "mass"),
    ],
)
def test_an_observation_comes_from_the_rule_or_what_it_refines(name, observation):
    assert observation_of(name, RULES) == observation


@pytest.mark.parametrize(
    ("where", "fitting", "unfitting"),
    [
        ({"acuity": "acute"}, {"acuity": "acute"}, {"acuity": "subacute"}),
        ({"side": ["left", "bilateral"]}, {"side": "left"}, {"side": None}),
        ({"size_mm": {"above": 6}}, {"size_mm": 6.5}, {"size_mm": 6}),
        ({"size_mm": {"below": 6}, "side": "left"}, {"size_mm": 5, "side": "left"}, {"side": "left"}),
    ],
)
def test_where_narrows_a_finding_by_its_attributes(where, fitting, unfitting):
    rule = FindingRule(refines="nodule", where=where)
    assert rule.fits(fitting) and not rule.fits(unfitting)
