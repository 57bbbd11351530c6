"""The classifier's settings. The defaults are the model for reports."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from spacy_clinnlp.errors import InputError

# A term from fewer reports than this could point at one patient.
SHAREABLE_MIN_REPORTS = 3


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Features(_Section):
    """What the classifier reads, and how that becomes numbers."""

    source: Literal["terms", "words"] = "terms"
    sections: list[str] = ["findings", "impression", "recommendation", "addendum"]
    rule_labels: bool = True
    flagged_sentences: bool = True
    ngrams: int = Field(default=2, ge=1, le=5)
    characters: tuple[PositiveInt, PositiveInt] | None = None
    min_reports: PositiveInt = SHAREABLE_MIN_REPORTS
    max_terms: PositiveInt = 200_000
    weighting: Literal["counts", "binary", "tfidf", "sublinear_tfidf"] = "counts"

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.characters and self.characters[0] > self.characters[1]:
            raise ValueError("characters is [shortest, longest]")
        return self


class Estimator(_Section):
    """The scikit-learn estimator. Each kind reads only its own settings."""

    kind: Literal["naive_bayes", "logistic", "svm", "mlp"] = "logistic"
    C: PositiveFloat = 0.2
    bayes_scaling: bool = True
    kernel: Literal["linear", "poly", "rbf", "sigmoid"] = "linear"
    degree: PositiveInt = 2
    gamma: PositiveFloat | Literal["scale"] = "scale"
    coef0: float = 0.0
    smoothing: PositiveFloat = 0.3
    hidden: list[PositiveInt] = [64]
    epochs: PositiveInt = 20

    @property
    def keeps_rows(self) -> bool:
        return self.kind == "svm" and self.kernel != "linear"

    @property
    def is_scaled(self) -> bool:
        return self.bayes_scaling and self.kind in ("logistic", "svm") and not self.keeps_rows


class Balance(_Section):
    """Remedies for a rare label. They change only the rows that a model is fitted on."""

    method: Literal["none", "class_weights", "undersample", "oversample"] = "none"
    deletion_copies: int = Field(default=0, ge=0, le=20)
    deletion_rate: float = Field(default=0.1, gt=0, lt=1)


class Decision(_Section):
    """How scores become probabilities and verdicts."""

    exclusive: bool | None = None
    folds: int = Field(default=5, ge=2)
    threshold: Literal["even", "best_f1"] = "best_f1"
    sensitivity: float | None = Field(default=None, gt=0, le=1)
    safety_net: bool = True


class Settings(_Section):
    features: Features = Field(default_factory=Features)
    estimator: Estimator = Field(default_factory=Estimator)
    balance: Balance = Field(default_factory=Balance)
    decision: Decision = Field(default_factory=Decision)
    seed: int = Field(default=0, ge=0)
    allow_report_data: bool = False

    @property
    def report_data(self) -> str | None:
        """Why a model with these settings could give its training reports away, if it could."""
        if self.estimator.keeps_rows:
            return f"an SVM with the {self.estimator.kernel} kernel stores training reports as vectors"
        if self.features.min_reports < SHAREABLE_MIN_REPORTS:
            return f"min_reports = {self.features.min_reports} stores words that may come from one patient"
        return None


def read_settings(values: Mapping[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InputError(f"{source}: {'.'.join(map(str, problem['loc'][:2]))}: {reason}.") from None
