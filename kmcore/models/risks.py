"""Share a forecast's leavers among people, by their tenure and their Cox ratios."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.counts import Counts
from kmcore.grouping import EVERYONE, Grouping
from kmcore.lifetimes import Lifetimes
from kmcore.models.baseline import Baseline, baseline_of, people_in
from kmcore.models.combination import Combined
from kmcore.models.fitting import Fit
from kmcore.models.ratios import Ratios, ratios_of
from kmcore.regression import TraitModel

_MOST_FITTED = 100_000
_MOST_COMPARED = 20_000


@dataclass(frozen=True, eq=False)
class Risks:
    lifetimes: Lifetimes
    ratios: Ratios
    baseline: Baseline

    @property
    def model(self) -> TraitModel | None:
        return self.ratios.model

    def hazards(self, rows: Ints, age: Floats, ahead: float) -> Floats:
        """The churn that these rows' people meet in the time ahead, if they are of this age."""
        ages, place = np.unique(age, return_inverse=True)
        now, later = self.baseline.hazard(ages), self.baseline.hazard(ages + ahead)
        edges = np.append(self.baseline.hazard(self.ratios.starts), np.inf)
        logs, total = self.ratios.logs(rows), np.zeros(len(rows))
        for power, (first, last) in zip(self.ratios.powers, pairwise(edges), strict=True):
            in_band = np.maximum(np.minimum(later, last) - np.maximum(now, first), 0)
            total += np.exp(power * logs) * in_band[place]
        return total

    def mix(self, rows: Ints, ahead: float) -> float:
        """How many of these rows' people would leave by their traits, for each one by tenure."""
        if self.model is None:
            return 1.0
        if len(rows) > _MOST_COMPARED and self.lifetimes.rows.count is None:
            rows = np.random.default_rng(0).choice(rows, _MOST_COMPARED, replace=False)
        everyone = self.baseline._replace(mean_ratios=np.ones(len(self.baseline.knots)))
        active = self.lifetimes.rows.take(rows)
        age = np.asarray(active.duration, float)
        by_traits, by_tenure = (
            float(people_in(active) @ -np.expm1(-risks.hazards(rows, age, ahead)))
            for risks in (self, Risks(self.lifetimes, Ratios(None), everyone))
        )
        return by_traits / by_tenure if by_tenure else 1.0

    def chances(self, rows: Ints, ahead: float, total: float) -> Floats:
        """Of leaving in the time ahead, for each of these rows' people. They sum to `total`."""
        active = self.lifetimes.rows.take(rows)
        hazards = self.hazards(rows, np.asarray(active.duration, float), ahead)
        people, scale = people_in(active), 0.0
        for _ in range(100):  # The sum is concave in the scale, so Newton's steps never overshoot.
            staying = people * np.exp(-scale * hazards)
            missing, slope = total - (people - staying).sum(), staying @ hazards
            if missing <= 1e-9 * total or slope <= 1e-12:
                break
            scale += missing / slope
        return np.asarray(-np.expm1(-scale * hazards))


def risks_of(
    lifetimes: Lifetimes,
    kept: Bools,
    counts: Counts,
    fit: Fit | Combined,
    ignored: Collection[str] = (),
) -> Risks:
    """Learn from the `kept` rows, whose `counts` have the forecast `fit`."""
    if (number := np.count_nonzero(kept)) > _MOST_FITTED and lifetimes.rows.count is None:
        kept = kept & (np.random.default_rng(0).random(len(kept)) < _MOST_FITTED / number)
    ratios, rows = ratios_of(lifetimes, kept, ignored), np.flatnonzero(kept)
    baseline = baseline_of(fit, counts, lifetimes.rows.take(rows), ratios, ratios.logs(rows))
    return Risks(lifetimes, ratios, baseline)


def counts_of(lifetimes: Lifetimes, kept: Bools) -> Counts:
    return Grouping(kept.astype(np.int8) - 1, [EVERYONE]).counts(lifetimes)[EVERYONE]
