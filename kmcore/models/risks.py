"""Share a forecast's leavers among people, by their tenure and their Cox ratios."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.ranking import rank_among
from kmcore.compare.risk_sets import sum_from_end
from kmcore.construct import Rows
from kmcore.counts import TIE_TOLERANCE, Counts, sum_by
from kmcore.follow_up import observed_until
from kmcore.grouping import EVERYONE, Grouping
from kmcore.lifetimes import Lifetimes
from kmcore.models.combination import Combined
from kmcore.models.fitting import Fit
from kmcore.regression import TraitModel, fit_traits

CLEAR = 0.05
"""A column counts below this p-value. Others would add only noise to people's chances."""

_MOST_FITTED = 100_000
_MOST_KNOTS = 2000
_LARGEST_LOG_RATIO = 20


class Baseline(NamedTuple):
    """The churn of someone whose ratio is 1: everyone's, over the mean ratio of those at risk."""

    fit: Fit | Combined
    knots: Floats
    mean_ratios: Floats
    """From each knot on."""

    def hazard(self, time: Floats) -> Floats:
        at_knots = -self.fit.log_staying(self.knots)
        so_far = np.append(0, np.cumsum(np.diff(at_knots) / self.mean_ratios[:-1]))
        knot = np.searchsorted(self.knots, time, side="right") - 1
        since = -self.fit.log_staying(time) - at_knots[knot]
        return np.asarray(so_far[knot] + since / self.mean_ratios[knot])

    def between(self, age: Floats, ahead: float) -> Floats:
        ages, place = np.unique(age, return_inverse=True)
        return np.asarray(np.maximum(self.hazard(ages + ahead) - self.hazard(ages), 0)[place])


@dataclass(frozen=True, eq=False)
class Risks:
    lifetimes: Lifetimes
    model: TraitModel | None
    """None where no column clearly tells who leaves."""
    baseline: Baseline

    def hazards(self, rows: Ints, age: Floats, ahead: float) -> Floats:
        """The churn that these rows' people meet in the time ahead, if they are of this age."""
        return _ratios(self.model, rows) * self.baseline.between(age, ahead)

    def leavers(self, rows: Ints, ahead: float) -> float:
        """How many of these rows' people would leave, going by their own ratios alone."""
        active = self.lifetimes.rows.take(rows)
        hazards = self.hazards(rows, np.asarray(active.duration, float), ahead)
        return float(people_in(active) @ -np.expm1(-hazards))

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
    columns = [
        entry.column
        for entry in rank_among(lifetimes, kept).ranked
        if entry.adjusted_p < CLEAR and entry.column not in ignored
    ]
    model = fit_traits(lifetimes, columns, kept) if columns else None
    rows = np.flatnonzero(kept)
    baseline = _baseline(fit, counts, lifetimes.rows.take(rows), _ratios(model, rows))
    return Risks(lifetimes, model if model and model.traits else None, baseline)


def counts_of(lifetimes: Lifetimes, kept: Bools) -> Counts:
    return Grouping(np.where(kept, 0, -1), [EVERYONE]).counts(lifetimes)[EVERYONE]


def people_in(rows: Rows) -> Floats:
    return np.ones(len(rows.duration)) if rows.count is None else rows.count


def _ratios(model: TraitModel | None, rows: Ints) -> Floats:
    if model is None:
        return np.ones(len(rows))
    logs = model.linear_predictor(rows).clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)
    return np.asarray(np.exp(logs))


def _baseline(fit: Fit | Combined, counts: Counts, rows: Rows, ratios: Floats) -> Baseline:
    steps = counts.time[counts.time < observed_until(counts)]
    knots = np.union1d(0.0, steps[:: len(steps) // _MOST_KNOTS + 1])

    def at_risk(weights: Floats) -> Floats:
        """Just after each knot."""

        def beyond(times: Floats) -> Floats:
            passed = np.searchsorted(knots, times * (1 - TIE_TOLERANCE))
            return sum_from_end(sum_by(passed, weights, len(knots) + 1))[1:]

        there = beyond(np.asarray(rows.duration, float))
        return there if rows.entry is None else there - beyond(rows.entry)

    people = people_in(rows)
    heads, risk = at_risk(people), at_risk(people * ratios)
    anyone = (heads > 1e-6) & (risk > 0)
    return Baseline(fit, knots, np.divide(risk, heads, out=np.ones(len(knots)), where=anyone))
