"""The factory of the text classifier, and the functions that its configs name."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "clinnlp_textcat",
    assigns=["doc.cats", "doc._.predicted"],
    # An empty section stands for its defaults, which are in ml/textcat/settings.py.
    default_config={
        "features": {},
        "estimator": {},
        "balance": {},
        "decision": {},
        "seed": 0,
        "allow_report_data": False,
    },
    default_score_weights={
        "cats_accuracy": 0.0,
        "cats_sensitivity": 0.0,
        "cats_specificity": 0.0,
        "cats_f1": 0.0,
        "cats_auc": 1.0,
    },
)
def make_textcat(
    nlp: Language,
    name: str,
    features: dict[str, Any],
    estimator: dict[str, Any],
    balance: dict[str, Any],
    decision: dict[str, Any],
    seed: int,
    allow_report_data: bool,
) -> Any:
    from spacy_clinnlp.ml.textcat.settings import read_settings
    from spacy_clinnlp.pipeline.textcat.classifier import TextClassifier

    sections = {"features": features, "estimator": estimator, "balance": balance, "decision": decision}
    values = {**sections, "seed": seed, "allow_report_data": allow_report_data}
    return TextClassifier(name, read_settings(values, f"config of {name}"))


@registry.callbacks("clinnlp.forget_paths.v1")
def create_path_remover() -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`. spaCy would save the paths of the training data in config.cfg."""

    def forget_paths(nlp: Language) -> Language:
        nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
        return nlp

    return forget_paths
