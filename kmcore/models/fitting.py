"""Fit a model to counts by maximum likelihood."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.immutable import Immutable
from kmcore.models.definitions import MODELS, Model
from kmcore.models.intervals import log_log_limits
from kmcore.models.likelihood import Likelihood
from kmcore.models.optimiser import STEP, maximise

_LOG_LONGEST_TIME = 700.0
"""About the most that a float can hold."""


@dataclass(frozen=True, eq=False)
class Fit(Immutable):
    """A first drop at time 0, and a model of those who outlast it."""

    name: str
    log_likelihood: float
    theta: Floats
    covariance: Floats
    unit: float
    """The model's own unit of time, in the counts' unit."""
    start: float
    """The share still there just after time 0."""
    start_variance: float
    """Of the log of that share. It is NaN for shares of unknown size, and so is every band."""

    @property
    def model(self) -> Model:
        return MODELS[self.name]

    @property
    def title(self) -> str:
        return self.model.title

    @property
    def parameters(self) -> dict[str, float]:
        with np.errstate(all="ignore"):
            return self.model.parameters(self.theta, self.unit)

    @property
    def meaning(self) -> str:
        return self.model.meaning(self.parameters, self.start)

    @property
    def aic(self) -> float:
        return 2 * len(self.theta) - 2 * self.log_likelihood

    @overload
    def survival(self, times: float) -> float: ...
    @overload
    def survival(self, times: ArrayLike) -> Floats: ...
    def survival(self, times: ArrayLike) -> Floats | float:
        """The share still there just after each time.

        Parameters
        ----------
        times
            One time or several, in the counts' unit.

        Returns
        -------
        A number for one time, and an array for several.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> model = fit(from_cohorts([[800, 400, 200, 100]]), "exponential")
        >>> model.survival([1, 4]).round(4).tolist()
        [0.5, 0.0625]
        """
        time = np.asarray(times, float)
        with np.errstate(under="ignore"):
            share = np.where(time < 0, 1.0, self.start * np.exp(self.log_staying(time)))
        return share if time.ndim else float(share)

    def band(self, times: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The confidence interval of `survival` at each time, if the model is right.

        Parameters
        ----------
        times
            One time or several, in the counts' unit.
        level
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        The lower and the upper bounds. They are NaN for shares of unknown size.

        Examples
        --------
        >>> from kmcore import from_durations
        >>> model = fit(from_durations([1], [1], count=[100]), "exponential")
        >>> [round(float(bound), 3) for bound in model.band(1)]
        [0.296, 0.44]
        """
        time = np.asarray(times, float)
        variance = self.start_variance + np.square(self.errors(time)).sum(axis=0)
        log_share = np.where(time < 0, 0.0, math.log(self.start) + self.log_staying(time))
        lower, upper = np.exp(log_log_limits(log_share, np.sqrt(variance), level))
        return lower, upper

    def median(self) -> float:
        """When the fitted curve gets down to a half.

        Returns
        -------
        The time, or NaN if it never does.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> model = fit(from_cohorts([[800, 400, 200, 100]]), "exponential")
        >>> round(model.median(), 6)
        1.0
        """
        if self.start <= 0.5:
            return 0.0
        if self.name == "exponential":  # The first page shows this one, and scipy is slow to load.
            return math.log(2 * self.start) / self.parameters["rate"]
        return halfway_time(self.survival)

    def log_staying(self, times: ArrayLike) -> Floats:
        """The log of the share still there, among those who outlast time 0."""
        return np.asarray(self._log_staying(self.theta[:, None], times)[0])

    def errors(self, times: ArrayLike) -> Floats:
        """How `log_staying` moves with one standard error of each independent source, a row each.

        Summed over the rows, their products are variances and covariances.
        """
        shifts = STEP * np.eye(len(self.theta))
        logs = self._log_staying(self.theta[:, None] + np.hstack([shifts, -shifts]), times)
        slopes = np.subtract(*np.split(logs, 2)) / (2 * STEP)
        return np.tensordot(np.linalg.cholesky(self.covariance).T, slopes, 1)

    def _log_staying(self, thetas: Floats, times: ArrayLike) -> Floats:
        time = np.asarray(times, float)
        with np.errstate(all="ignore"):
            scaled = np.clip(time.ravel() / self.unit, 0, 1e300)
            logs = self.model.log_survival(thetas[..., None], scaled)
        # The floor keeps differences and squares finite where the share is long since 0.
        return np.clip(logs, -1e100, 0).reshape(thetas.shape[1], *time.shape)


def halfway_time(survival: Callable[[float], float]) -> float:
    from scipy.optimize import brentq

    def above_half(log_time: float) -> float:
        return survival(math.exp(log_time)) - 0.5

    if above_half(_LOG_LONGEST_TIME) > 0:
        return math.nan
    if above_half(-_LOG_LONGEST_TIME) <= 0:
        return 0.0
    return math.exp(brentq(above_half, -_LOG_LONGEST_TIME, _LOG_LONGEST_TIME, xtol=1e-14))


