"""How many of the people who are active today will leave in the coming periods."""

from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.estimate import Estimate, z_score
from kmcore.immutable import Immutable
from kmcore.models.combination import Combined, doubt
from kmcore.models.condensing import condensed
from kmcore.models.fitting import Fit
from kmcore.models.intervals import log_log_limits
from kmcore.models.value import require_positive

MAX_PERIODS = 1000
_MOST_AGES = 4000
_CALENDAR_DRIFT = 0.4
"""The standard deviation of the log of churn at a known age, one length of the follow-up ahead."""


@dataclass(frozen=True)
class ExpectedLeavers(Immutable):
    """Intervals are for the numbers that will be seen: the forecast's doubt, and chance."""

    active: float
    by_period: list[Estimate]
    total: Estimate


def expected_leavers(
    fit: Fit | Combined, active: Counts, *, period: float = 1.0, periods: int, level: float = 0.95
) -> ExpectedLeavers:
    """How many of those who are still there will leave, going on from their present ages.

    Parameters
    ----------
    fit
        The combined forecast, which gives its range, or one model, which is taken to be right.
    active
        Counts whose censored people are those still there.
    period
        The length of one period, in the counts' unit.
    periods
        How many periods to look ahead, from 1 to 1,000.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    The number active now, and how many of them leave in each period and in all.

    Examples
    --------
    >>> from kmcore import fit, from_cohorts
    >>> counts = from_cohorts([[800, 400, 200, 100]])
    >>> coming = expected_leavers(fit(counts, "exponential"), counts, periods=2)
    >>> coming.active, [round(each.value) for each in coming.by_period]
    (100.0, [50, 25])
    """
    require_positive("period", period)
    if not 1 <= periods <= MAX_PERIODS or periods % 1:
        raise DataError(f"Give a whole number of periods from 1 to {MAX_PERIODS:,}, not {periods}.")
    active.require_sizes("The table holds shares, not people. Give cohort sizes to count leavers.")
    if isinstance(fit, Combined):
        return _by_forecast(fit, active, period * np.arange(periods + 1.0), level)
    age, people = _ages(active)
    time = age + period * np.arange(periods + 1)[:, None]
    log, errors = fit.log_staying(time), fit.errors(time)
    staying = np.exp(log - log[0])
    slopes = (staying * (errors - errors[:, :1])) @ people
    by_period = _estimates(staying[:-1] - staying[1:], np.diff(slopes), people, level)
    (total,) = _estimates(1 - staying[-1:], slopes[:, -1:], people, level)
    return ExpectedLeavers(float(active.censored.sum()), by_period, total)


def _by_forecast(
    forecast: Combined, active: Counts, ahead: Floats, level: float
) -> ExpectedLeavers:
    age, people = _typical_ages(active)
    time = age + ahead[:, None]
    within, variance = forecast.hazard_within(time), forecast.variance_within(time)
    beyond = np.array(forecast.range_beyond(time, level))
    so_far = within + beyond[0]

    def between(first: int, last: int) -> Estimate:
        there = people * np.exp(so_far[0] - so_far[first])
        seen = within[last] - within[first]
        sampling = _std_err_of_sum(variance[first], variance[last], there) / (there @ seen or 1)
        # Churn at the ages that were seen can drift with the calendar, as it can with age.
        factor = doubt(
            sampling, _CALENDAR_DRIFT, np.asarray(ahead[last] / forecast.follow_up), level
        )
        hazards = np.outer([1, 1 / factor, factor], seen) + beyond[:, last] - beyond[:, first]
        chances = -np.expm1(-np.maximum(hazards, 0)) * there / people
        expected, least, most = chances @ people
        down, up = max(expected - least, 0), max(most - expected, 0)
        # Chance is lopsided for a few leavers, and is there even if the curve is flat.
        chance = (chances[0] * (1 - chances[0])) @ people
        margins = np.hypot([down, up], z_score(level) * np.sqrt([chance, chance + 1]))
        lower, upper = np.clip(np.round(expected + margins * [-1, 1]), 0, people.sum())
        return Estimate(*map(float, (expected, min(lower, expected), max(upper, expected))))

    by_period = [between(step - 1, step) for step in range(1, len(ahead))]
    totals = [between(0, step) for step in range(1, len(ahead))]
    total = totals[-1]._replace(lower=max(each.lower for each in totals))  # Nobody comes back.
    return ExpectedLeavers(float(active.censored.sum()), by_period, total)


def _typical_ages(active: Counts) -> tuple[Floats, Floats]:
    """Real ages, since a curve's steps allow no smoothing; of very many, evenly spaced ones."""
    age, people = active.time[active.censored > 0], active.censored[active.censored > 0]
    if len(age) <= _MOST_AGES:
        return age, people
    share = people.sum() / _MOST_AGES
    middles = np.searchsorted(np.cumsum(people), (np.arange(_MOST_AGES) + 0.5) * share)
    return age[middles], np.full(_MOST_AGES, share)


def _std_err_of_sum(start: Floats, end: Floats, people: Floats) -> float:
    """Of people's churn between two points of Greenwood's sum. A step counts for all it holds."""
    points = np.append(start, end)
    order = np.argsort(points)
    passing = np.cumsum(np.append(people, -people)[order])[:-1]
    return float(np.sqrt(np.square(passing) @ np.diff(points[order])))


def _ages(active: Counts) -> tuple[Floats, Floats]:
    newcomers = int(active.time[0] == 0)  # Age 0 has no log to condense by.
    age, (people,) = condensed(active.time[newcomers:], [active.censored[newcomers:]])
    age, people = (
        np.append(active.time[:newcomers], age),
        np.append(active.censored[:newcomers], people),
    )
    return age[people != 0], people[people != 0]


def _estimates(chances: Floats, errors: Floats, people: Floats, level: float) -> list[Estimate]:
    """One for each row of `chances`, which has each age's chance of leaving."""
    everyone = round(people.sum())
    expected = np.clip(chances @ people, 0, everyone)
    chance_margin = z_score(level) * np.sqrt(np.maximum((chances * (1 - chances)) @ people, 0))
    with np.errstate(all="ignore"):
        std_err = np.linalg.norm(errors, axis=0) / expected
        limits = log_log_limits(np.log(expected / everyone), std_err, level)
        down, up = np.hypot(np.nan_to_num(everyone * np.exp(limits)) - expected, chance_margin)
    lower, upper = np.clip(np.round([expected - down, expected + up]), 0, everyone)
    rows = np.column_stack([expected, np.minimum(lower, expected), np.maximum(upper, expected)])
    return [Estimate(*row) for row in rows.tolist()]
