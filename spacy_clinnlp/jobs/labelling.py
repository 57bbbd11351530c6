"""A report's row in the table of labels: the view that `run`, pandas and Spark share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.applying import ANSWERED, REVIEW, Corrector
from spacy_clinnlp.corrections.reviews import Review, label_key
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs import chexpert, mention_rows
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.manifest import describe_pipeline
from spacy_clinnlp.jobs.models import REDACT, ModelOptions, load_model, pipes_made_by
from spacy_clinnlp.jobs.overview import overview_of
from spacy_clinnlp.jobs.tasks import Layout, Result, RowMaker
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.tables.records import NO_VERDICT, Row
from spacy_clinnlp.text.shown import ShownText


@dataclass(frozen=True)
class Labelling:
    """The pipeline to load, and the rows to make with it. `findings` is as `--findings` takes it."""

    model: ModelOptions = field(default_factory=ModelOptions)
    mentions: bool = False
    chexpert: bool = False
    reviews: Sequence[Review] = ()
    findings: Sequence[str] = ()

    def start(self) -> "Labeller":
        return Labeller(self)


class _Classifier(NamedTuple):
    labels: Sequence[str]
    has_thresholds: bool
    is_exclusive: bool


class Labeller(RowMaker):
    def __init__(self, settings: Labelling) -> None:
        self._settings = settings
        self.engine = Engine(partial(load_model, settings.model))
        nlp = self.engine.nlp
        self._gives_verdict = bool(pipes_made_by(nlp, "clinnlp_labels"))
        if settings.chexpert and not self._gives_verdict:
            raise InputError(
                f"--format chexpert needs clinnlp_labels, which {settings.model.name} does not have."
            )
        self._classifiers = [
            _Classifier(
                tuple(pipe.labels),
                "doc._.predicted" in nlp.get_pipe_meta(name).assigns,
                nlp.get_pipe_meta(name).factory == "textcat",
            )
            for name, pipe in nlp.pipeline
            if "doc.cats" in nlp.get_pipe_meta(name).assigns and hasattr(pipe, "labels")
        ]
        self._questions = [label for pipe in pipes_made_by(nlp, "clinnlp_answers") for label in pipe.labels]
        columns = dict(chexpert.COLUMNS) if settings.chexpert else self._columns()
        if settings.reviews:
            self.correct = Corrector(nlp)
            new_labels = self.correct.new_labels(settings.reviews)
            columns |= dict.fromkeys([*(() if settings.chexpert else new_labels), REVIEW], str)
        replacer, described = pipes_made_by(nlp, REDACT)[-1].replacer, describe_pipeline(nlp, settings.model)
        self.layout = Layout(
            columns, mention_rows.COLUMNS, described, replacer.moves_dates, replacer.day_first
        )
        self.text_column = next(iter(columns))

    def _columns(self) -> dict[str, type]:
        columns: list[tuple[str, type]] = [("text", str), ("abnormal", int)]
        for label in dict.fromkeys(label for classifier in self._classifiers for label in classifier.labels):
            columns += (f"{label}_score", float), (f"{label}_predicted", int)
        columns += [("critical", int), ("summary", str)] if self._gives_verdict else []
        columns += self._finding_columns()
        columns += [(f"{question}_answer", str) for question in dict.fromkeys(self._questions)]
        columns += [("generated", str)] if pipes_made_by(self.engine.nlp, "clinnlp_generate") else []
        columns.append(("error", str))
        names = ["row", "status", *(name for name, _ in columns)]
        if clash := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"The label '{clash}' has the name of another column. Rename it.")
        return dict(columns)

    def _finding_columns(self) -> list[tuple[str, type]]:
        """The values and findings that were asked for, in that order. With none named, the usual ones."""
        finders = pipes_made_by(self.engine.nlp, "clinnlp_findings")
        labellers = finders if self._gives_verdict else []
        values = [(name, scale.type) for pipe in finders for name, scale in pipe.stage.scales.items()]
        offered = [*values, *((label, str) for pipe in labellers for label in pipe.labels)]
        sets = {"all": offered, "none": [], **{label_key(column[0]): [column] for column in offered}}
        asked = [
            key for names in self._settings.findings for name in names.split(",") if (key := label_key(name))
        ]
        if self._settings.findings and not asked:
            raise InputError("--findings takes names of findings or values, all, or none.")
        if unknown := next((key for key in asked if key not in sets), None):
            raise InputError(f"--findings {unknown[:40]}: {no_such('finding or value', unknown, sets)}")
        usual = [*values, *((label, str) for pipe in labellers for label in pipe.default_labels)]
        return list(dict.fromkeys([column for key in asked for column in sets[key]] if asked else usual))

    def result_of(self, analysis: Analysis) -> Result:
        text, verdict = ShownText(analysis), analysis.is_abnormal
        error = NO_VERDICT if verdict is None and self._gives_verdict else ""
        if self._settings.chexpert:
            row = chexpert.row_of(text)
        else:
            labels = [*(analysis.labels or {}).items(), *(text.values().items() if analysis.values else ())]
            row = {"text": text.whole, **{name: one for name, one in labels if name in self.layout.columns}}
            if verdict is not None:
                row["abnormal"] = int(verdict)
                row.update(overview_of(text) if self._gives_verdict else {})
            if error:
                row["error"] = error
            if self._classifiers and not error:
                row.update(self._scores(analysis))
            if self._questions:
                row.update(_answers(text))
            if (generated := analysis.extras.get("generated")) is not None:
                row["generated"] = generated
            if not row.keys() <= self.layout.columns.keys():
                raise InputError("the pipeline gave a label that it does not list")
        if REVIEW in analysis.extras:
            row[REVIEW] = analysis.extras[REVIEW]
        return Result(row, mention_rows.rows_of(text) if self._settings.mentions else [], error)

    def _scores(self, analysis: Analysis) -> Row:
        cats = analysis.extras["scores"]
        row: Row = {}
        for labels, has_thresholds, is_exclusive in self._classifiers:
            scores = {label: float(cats[label]) for label in labels if label in cats}
            if has_thresholds:
                predicted = analysis.extras.get("predicted")
            elif is_exclusive:
                predicted = sorted(scores, key=scores.__getitem__)[-1:]
            else:
                predicted = [label for label, score in scores.items() if score >= 0.5]
            # A classifier that found nothing to read gives its base rates, which say nothing of this report.
            if predicted is None:
                continue
            for label, score in scores.items():
                row[f"{label}_score"] = round(score, 6)
                row[f"{label}_predicted"] = int(label in predicted)
        for label, is_given in analysis.extras.get(ANSWERED, {}).items():
            row[f"{label}_predicted"] = int(is_given)
        return row


def _answers(text: ShownText) -> Row:
    answers = reversed(text.analysis.extras["answers"])
    return {f"{question}_answer": text.slice(start, end) for start, end, question in answers}
