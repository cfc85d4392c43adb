"""Expected lifetime and lifetime value: observed as far as the curve goes, projected after."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.construct import LARGEST_NUMBER
from kmcore.counts import TIE_TOLERANCE
from kmcore.curve import Curve
from kmcore.errors import DataError
from kmcore.estimate import Estimate, normal_interval, z_score
from kmcore.models.combination import Combined
from kmcore.models.continuation import Staying, correlation, is_after, joined, staying_on
from kmcore.models.fitted_models import FittedModels
from kmcore.models.fitting import Fit
from kmcore.models.intervals import joint_margin
from kmcore.models.likelihood import Weighted
from kmcore.models.schedules import later_payments, stay

_STRIPS = 256


class Parts(NamedTuple):
    """How much of a total was observed, and how much is projected."""

    observed: Estimate
    """From the Kaplan-Meier curve."""
    projected: Estimate
    """From the forecast."""
    low: float
    high: float
    """`low` to `high` is the forecast's range for the total, widened to hold a model's interval."""


@dataclass(frozen=True)
class Value:
    """For one new person, up to the horizon."""

    lifetime: Estimate
    lifetime_parts: Parts
    value: Estimate
    value_parts: Parts
    level: float


class _Sum(NamedTuple):
    """A weighted sum over the survival curve."""

    observed: float
    std_err: float
    past: Weighted
    """The times behind `observed`, at least roughly: only a correlation is taken from them."""
    future: Weighted
    most: float
    """What it would be if nobody left."""


def lifetime_value(
    forecast: FittedModels,
    name: str,
    *,
    revenue: float,
    period: float = 1.0,
    periods_per_year: float,
    discount_rate: float,
    horizon: float,
    level: float = 0.95,
) -> Value:
    """How long a new person stays up to a horizon, and what their payments are worth today.

    Parameters
    ----------
    forecast
        The result of `forecast`.
    name
        What takes over where the curve ends: `forecast.recommended`, or a key of `MODELS`.
    revenue
        Paid by everyone at time 0, and then every `period` by those still there just after.
    period
        The time between payments, in the counts' unit.
    periods_per_year
        How many payments fall in a year.
    discount_rate
        The yearly rate, 0.1 for 10%.
    horizon
        The time at which counting stops, in the counts' unit.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    The lifetime and the value, each with its observed and its projected part.

    Examples
    --------
    >>> from kmcore import from_cohorts, models
    >>> found = models.forecast(from_cohorts([[800, 400, 200, 100]]))
    >>> terms = dict(periods_per_year=1, discount_rate=0, horizon=3)
    >>> lifetime_value(found, "exponential", revenue=100, **terms).value.value  # 100 + 50 + 25
    175.0
    """
    require_positive("payment period", period)
    require_positive("number of payments a year", periods_per_year)
    require_positive("horizon", horizon)
    if not abs(revenue) <= LARGEST_NUMBER:
        raise DataError(f"The revenue is {revenue:g}. Give the amount paid each period.")
    if not 0 <= discount_rate < math.inf:
        raise DataError(f"The discount rate is {discount_rate:g}. Give 0 or more, like 0.1.")
    discount = (1 + discount_rate) ** (-1 / periods_per_year)
    payments = later_payments(period, horizon, discount, forecast.curve.counts)
    return Value(
        *_across_models(forecast, name, _time_stayed(forecast, horizon), 1.0, level),
        *_across_models(forecast, name, _payments_made(forecast, payments), revenue, level),
        level,
    )


def value_gap(value: Value, reference_value: Value, level: float = 0.95) -> Estimate:
    """How much more a person is worth than one of a separate, reference group.

    Parameters
    ----------
    value
        One group's result from `lifetime_value`.
    reference_value
        The result for the group to compare with.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    The difference in value, and its interval.

    Examples
    --------
    >>> from kmcore import from_cohorts, models
    >>> found = models.forecast(from_cohorts([[800, 400, 200, 100]]))
    >>> terms = dict(periods_per_year=1, discount_rate=0, horizon=3)
    >>> plus = lifetime_value(found, "exponential", revenue=100, **terms)
    >>> basic = lifetime_value(found, "exponential", revenue=60, **terms)
    >>> value_gap(plus, basic).value  # 175 - 105
    70.0
    """
    (down, up), (reference_down, reference_up) = (
        _margins(each.value) * z_score(level) / z_score(each.level)
        for each in (value, reference_value)
    )
    gap = value.value.value - reference_value.value.value
    return Estimate(gap, gap - math.hypot(down, reference_up), gap + math.hypot(up, reference_down))


def payments_so_far(
    forecast: FittedModels, name: str, period: float, horizon: float, discount: float
) -> Floats:
    """After each payment, how many a new person is expected to have made, at present value."""
    time, weight = later_payments(period, horizon, discount, forecast.curve.counts)
    expected = weight * forecast.projection(name, time).value
    if forecast.curve.counts.whole_periods:  # Each payment lies between two periods' ends.
        expected = np.add(*np.split(expected, 2))
    return np.cumsum(np.append(1.0, expected))


def require_positive(what: str, amount: float) -> None:
    if not 0 < amount <= LARGEST_NUMBER:
        raise DataError(
            f"The {what} is {amount:g}. Give a number above 0 and up to {LARGEST_NUMBER:g}."
        )


def _time_stayed(models: FittedModels, horizon: float) -> _Sum:
    seen = min(models.observed_until, horizon)
    strips = Weighted((np.arange(_STRIPS) + 0.5) * seen / _STRIPS, np.full(_STRIPS, seen / _STRIPS))
    future = stay(seen, horizon, models.curve.counts)
    return _Sum(*models.curve.area(seen), strips, future, horizon)


def _payments_made(models: FittedModels, payments: Weighted) -> _Sum:
    order = np.argsort(payments.time)
    time, weight = payments.time[order], payments.weight[order]
    later = is_after(time, models.observed_until)
    past = Weighted(time[~later], weight[~later])
    paid, std_err = models.curve.total(*_read(models.curve, past))
    future = Weighted(time[later], weight[later])
    return _Sum(1 + paid, std_err, past, future, 1 + weight.sum())


def _read(curve: Curve, past: Weighted) -> tuple[Floats, Floats]:
    """What each time adds to the sum, and the variance of the curve's log there."""
    step = np.searchsorted(curve.time, past.time * (1 + TIE_TOLERANCE), side="right") - 1
    share = np.where(step < 0, 1.0, curve.survival[step])
    return share * past.weight, np.where((step < 0) | (share == 0), 0.0, curve.greenwood[step])


