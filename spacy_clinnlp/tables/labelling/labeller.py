"""From reports to rows of results: the one step that the command, its workers and data frames share."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.labelling import chexpert, mentions
from spacy_clinnlp.tables.labelling.documents import failure_reason, process_reports
from spacy_clinnlp.tables.labelling.layout import Layout, Result, Settings
from spacy_clinnlp.tables.labelling.memory import LongRun
from spacy_clinnlp.tables.models import load_model, pipes_made_by
from spacy_clinnlp.tables.records import NO_VERDICT, Report, Row

if TYPE_CHECKING:
    from spacy.tokens import Doc


class _Classifier(NamedTuple):
    labels: Sequence[str]
    has_thresholds: bool
    is_exclusive: bool


class Labeller:
    """A loaded pipeline. It turns a batch of reports into one `Result` each, in flat memory."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._run = LongRun(partial(load_model, settings.model))
        nlp = self._run.nlp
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
        self.layout = Layout(columns, mentions.COLUMNS)

    def _columns(self) -> dict[str, type]:
        finders = pipes_made_by(self._run.nlp, "clinnlp_findings") if self._gives_verdict else []
        columns: list[tuple[str, type]] = [("text", str), ("abnormal", int)]
        for label in dict.fromkeys(label for classifier in self._classifiers for label in classifier.labels):
            columns += (f"{label}_score", float), (f"{label}_predicted", int)
        columns += [
            (label, str) for label in dict.fromkeys(label for pipe in finders for label in pipe.labels)
        ]
        columns += [(f"{question}_answer", str) for question in dict.fromkeys(self._questions)]
        columns += [("generated", str)] if pipes_made_by(self._run.nlp, "clinnlp_generate") else []
        columns.append(("error", str))
        names = ["row", "status", *(name for name, _ in columns)]
        if clash := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"The label '{clash}' has the name of another column. Rename it.")
        return dict(columns)

    def __call__(self, reports: Iterable[Report]) -> list[Result]:
        with self._run.batch():
            return [self._result(report, doc) for report, doc in process_reports(self._run.nlp, reports)]

    def _result(self, report: Report, doc: "Doc | None") -> Result:
        error = report.error
        if doc is not None:
            try:
                return self._read(doc, report.text)
            except Exception as failure:
                error = failure_reason(failure)
        return Result({} if self._settings.chexpert else {"error": error}, [], error)

    def _read(self, doc: "Doc", text: str) -> Result:
        verdict = attrs.result(doc, "is_abnormal")
        error = NO_VERDICT if verdict is None and self._gives_verdict else ""
        if self._settings.chexpert:
            row = chexpert.row_of(doc)
        else:
            row = {"text": attrs.result(doc, "redacted"), **(attrs.result(doc, "labels") or {})}
            if verdict is not None:
                row["abnormal"] = int(verdict)
            if error:
                row["error"] = error
            if self._classifiers and not error:
                row.update(self._scores(doc))
            if self._questions:
                row.update(_answers(doc, text))
            if (generated := attrs.result(doc, "generated")) is not None:
                row["generated"] = generated
            if not row.keys() <= self.layout.columns.keys():
                raise InputError("the pipeline gave a label that it does not list")
        return Result(row, mentions.rows_of(doc, text) if self._settings.mentions else [], error)

    def _scores(self, doc: "Doc") -> Row:
        row: Row = {}
        for labels, has_thresholds, is_exclusive in self._classifiers:
            scores = {label: float(doc.cats[label]) for label in labels if label in doc.cats}
            if has_thresholds:
                predicted = attrs.result(doc, "predicted")
            elif is_exclusive:
                predicted = sorted(scores, key=scores.__getitem__)[-1:]
            else:
                predicted = [label for label, score in scores.items() if score >= 0.5]
            # A classifier that found nothing to read gives its base rates, which say nothing of this report.
            for label, score in scores.items() if predicted is not None else ():
                row[f"{label}_score"] = round(score, 6)
                row[f"{label}_predicted"] = int(label in predicted)
        return row


def _answers(doc: "Doc", text: str) -> Row:
    return {
        f"{span.label_}_answer": attrs.redacted_slice(doc, text, span.start_char, span.end_char)
        for span in reversed(attrs.read_spans(doc, "answers"))
    }
