"""Hide what came after a cut, fit on the rest, and see how far each model misses."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.curve import Curve, kaplan_meier
from kmcore.display import number
from kmcore.errors import DataError
from kmcore.follow_up import observed_until
from kmcore.immutable import Immutable, read_only
from kmcore.models.agreement import fitted_share
from kmcore.models.combination import COMBINED, Combined
from kmcore.models.fitted_models import FittedModels, fit_models
from kmcore.models.fitting import Fit

DEFAULT_SHARE = 0.6
"""Of the follow-up, that a back-test gets to see."""


@dataclass(frozen=True, eq=False)
class BackTest(Immutable):
    """The models as fitted at a cut, beside what happened afterwards."""

    cut: float
    before: FittedModels
    """All that could be known at the cut."""
    time: float
    """The last time with enough people at risk, where the miss is judged."""
    actual: float
    misses: dict[str, float]
    """The combined forecast's share at `time`, and each fit's, minus the actual one."""

    @property
    def fits(self) -> dict[str, Fit | Combined]:
        return read_only({COMBINED: self.before.combined, **self.before.fits})

    @property
    def failures(self) -> dict[str, str]:
        return self.before.failures

    def range(self, times: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The range that a forecast made at the cut would have given."""
        projection = self.before.projection(COMBINED, times, level)
        return projection.low, projection.high


def back_test(counts: Counts, cut: float) -> BackTest:
    """Fit the models to what was known at a cut, and see how far each misses what followed.

    Parameters
    ----------
    counts
        The people of one group.
    cut
        The time after which everything is hidden.

    Returns
    -------
    The fits and their misses at `observed_until`. It is a `DataError` if the cut is not before that
    time, or leaves too little to fit.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> test = back_test(from_cohorts([[100, 50, 40]]), cut=1)
    >>> test.actual, round(test.misses["exponential"], 2)  # It expects 25%.
    (0.4, -0.15)
    """
    time = observed_until(counts)
    if not 0 < cut < time or not counts.period_edge(cut):
        if time <= (counts.period_length if counts.whole_periods else 0):
            raise DataError("The follow-up is too short to hide a part of it for a back-test.")
        raise DataError(
            f"The cut is at {cut:g}. Put it after the start and before {number(time)}, "
            "the last time with enough people to judge a forecast by."
        )
    cut = counts.period_edge(cut)
    try:
        before = fit_models(truncated(counts, cut))
    except DataError as error:
        raise DataError(f"Up to the cut at {number(cut)}: {error} Try a later cut.") from None
    curve = kaplan_meier(counts.of_people())
    actual = curve.at(time).value
    misses = {COMBINED: before.combined.survival(time) - actual}
    return BackTest(cut, before, time, actual, misses | misses_at(time, before.fits, curve))


def misses_at(time: float, fits: dict[str, Fit], curve: Curve) -> dict[str, float]:
    actual = curve.at(time).value
    return {name: float(fitted_share(fit, curve, time)) - actual for name, fit in fits.items()}


def default_cut(counts: Counts) -> float:
    """Where to cut the follow-up for a back-test.

    Parameters
    ----------
    counts
        The people of one group.

    Returns
    -------
    60% of `observed_until`, rounded down if the times are whole.

    Examples
    --------
    >>> from kmcore import from_durations
    >>> default_cut(from_durations([4, 12], [1, 0], count=[50, 50]))
    7.0
    """
    cut = cut_near(counts, DEFAULT_SHARE * observed_until(counts))
    return float(math.floor(cut)) if cut >= 1 and counts.has_whole_times else cut


def cut_near(counts: Counts, time: float) -> float:
    """A table may skip periods, so it is cut at one that it has."""
    if not counts.whole_periods:
        return time
    steps = np.searchsorted(counts.time, time * (1 + TIE_TOLERANCE), side="right")
    return float(counts.time[steps - 1] if steps else counts.period_edge(time))


def truncated(counts: Counts, cut: float) -> Counts:
    """The counts as they were known at `cut`.

    Parameters
    ----------
    counts
        The people of one group.
    cut
        The time after which everything is hidden.

    Returns
    -------
    Counts in which whoever was still there at the cut is censored then.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> known = truncated(from_cohorts([[100, 80, 40]]), cut=1)
    >>> known.events.tolist(), known.censored.tolist()
    ([20.0], [80.0])
    """
    if not cut >= 0:
        raise DataError(f"The cut is at {cut:g}. Give a time of 0 or more.")
    if cut >= counts.last_time:
        return counts
    cut = counts.period_edge(cut)
    step = int(np.searchsorted(counts.time, cut * (1 - TIE_TOLERANCE)))
    events = counts.events[step] if counts.time[step] <= cut * (1 + TIE_TOLERANCE) else 0.0
    at_risk = counts.at_risk[step]
    if not step and not at_risk:
        raise DataError(f"Nobody had entered by time {number(cut)}.")

    def ending(column: Floats, last: float) -> Floats:
        return np.append(column[:step], last) if at_risk else column[:step]

    time = ending(counts.time, cut)
    return counts.with_steps(
        time=time,
        entered=ending(counts.entered, 0) if counts.has_late_entry else counts.entered[: len(time)],
        events=ending(counts.events, events),
        censored=ending(counts.censored, at_risk - events),
    )
