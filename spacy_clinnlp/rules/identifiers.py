"""The schema of redaction's rules."""

from typing import Literal, Self, get_args

from pydantic import model_validator

from spacy_clinnlp.rules.loader import Regex, Rule

Kind = Literal["name", "place", "facility", "date", "age", "phone", "email", "url", "ip", "id", "term"]
KINDS: tuple[str, ...] = get_args(Kind)

Role = Literal[
    "title", "weak_title", "name_field", "person", "credential", "particle", "person_verb",
    "staff", "relative", "signer", "employer", "organisation_field",
    "facility", "facility_head", "weak_facility_head", "facility_word", "department", "saint", "visit",
    "street_suffix", "street_prefix", "dwelling", "residence", "locative", "state_code", "district",
    "city_letters", "surroundings", "spelt_age", "building", "numbered_road",
    "id_label", "weak_id_label", "phone_label", "month", "date_lead", "measure", "unit", "counted",
    "stop", "ordinary", "medical", "eponym_head", "eponym_lead",
    "disease_lead", "scale", "domain", "home_folder",
]  # fmt: skip


class IdentifierRule(Rule):
    """Either `phrases` with the `role` that they play near an identifier, or a `regex` of some `kind`."""

    role: Role | None = None
    regex: Regex | None = None
    kind: Kind = "id"

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if bool(self.phrases) != bool(self.role) or bool(self.role) == bool(self.regex):
            raise ValueError("give either 'role' and 'phrases', or 'regex'")
        return self
