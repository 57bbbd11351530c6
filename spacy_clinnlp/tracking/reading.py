"""From a report's analysis to what tracking keeps of it. This runs in the workers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine, failure_reason
from spacy_clinnlp.jobs.models import ModelOptions, load_model, pipes_made_by
from spacy_clinnlp.jobs.tasks import Layout, Result, RowMaker
from spacy_clinnlp.tables.records import Report
from spacy_clinnlp.text.shown import ShownText
from spacy_clinnlp.tracking.lesions import Mentioned, join_mentions
from spacy_clinnlp.tracking.studies import Advice, Place, Reading, Sighting

READING = "reading"
_LONGEST_QUOTE = 300
# A sentence's words before a finding that the reader already knows: "The previously seen [nodule]".
_DEFINITE = re.compile(r"(?:the|this)\s+(?:(?!an?\s|another\s)[\w-]+\s+){0,6}", re.IGNORECASE)


@dataclass(frozen=True)
class Tracking:
    model: ModelOptions

    def start(self) -> "StudyReader":
        return StudyReader(self.model)


class StudyReader(RowMaker):
    """Each result's row holds a `Reading`."""

    layout = Layout({READING: Reading}, {})

    def __init__(self, model: ModelOptions) -> None:
        self.engine = Engine(partial(load_model, model))
        for factory in ("clinnlp_findings", "clinnlp_assertion"):
            if not pipes_made_by(self.engine.nlp, factory):
                raise InputError(f"track needs {factory}, which {model.name} does not have.")
        self._findings = pipes_made_by(self.engine.nlp, "clinnlp_findings")[0].stage

    def __call__(self, reports: Iterable[Report]) -> list[Result]:
        results = []
        for report, analysis in self.engine.read(reports):
            try:
                row = {} if analysis is None else {READING: self._reading(analysis, report.exam)}
                results.append(Result(row, [], report.error))
            except Exception as error:
                results.append(Result({}, [], failure_reason(error)))
        return results

    def _reading(self, analysis: Analysis, exam_name: str) -> Reading:
        exam = self._findings.exam_of(analysis, exam_name)
        advised = [one for one in analysis.recommendations if one.is_imaging and not one.is_negated]
        followed = [analysis.followed_up(one) for one in advised]
        wanted = {finding.id for findings in followed for finding in findings}
        findings = [one for one in analysis.findings or () if one.id in wanted or self._may_be_lesion(one)]
        if not advised and not any(one.size_mm for one in findings):
            return Reading(exam)
        text = ShownText(analysis)
        sightings, indices = join_mentions([self._mentioned(text, one) for one in findings])
        index_of = {one.id: index for one, index in zip(findings, indices, strict=True)}
        advice = [
            self._advice(text, one, tuple(dict.fromkeys(index_of[finding.id] for finding in own)))
            for one, own in zip(advised, followed, strict=True)
        ]
        return Reading(exam, sightings, list(_without_repeats(advice)))

    def _may_be_lesion(self, finding: Mention) -> bool:
        kind = self._findings.kinds.by_name.get(finding.origin)
        if finding.status not in ("present", "uncertain") or (kind and kind.is_device):
            return False
        return finding.size_mm is not None or bool(kind and kind.rule.followed_up)

    def _mentioned(self, text: ShownText, finding: Mention) -> Mentioned:
        kinds, stated = self._findings.kinds, text.attributes(finding).get
        kind = kinds.by_name.get(finding.origin)
        part = kinds.anatomy.parts.get(stated("anatomy") or stated("organ"))
        sighting = Sighting(
            finding.label,
            stated("observation") or finding.label,
            bool(kind and kind.rule.followed_up),
            Place(part, stated("side"), stated("location"), stated("level")),
            stated("size_mm"),
            stated("prior_size_mm"),
            stated("change"),
        )
        analysis = text.analysis
        opening, end = analysis.sentence_around(finding.start, finding.end)
        refers_back = bool(_DEFINITE.fullmatch(analysis.text, opening, finding.start))
        opening, end = max(opening, finding.start - _LONGEST_QUOTE), min(end, finding.end + _LONGEST_QUOTE)
        size_at = None
        if finding.size and analysis.text.count(finding.size, opening, end) == 1:
            size_at = analysis.text.index(finding.size, opening, end)
        return Mentioned(sighting, analysis.section_at(finding.start), refers_back, size_at)

    def _advice(self, text: ShownText, mention: Mention, findings: tuple[int, ...]) -> Advice:
        return Advice(
            tuple(filter(None, [mention.modality, *mention.other_modalities])),
            self._findings.kinds.anatomy.parts.get(mention.anatomy),
            mention.side,
            mention.earliest_days or 0,
            mention.interval_days,
            mention.due_month,
            mention.is_hypothetical,
            findings,
            text.line(mention.start, min(mention.end, mention.start + _LONGEST_QUOTE)),
        )


def _without_repeats(advice: list[Advice]) -> Iterator[Advice]:
    """The impression often repeats advice from the findings, with or without its time."""
    by_subject: dict[object, dict[object, Advice]] = {}
    for one in advice:
        by_time = by_subject.setdefault((one.modalities, one.findings or one.part), {})
        by_time.setdefault((one.interval_days, one.due_month), one)
    for by_time in by_subject.values():
        yield from (one for time, one in by_time.items() if time != (None, None) or len(by_time) == 1)
