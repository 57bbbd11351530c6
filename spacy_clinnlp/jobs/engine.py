"""From reports to analyses, for every job. One that fails costs only itself, and shows none of its text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.batching import bounded_batches
from spacy_clinnlp.tables.records import WITHDRAWN, Report

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from spacy_clinnlp.pipeline.base import StageComponent

_BATCH_SIZE = 500
_BATCH_LENGTH = 500_000
_WORDS_KEPT = 30_000
_ZONES_A_PIPELINE = 100


class Outcome(NamedTuple):
    """A report with its redacted analysis. Without one, the report's `error` says why.

    A withdrawn report has none, so that no view can give it a verdict. Its `text` is the redacted one.
    """

    report: Report
    analysis: Analysis | None


def batches(reports: Iterable[Report]) -> Iterator[list[Report]]:
    """The reports in lists that are bounded in number and in length."""
    return bounded_batches(reports, _length, _BATCH_LENGTH, _BATCH_SIZE)


def failure_reason(error: Exception) -> str:
    """Only our own messages are known to hold no report text."""
    return str(error) if isinstance(error, InputError) else f"the pipeline failed ({type(error).__name__})"


class Engine:
    """A loaded pipeline, in flat memory. One that holds only our stages is run with no Doc, which is quicker.

    Only the corpus page needs terms, so with no Doc they are made only if `with_terms` is set.
    """

    def __init__(self, load: Callable[[], "Language"], *, with_terms: bool = False) -> None:
        self._load, self._with_terms = load, with_terms
        self._start()

    def _start(self) -> None:
        self.nlp = self._load()
        self.stages = _stages_of(self.nlp, self._with_terms)
        self._most_words, self._zones = len(self.nlp.vocab.strings) + _WORDS_KEPT, 0

    def read(self, reports: Iterable[Report]) -> Iterator[Outcome]:
        """Each report's outcome, in order."""
        size = _BATCH_SIZE if self.stages is None else max(stage.most_docs for stage in self.stages)
        for batch in bounded_batches(reports, _length, _BATCH_LENGTH, size):
            answers = iter(self._analyses_or_reasons([report for report in batch if not report.error]))
            for report in batch:
                answer = report.error or next(answers)
                if isinstance(answer, str):
                    yield Outcome(report._replace(text="", error=answer), None)
                elif report.is_withdrawn:
                    yield Outcome(report._replace(text=answer.safe_text(), error=WITHDRAWN), None)
                else:
                    yield Outcome(report, answer)

    def read_text(self, text: str) -> Analysis:
        """For a text that is no report, such as a query."""
        return self._analyse([Report(text, "", 0, {})])[0]

    def _analyses_or_reasons(self, reports: Sequence[Report]) -> Sequence[Analysis | str]:
        if len(reports) > 1:
            # A component that works in batches cannot tell which report failed, so they then go one by one.
            with suppress(Exception):
                return self._analyse(reports)
        answers: list[Analysis | str] = []
        for report in reports:
            try:
                answers += self._analyse([report])
            except Exception as error:
                answers.append(failure_reason(error))
        return answers

    def _analyse(self, reports: Sequence[Report]) -> list[Analysis]:
        if self.stages is None:
            with self._forgetting_words():
                analyses = _through_spacy(self.nlp, reports)
        else:
            analyses = [Analysis(report.text, report.identifiers, report.patient) for report in reports]
            for stage in self.stages:
                stage.read(analyses)
        if any(analysis.identifiers is None for analysis in analyses):
            raise InputError("the report was not redacted")
        return analyses

    def _forgetting_words(self) -> AbstractContextManager[Any]:
        """spaCy keeps every word that it has seen, except in a memory zone, where it also caches no tokens.

        So the common words are learnt outside one, and the endless names and numbers after them are
        forgotten. Its hash tables still grow with each forgotten word, so now and then it is loaded anew.
        """
        if self._zones >= _ZONES_A_PIPELINE:
            del self.nlp
            self._start()
        if len(self.nlp.vocab.strings) <= self._most_words:
            return nullcontext()
        self._zones += 1
        return self.nlp.memory_zone()


def _length(report: Report) -> int:
    return len(report.text)


def _stages_of(nlp: "Language", with_terms: bool) -> "list[StageComponent] | None":
    """The pipeline's components, if they give the same results with no Doc."""
    from spacy_clinnlp.pipeline.base import StageComponent
    from spacy_clinnlp.pipeline.redact import Redactor
    from spacy_clinnlp.pipeline.sentences import Sentences
    from spacy_clinnlp.pipeline.terms import NegationPrefix

    stages: list[Any] = [pipe for _, pipe in nlp.pipeline]
    if not stages or not all(isinstance(pipe, StageComponent) and not pipe.needs_doc for pipe in stages):
        return None
    readers = [stage for stage in stages if not isinstance(stage, Redactor)]
    if readers and not isinstance(readers[0], Sentences):
        return None
    return [stage for stage in stages if with_terms or not isinstance(stage, NegationPrefix)]


def _through_spacy(nlp: "Language", reports: Sequence[Report]) -> list[Analysis]:
    from spacy_clinnlp.storing.detach import detached

    docs = (_make_doc(nlp, report) for report in reports)
    analyses = list(map(detached, nlp.pipe(docs) if len(reports) > 1 else map(nlp, docs)))
    if len(analyses) != len(reports):
        # Every later result would go to the wrong row.
        raise InputError("a component dropped the report")
    return analyses


def _make_doc(nlp: "Language", report: Report) -> "Doc":
    doc = nlp.make_doc(report.text)
    if report.identifiers:
        doc._.known_identifiers = list(report.identifiers)
    if report.patient:
        doc._.patient_id = report.patient
    return doc
