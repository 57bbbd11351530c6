"""The reviewed reports as a sample of their table, and what it cannot show."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spacy_clinnlp.corrections.reviews import Draw, Review
from spacy_clinnlp.evaluation.weighting import Strata


class Sample(NamedTuple):
    """The reviews of each report that counts. `draws` has one for each such report, or none at all."""

    by_row: dict[int, list[Review]]
    draws: list[Draw]
    total: int
    warnings: list[str]

    @property
    def strata(self) -> Strata | None:
        """None if the reports are scored as they are."""
        kinds = list(dict.fromkeys(self.draws))
        if len(kinds) < 2:
            return None
        sizes = np.array([draw.stratum_size for draw in kinds])
        return Strata(np.array(list(map(kinds.index, self.draws))), sizes)

    @property
    def read(self) -> dict[Draw, int]:
        """How many reports of each stratum were judged, the smallest stratum first."""
        return Counter(sorted(self.draws, key=lambda draw: draw.stratum_size))

    def described(self) -> dict[str, object]:
        strata = [
            {
                "name": draw.stratum,
                "reports": draw.stratum_size,
                "read": read,
                "weight": round(draw.stratum_size / read, 4),
            }
            for draw, read in self.read.items()
        ]
        return {"reports": self.total, "read": len(self.by_row), "strata": strata}


def sample_of(by_row: Mapping[int, list[Review]], total: int, rules: str) -> Sample:
    """Weights hold only within one draw, so reports that are not of the largest are left out."""
    designs = {
        row: {_design(one): one.draw for one in reviews if one.draw} for row, reviews in by_row.items()
    }
    counts = Counter(design for own in designs.values() for design in own)
    warnings = []
    if any(review.rules not in ("", rules) for reviews in by_row.values() for review in reviews):
        warnings.append(
            "The rules have changed since these reports were reviewed. If the change was made for their "
            "errors, the scores flatter it: publish those of a fresh sample, with another --seed."
        )
    if not counts:
        if len(by_row) < total:
            warnings.append(
                f"Only {len(by_row):,} of {total:,} reports were judged, and they were not drawn with "
                "--sample. The scores describe those reports alone."
            )
        return Sample(dict(sorted(by_row.items())), [], total, warnings)
    (design, _), *_ = counts.most_common(1)
    draws = {row: own[design] for row, own in sorted(designs.items()) if design in own}
    if outside := len(by_row) - len(draws):
        warnings.append(f"{outside:,} judged report(s) are not of the largest sample, and are left out.")
    warnings += _gaps(Counter(draws.values()))
    return Sample({row: by_row[row] for row in draws}, list(draws.values()), total, warnings)


def _design(review: Review) -> tuple[object, ...]:
    # Strata are the rules' own answers.
    draw = review.draw
    is_stratified = draw and draw.stratum_size < draw.population
    return (draw and draw.sample, draw and draw.population, is_stratified and review.rules)


def _gaps(read: Counter[Draw]) -> list[str]:
    population = next(iter(read)).population
    covered = sum(draw.stratum_size for draw in read)
    unread = sum(round(draw.stratum_size / draw.weight) - count for draw, count in read.items())
    warnings = []
    if covered < population:
        warnings.append(
            f"No report was judged in some strata, so the scores hold for only {covered:,} of {population:,} "
            "reports. They may be far from the whole table's."
        )
    if unread > 0:
        warnings.append(
            f"{unread:,} drawn report(s) were not judged. The others stand for them, which is fair only "
            "if they were not passed over for what they say."
        )
    return warnings
