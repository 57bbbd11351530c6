"""The fields of the rules that read a report. docs/rules.md describes each one."""

from collections.abc import Mapping
from math import inf
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, model_validator

from spacy_clinnlp.rules.loader import Pattern, Regex, Rule

Flag = Literal["is_negated", "is_uncertain", "is_historical", "is_hypothetical", "is_family"]

# The parts that single words play in a sentence. data/cues/structure.toml explains each.
WordRole = Literal[
    "separator", "alternative", "verb", "plural", "predicate", "sighting", "preposition", "locator",
    "definite", "subject", "opener", "affirmer", "qualifier", "filler", "trailer", "condition",
    "neutral", "vital", "morbid", "adverb", "adjective", "adjective_ending", "affirmation", "aside",
    "attributive", "copula", "example", "modal", "noun", "past", "portion", "recurrence", "showing",
    "answer", "coarse_study", "fine_study", "growth", "slip",
]  # fmt: skip


SentenceRole = Literal["abbreviation", "final_abbreviation", "title", "opener", "dangler", "joiner", "name"]


class SentenceRule(Rule):
    role: SentenceRole


class MatchedRule(Rule):
    """A rule that may also match by a regular expression or a spaCy Matcher pattern. Both are slower."""

    regex: Regex | None = None
    tokens: tuple[dict[str, Any], ...] = ()
    label: str | None = None
    metadata: dict[str, Any] | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.phrases or self.regex or self.tokens)


class SectionRule(MatchedRule):
    type: Literal["section", "subheading", "field"] = "section"
    has_subheadings: bool = False
    within_heading: bool = False
    opens_line: bool = False
    marks_note: bool = False
    only_in_note: bool = False
    label_in_note: str | None = None
    parents: tuple[str, ...] = ()
    parent_required: bool = False
    max_scope: PositiveInt | None = None

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if self.is_empty:
            raise ValueError("give 'phrases', 'regex' or 'tokens'")
        return self


class CueRule(MatchedRule):
    type: Literal["cue", "pseudo", "stop", "exception", "shield", "bridge", WordRole] = "cue"
    flags: tuple[Flag, ...] = ()
    direction: Literal["forward", "backward", "both", "either", "marker", "label", "predicate"] = "forward"
    reach: Literal["phrase", "list", "clause", "sentence"] = "list"
    lists_symptoms: bool = False
    is_subject: bool = False
    overrules_denial: bool = False
    unless: tuple[str, ...] = ()
    max_scope: PositiveInt | None = None
    max_targets: PositiveInt | None = None
    allowed_types: tuple[str, ...] = ()
    excluded_types: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.is_empty and not self.sections:
            raise ValueError("give 'phrases', 'regex', 'tokens' or 'sections'")
        if self.type == "cue" and not self.flags:
            raise ValueError("a cue needs 'flags', such as [\"is_negated\"]")
        return self