def fit(counts: Counts, name: str) -> Fit:
    """Fit one of `MODELS` by maximum likelihood.

    Parameters
    ----------
    counts
        The people of one group.
    name
        The model's name, a key of `MODELS`.

    Returns
    -------
    The best fit. If there is none, a `DataError` says why.

    Examples
    --------
    >>> from kmcore import from_durations
    >>> model = fit(from_durations([2, 3, 5], [1, 1, 0]), "exponential")
    >>> round(model.parameters["rate"], 3)  # Two left in ten units of time.
    0.2
    """
    return _fit(Likelihood(counts.in_periods()), name, counts.period_length)


def fit_all(counts: Counts) -> tuple[dict[str, Fit], dict[str, str]]:
    """The fit of every model that has one, and a sentence for each of the others."""
    likelihood, fits, failures = Likelihood(counts.in_periods()), {}, {}
    for name in MODELS:
        try:
            fits[name] = _fit(likelihood, name, counts.period_length)
        except DataError as error:
            failures[name] = str(error)
    return fits, failures


def _fit(likelihood: Likelihood, name: str, period_length: float) -> Fit:
    _require_fittable(likelihood, name)
    with np.errstate(all="ignore"):
        is_closed_form = name == "exponential" and not likelihood.counts.periods
        height, theta, covariance, unit = (
            _constant_rate(likelihood) if is_closed_form else _search(likelihood, name)
        )
    counts, start, start_variance = likelihood.counts, 1.0, 0.0
    if likelihood.first and (dropped := float(counts.events[0])):
        at_risk = float(counts.at_risk[0])
        if dropped == at_risk:
            raise DataError(
                "Everyone who was seen from the start left at time 0, so a fitted curve would "
                "stay at 0. Leave out the rows that end at 0."
            )
        start, start_variance = 1 - dropped / at_risk, dropped / (at_risk * (at_risk - dropped))
    start_variance = float(counts.if_sized(np.array(start_variance)))
    return Fit(name, height, theta, covariance, unit * period_length, start, start_variance)


def _require_fittable(likelihood: Likelihood, name: str) -> None:
    if name not in MODELS:
        raise DataError(f"There is no model '{name}'. Choose one of: {', '.join(MODELS)}.")
    model, counts = MODELS[name], likelihood.counts
    if model.discrete and not counts.whole_periods:
        raise DataError(
            f"{model.title} is only for whole periods: a cohort table, or whole-number "
            "durations that are declared to be periods."
        )
    if not likelihood.events:
        when = " after time 0" if counts.left else " yet"
        raise DataError(f"Nobody has left{when}, so there is no churn to fit a model to.")
    if counts.whole_periods and likelihood.events >= likelihood.exposure:
        raise DataError("Everyone left in their first period, so there is no curve to fit.")
    periods = counts.periods and int(np.searchsorted(counts.periods, counts.last_time))
    if counts.whole_periods and (periods or counts.last_time) < model.size:
        raise _no_fit(model, f"it needs at least {model.size} periods of data")
    if model.size > 1 and not model.discrete and _is_cliff(likelihood, model):
        raise _no_fit(model, "all who left did so at about the same time, which shows no shape")


def _is_cliff(likelihood: Likelihood, model: Model) -> bool:
    """Whether a sheer drop explains the data, so that every steeper curve fits better."""
    counts = likelihood.counts
    time, has_events = counts.time[likelihood.first :], counts.events[likelihood.first :] > 0
    first, last = time[has_events.argmax()], time[::-1][has_events[::-1].argmax()]
    if last - first > counts.whole_periods:  # A drop on a period's edge can be seen in both.
        return False
    nobody_outlasts = last == counts.last_time and (first == last or not counts.censored[-1])
    return bool(nobody_outlasts or model.size > 2)  # A plateau can hold those who outlast it.


def _constant_rate(likelihood: Likelihood) -> tuple[float, Floats, Floats, float]:
    """The exponential, in closed form. Over whole periods it is the geometric distribution."""
    events, exposure = likelihood.events, likelihood.exposure
    rate = events / exposure
    if likelihood.counts.whole_periods:
        chance, rate = rate, -math.log1p(-rate)
        height = events * math.log(chance) - rate * (exposure - events)
        variance = chance / ((exposure - events) * rate**2)
    else:
        height, variance = events * (math.log(rate) - 1), 1 / events
    return height, np.array([math.log(rate)]), np.array([[variance]]), 1.0


def _search(likelihood: Likelihood, name: str) -> tuple[float, Floats, Floats, float]:
    model, events = MODELS[name], likelihood.events
    unit = likelihood.unit_for(model)
    peak = maximise(
        lambda theta: likelihood.log(model, theta, unit) / events,
        model.start(math.log(unit * events / likelihood.exposure)),
    )
    least, most = model.log_shapes
    if peak is None or not all(least < shape < most for shape in peak.theta[1:2]):
        raise _no_fit(model, model.unsupported)
    height = peak.height - (0 if likelihood.counts.whole_periods else math.log(unit))
    covariance = np.linalg.inv(peak.curvature * events).astype(float)
    return height * events, peak.theta, covariance, unit


def _no_fit(model: Model, reason: str) -> DataError:
    return DataError(f"{model.title} has no best fit here: {reason}.")
