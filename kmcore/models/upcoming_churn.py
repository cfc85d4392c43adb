"""How many of the people who are active today will leave in the coming periods."""

from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.estimate import Estimate, z_score
from kmcore.immutable import Immutable
from kmcore.models.condensing import condensed
from kmcore.models.fitting import Fit
from kmcore.models.intervals import log_log_limits
from kmcore.models.value import require_positive

MAX_PERIODS = 1000


@dataclass(frozen=True)
class ExpectedLeavers(Immutable):
    """Intervals are for the numbers that will be seen: the fit's uncertainty, and chance."""

    active: float
    by_period: list[Estimate]
    total: Estimate


def expected_leavers(
    fit: Fit, active: Counts, *, period: float = 1.0, periods: int, level: float = 0.95
) -> ExpectedLeavers:
    """How many of those who are still there will leave, going on from their present ages.

    Parameters
    ----------
    fit
        The model of their churn.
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
    age, people = _ages(active)
    time = age + period * np.arange(periods + 1)[:, None]
    log, errors = fit.log_staying(time), fit.errors(time)
    staying = np.exp(log - log[0])
    slopes = (staying * (errors - errors[:, :1])) @ people
    by_period = _estimates(staying[:-1] - staying[1:], np.diff(slopes), people, level)
    (total,) = _estimates(1 - staying[-1:], slopes[:, -1:], people, level)
    return ExpectedLeavers(float(active.censored.sum()), by_period, total)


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
