"""The churn at each tenure of someone whose Cox ratio is 1."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.compare.risk_sets import sum_from_end
from kmcore.construct import Rows
from kmcore.counts import TIE_TOLERANCE, Counts, sum_by
from kmcore.follow_up import observed_until
from kmcore.models.combination import Combined
from kmcore.models.fitting import Fit
from kmcore.models.ratios import Ratios

_MOST_KNOTS = 2000
_STRETCHES = 36


class Baseline(NamedTuple):
    """Everyone's churn, over the mean ratio of those at risk."""

    fit: Fit | Combined
    knots: Floats
    mean_ratios: Floats
    trust: Floats
    """From each knot on, the weight of the fit's own churn. Its smooth shape has the rest."""

    def hazard(self, time: Floats) -> Floats:
        weights = np.array([self.trust, 1 - self.trust]) / self.mean_ratios
        at_knots = _hazards(self.fit, self.knots)
        steps = (np.diff(at_knots) * weights[:, :-1]).sum(axis=0)
        knot = np.searchsorted(self.knots, time, side="right") - 1
        since = (_hazards(self.fit, time) - at_knots[:, knot]) * weights[:, knot]
        return np.asarray(np.append(0, np.cumsum(steps))[knot] + since.sum(axis=0))


def baseline_of(
    fit: Fit | Combined, counts: Counts, rows: Rows, ratios: Ratios, logs: Floats
) -> Baseline:
    """`logs` are those of the rows' ratios."""
    until = observed_until(counts)
    steps = counts.time[counts.time < until]
    knots = np.union1d([*ratios.starts, until], steps[:: len(steps) // _MOST_KNOTS + 1])
    gone_by = np.searchsorted(knots, rows.duration * (1 - TIE_TOLERANCE))
    there_by = None
    if rows.entry is not None:
        there_by = np.searchsorted(knots, rows.entry * (1 - TIE_TOLERANCE))

    def at_risk(weights: Floats) -> Floats:
        """Just after each knot."""

        def beyond(passed: Ints) -> Floats:
            return sum_from_end(sum_by(passed, weights, len(knots) + 1))[1:]

        return beyond(gone_by) if there_by is None else beyond(gone_by) - beyond(there_by)

    # Too few are at risk from `until` on, so those just before it stand in.
    people, seen = people_in(rows), int(np.searchsorted(knots, until))
    known = np.minimum(np.arange(len(knots)), max(seen - 1, 0))
    heads, risk = at_risk(people)[known], np.zeros(len(knots))
    for start, power in zip(ratios.starts, ratios.powers, strict=True):
        risk = np.where(knots >= start, at_risk(people * np.exp(power * logs))[known], risk)
    anyone = (heads > 1e-6) & (risk > 0)
    mean_ratios = np.divide(risk, heads, out=np.ones(len(knots)), where=anyone)
    trust = np.ones(len(knots))
    if seen:
        trust[:seen] = _trust(fit, knots[: seen + 1], heads[:seen])
    return Baseline(fit, knots, mean_ratios, trust)


def people_in(rows: Rows) -> Floats:
    return np.ones(len(rows.duration)) if rows.count is None else rows.count


def _hazards(fit: Fit | Combined, time: Floats) -> Floats:
    """The churn that adds up by the fit, and by its best smooth shape."""
    if isinstance(fit, Fit):
        return np.array([-fit.log_staying(time)] * 2)
    return -np.array(
        [fit.log_staying(time), fit.shapes[0].log_staying(np.minimum(time, fit.until))]
    )


def _trust(fit: Fit | Combined, knots: Floats, at_risk: Floats) -> Floats:
    """How much of the curve's departure from the smooth shape is real, between each two knots.

    Without this, the tenures at which a few more happened to leave would top the list. It is an
    empirical Bayes estimate, so waves of renewals that exceed chance are kept.
    """
    stretch = (knots[:-1] / knots[-1] * _STRETCHES).astype(int)
    leavers = np.maximum(at_risk * np.diff(_hazards(fit, knots)), 0)
    seen, expected = (sum_by(stretch, each, _STRETCHES) for each in leavers)
    excess = ((np.square(seen - expected) - seen) / (expected + 1)).sum()
    variance = max(excess, 0) / (expected.sum() + 1)
    return np.asarray((1 - 1 / (1 + variance * expected))[stretch])