def _across_models(
    models: FittedModels, name: str, amount: _Sum, worth: float, level: float
) -> tuple[Estimate, Parts]:
    observed = normal_interval(amount.observed, amount.std_err, level)
    chosen = models.fit_of(name)
    combined = _with_forecast(models.combined, amount, observed, level)
    own = combined
    if isinstance(chosen, Fit):
        own = _with_model(models, chosen, amount, observed, level)

    def priced(estimate: Estimate) -> Estimate:
        value, *limits = np.clip(estimate, 0, amount.most) * worth
        return Estimate(float(value), *map(float, np.sort(limits)))

    total, projected = map(priced, own)
    ends = [total, priced(combined[0])]
    if not models.curve.counts.sizes_known:
        total, projected = Estimate(total.value), Estimate(projected.value)
    return total, Parts(priced(observed), projected, float(np.nanmin(ends)), float(np.nanmax(ends)))


def _with_forecast(
    forecast: Combined, amount: _Sum, observed: Estimate, level: float
) -> tuple[Estimate, Estimate]:
    """The total and its projected part, which is summed along each edge of the range."""
    time, weight = amount.future
    projected = Estimate(*(float(line @ weight) for line in forecast.projected(time, level)))
    end = Estimate(*(float(line[0]) for line in forecast.projected(forecast.until, level)))
    margins = _margins(projected)
    # The part of the doubt that comes from the curve's end moves with the observed part.
    from_end = np.minimum(_margins(end) * projected.value / (end.value or 1), margins)
    together = from_end / np.where(margins > 0, margins, 1)
    down, up = joint_margin(np.nan_to_num(_margins(observed)), margins, together)
    total = observed.value + projected.value
    return Estimate(total, total - down, total + up), projected


def _with_model(
    models: FittedModels, fit: Fit, amount: _Sum, observed: Estimate, level: float
) -> tuple[Estimate, Estimate]:
    """The total and its projected part."""
    curve, until, future = models.curve, models.observed_until, amount.future
    staying = staying_on(fit, until, future.time)
    added = future.weight * np.exp(staying.log)
    if not added.any() or curve.at(until).value == 0:
        return observed, normal_interval(0, amount.std_err * 0, level)
    errors = staying.errors @ (added / added.sum())
    on_average = Staying(np.log([added.sum() / future.weight.sum()]), errors[:, None])
    band = joined(curve, until, fit, on_average, level)
    projected = Estimate(*(float(line[0] * future.weight.sum()) for line in band))
    together = _correlation_of_parts(models, fit, amount, errors)
    down, up = joint_margin(_margins(observed), _margins(projected), together)
    total = observed.value + projected.value
    return Estimate(total, total - down, total + up), projected


def _correlation_of_parts(models: FittedModels, fit: Fit, amount: _Sum, errors: Floats) -> float:
    """The projected part starts from the curve's end, and its model rests on the same people."""
    if not amount.std_err > 0:
        return 0.0
    curve, until = models.curve, models.observed_until
    added, greenwood = _read(curve, amount.past)
    end_variance = _read(curve, Weighted(np.array([until]), np.ones(1)))[1][0]
    end, model = math.sqrt(end_variance), float(np.linalg.norm(errors))
    with_end = added @ greenwood / amount.std_err
    with_model = model * correlation(fit.errors(amount.past.time) @ added, amount.std_err, errors)
    spread = joint_margin(end, model, correlation(fit.errors(until), end, errors))
    return float(np.clip((with_end + with_model) / spread, -1, 1)) if spread else 0.0


def _margins(estimate: Estimate) -> Floats:
    return np.array([estimate.value - estimate.lower, estimate.upper - estimate.value])
