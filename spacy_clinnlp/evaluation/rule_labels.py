"""The rules' results as answers to a user's own labels."""

import re
from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import pipes_made_by


def rule_answers(doc: Doc) -> set[str]:
    """The names that the rules say yes to. Uncertain counts as yes, and no verdict is never normal."""
    stated = {label for label, status in doc._.labels.items() if status != "absent"}
    return stated | {"normal" if doc._.is_abnormal is False else "abnormal"}


def rule_cats(nlp: Language, labels: Sequence[str], answers: Sequence[set[str]]) -> list[dict[str, float]]:
    """Each report's answers under the user's labels, where "Pleural effusion?" is pleural_effusion."""
    findings = [label for pipe in pipes_made_by(nlp, "clinnlp_findings") for label in pipe.labels]
    names = {label: "_".join(re.findall(r"[^\W_]+", label.lower())) for label in labels}
    for label, name in names.items():
        if name not in ("abnormal", "normal", *findings):
            raise InputError(
                f"The pipeline has no classifier, and its rules have no label {label!r}. "
                "They give abnormal, normal, and the findings that head the columns of clinnlp run."
            )
    return [{label: float(name in stated) for label, name in names.items()} for stated in answers]