class Limits(BaseModel):
    """The numbers strictly between two limits, of which one may be left out."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    above: float = -inf
    below: float = inf

    def holds(self, value: float) -> bool:
        return self.above < value < self.below


# What a rule's `where` may ask of a mention.
Attribute = Literal[
    "acuity", "anatomy", "change", "level", "location", "observation", "organ", "percent", "prior_size_mm",
    "severity", "side", "size_mm",
]  # fmt: skip


class FindingRule(MatchedRule):
    # The roles of each type of rule. data/findings/links.toml explains them.
    ROLES: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "link": (
            "list", "alternative", "reading", "break", "cause", "place", "near", "tip", "verb", "article",
            "normal", "unit",
        ),
        "word": (
            "anaphor", "another", "around", "count", "determiner", "doubtful_level", "end", "exam", "field",
            "general", "measure", "member", "passing", "plain", "pronoun", "reaching", "sequence", "suffix",
            "thing", "weighting",
        ),
        "advice": (
            "action", "adjective", "advice", "against", "ago", "anyone", "capitals", "citation", "clinical",
            "comfort", "condition", "doing", "done", "earlier", "guidance", "guideline", "hint", "imaging",
            "label", "means", "noun", "now", "order", "period", "protocol", "purpose", "repeat", "routine",
            "sequel", "time", "title", "unit", "waiver", "worry",
        ),
        "value_word": (
            "becomes", "count", "former", "from", "gone", "inference", "legend", "lesser", "link", "meaning",
            "present", "second", "steady", "supposed", "system", "version",
        ),
        "measure": ("longest",),
    }  # fmt: skip

    type: Literal[
        "finding", "term", "link", "advice", "ignore", "part", "ending", "word", "measure", "unpaired",
        "category", "number", "value_word",
    ] = "finding"  # fmt: skip
    observation: str | None = None
    where: dict[Attribute, Limits | str | float | tuple[str | float, ...]] | None = None
    whole: bool = False
    elsewhere: str | None = None
    describes: bool = False
    inside: tuple[str, ...] = ()
    exceptions: tuple[Pattern, ...] = ()
    parents: tuple[str, ...] = ()
    critical: bool = False
    abnormal: bool = True
    followed_up: bool = False
    sites: tuple[str, ...] = ()
    states: tuple[Pattern, ...] = ()
    signs: tuple[Pattern, ...] = ()
    refines: str | None = None
    organ: str | None = None
    region: str | None = None
    side: Literal["left", "right", "bilateral"] | None = None
    location: str | None = None
    severity: str | None = None
    change: str | None = None
    acuity: str | None = None
    modality: str | None = None
    includes: tuple[str, ...] = ()
    days: PositiveFloat | None = None
    categories: tuple[str, ...] = ()
    unit: str = ""
    limits: Limits | None = None
    keep: Literal["lowest", "highest"] | None = None
    short_names: tuple[Pattern, ...] = ()
    role: str | None = None
    attributes: (
        dict[Flag | Literal["organ", "side", "location", "severity", "change", "acuity"], Any] | None
    ) = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.refines and not (self.sites or self.where):
            raise ValueError("'refines' needs 'sites' or 'where'")
        if bool(self.categories) != (self.type == "category"):
            raise ValueError("type \"category\" and the field 'categories' go together")
        if (self.unit or self.limits or self.keep) and self.type != "number":
            raise ValueError("'unit', 'limits' and 'keep' need type = \"number\"")
        if self.elsewhere and not self.region:
            raise ValueError("'elsewhere' needs 'region'")
        roles = self.ROLES.get(self.type, ())
        if self.role not in roles and (self.role or self.type in ("link", "word")):
            raise ValueError(f"field 'role': expected one of {', '.join(roles) or 'none for this type'}")
        if self.type not in ("finding", "part", "measure", "unpaired") and self.is_empty:
            raise ValueError("give 'phrases', 'regex' or 'tokens'")
        return self

    def fits(self, attributes: Mapping[str, Any]) -> bool:
        """Whether a mention with these attributes meets the rule's `where`."""
        return all(_meets(attributes.get(name), wanted) for name, wanted in (self.where or {}).items())


def _meets(value: Any, wanted: Limits | str | float | tuple[str | float, ...]) -> bool:
    if isinstance(wanted, Limits):
        return isinstance(value, int | float) and wanted.holds(value)
    return value in wanted if isinstance(wanted, tuple) else value == wanted


class VerdictRule(Rule):
    """The files of data/verdict explain each role. The fields from `unit` on are a reference range's."""

    role: Literal[
        "filler", "preposition", "link", "verb", "shows", "procedure", "exam", "performed", "earlier",
        "other_study", "quotation", "guideline", "disclaimer", "this_study", "clerical", "title", "anatomy",
        "property", "measure", "vital", "recovery", "life", "substance", "elusive", "two_sided",
        "direction", "noun_ending", "adjective_ending", "property_ending", "exam_ending", "child", "normal",
        "sound", "favourable", "steady", "whole", "general", "novel", "alarm", "ending", "foreign", "range",
        "act", "departure", "given", "grade", "showing", "sign", "strength", "change", "extent",
        "limitation", "setting", "attempt", "aside", "drawn", "volume", "lesion", "correction", "tool",
        "riddance",
    ]  # fmt: skip
    rules_out: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    unit: str = ""
    is_unit_optional: bool = False
    normal: tuple[float, float] = (inf, -inf)
    limits: tuple[float, float] = (-inf, inf)
    any_age: bool = False
    is_for_children: bool = False
    is_relative_to_age: bool = False
    above: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_a_whole_range(self) -> Self:
        if self.role != "range":
            return self
        if not (self.phrases or self.sites):
            raise ValueError("a range needs 'phrases' or 'sites'")
        if not self.limits[0] <= self.normal[0] <= self.normal[1] <= self.limits[1]:
            raise ValueError("a range needs 'normal', as [lowest, highest], and inside its 'limits'")
        return self
