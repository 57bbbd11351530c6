"""A stratified sample, which holds enough of a rare finding to measure it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import tee

from tqdm import tqdm

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.reviews import VERDICT, Draw, is_yes, label_key
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.report.verdicts import VERDICTS, verdict_of
from spacy_clinnlp.tables.records import Report

# With one report, a stratum's error rate has no spread.
_FEWEST_IN_A_STRATUM = 2


def strata_of(
    engine: Engine, numbered: Iterable[tuple[int, Report]], labels: Sequence[str]
) -> dict[int, str]:
    """Each row's stratum: the rarest of the labels that it affirms, or else its verdict."""
    rows, reports = tee(numbered)
    outcomes = tqdm(engine.read(report for _, report in reports), unit=" reports", leave=False, disable=None)
    found = {
        row: (_affirmed(analysis, labels), VERDICTS[verdict_of(analysis)].lower())
        for (row, _), (report, analysis) in zip(rows, outcomes, strict=True)
        if analysis is not None and not report.error
    }
    counts = Counter(label for affirmed, _ in found.values() for label in affirmed)
    rest = "other " if counts else ""
    return {
        row: min(affirmed, key=counts.__getitem__, default=rest + verdict)
        for row, (affirmed, verdict) in found.items()
    }


def _affirmed(analysis: Analysis, labels: Sequence[str]) -> list[str]:
    stated = [label for label, status in (analysis.labels or {}).items() if is_yes(status)]
    keys = set(map(label_key, [*stated, *(analysis.extras.get("predicted") or ())]))
    return [label for label in labels if label in keys and label != VERDICT]


def draw_sample(strata: Mapping[int, str], size: int, seed: int, design: str) -> dict[int, Draw]:
    """The drawn rows, in order. Strata get equal shares, and what a small one cannot use goes to the others.

    >>> drawn = draw_sample({row: "rare" if row < 4 else "common" for row in range(1, 101)}, 10, 0, "")
    >>> Counter((one.stratum, round(one.weight, 1)) for one in drawn.values())
    Counter({('common', 13.9): 7, ('rare', 1.0): 3})
    """
    members: defaultdict[str, list[int]] = defaultdict(list)
    for row, stratum in strata.items():
        members[stratum].append(row)
    if size < (fewest := min(_FEWEST_IN_A_STRATUM * len(members), len(strata))):
        raise InputError(f"--sample: these {len(members)} strata need at least {fewest} reports.")
    drawn: dict[int, Draw] = {}
    for done, (stratum, rows) in enumerate(sorted(members.items(), key=lambda item: len(item[1]))):
        share = min(len(rows), (size - len(drawn)) // (len(members) - done))
        draw = Draw(design, len(strata), stratum, len(rows), len(rows) / share)
        drawn.update(dict.fromkeys(random.Random(f"{seed} {stratum}").sample(rows, share), draw))
    return dict(sorted(drawn.items()))
