"""What a new person is worth in each group, and when they have paid back what they cost."""

import math
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from kmcore import DataError, Estimate
from kmcore.arrays import Floats
from kmcore.counts import sum_by
from kmcore.estimate import z_score
from kmcore.lifetimes import Column
from kmcore.models import Forecast, Parts, Value, lifetime_value, value_gap
from kmcore.models.baseline import people_in
from kmcore.models.value import payments_so_far
from kmcore.units import DAYS_IN
from kmdash.results.forecasts import RANGE_LEVEL, Forecasts
from kmdash.results.groups import Groups
from kmdash.results.paying import Paying
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

_MOSTLY_OBSERVED = 2 / 3
_CLEARED = 0.9
"""If more of the leavers than this pay nothing, their amounts were cleared when they left."""


@dataclass(frozen=True, eq=False)
class Worth:
    study: Study

    @cached_property
    def forecasts(self) -> Forecasts:
        return Forecasts(self.study, leads_with_everyone=True)

    @property
    def is_priced(self) -> bool:
        forecasts = self.forecasts
        return forecasts.revenue_column is not None or forecasts.settings.revenue is not None

    def revenue(self, line: ShownGroup) -> float:
        """What one person pays each period; 1 if the user has not said."""
        return self._revenue(line)[0]

    def lifetime(self, line: ShownGroup) -> Estimate:
        value = self._value(self.forecasts, line)
        return _ranged(value.lifetime, value.lifetime_parts)

    def value(self, line: ShownGroup) -> Estimate:
        """After the margin, and before the acquisition cost."""
        return self._paid(line).value

    def observed_share(self, line: ShownGroup) -> float:
        """How much of the lifetime is read from the curve."""
        value = self._value(self.forecasts, line)
        return value.lifetime_parts.observed.value / (value.lifetime.value or math.nan)

    def is_out_of_reach(self, line: ShownGroup) -> bool:
        """However short its follow-up, a group that has nearly all left has little to project."""
        return self.forecasts.is_out_of_reach(line) and self.observed_share(line) < _MOSTLY_OBSERVED

    def gap(self, line: ShownGroup, reference: ShownGroup) -> Estimate:
        """Its range allows for the number of groups, and for the doubt in their mean revenues."""
        level = 1 - (1 - RANGE_LEVEL) / max(len(self.study.drawn) - 1, 1)
        gap = value_gap(self._paid(line), self._paid(reference), level)
        errors = []
        for each in (line, reference):
            mean, std_err = self._revenue(each)
            errors.append(self.value(each).value * std_err / (mean or 1))
        margins = [gap.value - gap.lower, gap.upper - gap.value]
        down, up = np.hypot(margins, z_score(level) * math.hypot(*errors)).tolist()
        return Estimate(gap.value, gap.value - down, gap.value + up)

    def earned(self, line: ShownGroup) -> Floats:
        """`value`, as it has added up after each payment. Without a revenue, the payments."""
        billing = self.forecasts.on_billing_clock
        same = billing.same(line)
        rate = billing.settings.discount_rate if self.is_priced else 0.0
        discount = (1 + rate) ** (-1 / self._payments_a_year(billing))
        terms = (billing.fit(same).name, billing.pay_every, billing.horizon, discount)
        return self._margin(line) * same.group.memo(payments_so_far, billing.forecast(same), *terms)

    def payback(self, line: ShownGroup) -> int | None:
        """The period, from 1, whose payment covers the acquisition cost, if any does in time."""
        cost = self.forecasts.settings.acquisition_cost or 0.0
        covered = self.earned(line) >= cost * (1 - 1e-9)
        return int(covered.argmax()) + 1 if covered.any() else None

    def _margin(self, line: ShownGroup) -> float:
        return self.revenue(line) * self.forecasts.settings.margin if self.is_priced else 1.0

    def _paid(self, line: ShownGroup) -> Value:
        billing = self.forecasts.on_billing_clock
        value = self._value(billing, line)
        ranged = _ranged(value.value, value.value_parts)
        return replace(value, value=ranged)

    def _value(self, clock: Forecasts, line: ShownGroup) -> Value:
        same = clock.same(line)
        terms = (self._margin(line), clock.pay_every, self._payments_a_year(clock))
        found = (clock.forecast(same), clock.fit(same).name)
        rate = clock.settings.discount_rate
        return same.group.memo(_lifetime_value, *found, *terms, rate, clock.horizon)

    def _payments_a_year(self, clock: Forecasts) -> float:
        if days := DAYS_IN.get(clock.study.words.unit or ""):
            return DAYS_IN["year"] / (days * clock.pay_every)
        settings = clock.settings
        if self.is_priced and settings.periods_per_year is None and settings.discount_rate:
            raise DataError(
                "To discount, say under More how many payments there are in a year, or choose the "
                "time unit at the top."
            )
        return settings.periods_per_year or 1.0

    def _revenue(self, line: ShownGroup) -> tuple[float, float]:
        """The mean and its standard error."""
        column, settings, study = self.forecasts.revenue_column, self.forecasts.settings, self.study
        if column is None:
            return 1.0 if settings.revenue is None else settings.revenue, 0.0
        means = study.memo(_column_means, study.groups, column)
        mean, std_err = means[None if line.group is study.groups.everyone else line.label]
        if math.isnan(mean):
            raise DataError(f"Column '{settings.revenue_column}' has no numbers for this group.")
        factor = Paying(self.forecasts).to_payment
        return mean * factor, std_err * factor


def _ranged(total: Estimate, parts: Parts) -> Estimate:
    return Estimate(total.value, parts.low, parts.high)


def _lifetime_value(
    found: Forecast,
    model: str,
    revenue: float,
    period: float,
    per_year: float,
    rate: float,
    horizon: float,
) -> Value:
    return lifetime_value(
        found,
        model,
        revenue=revenue,
        period=period,
        periods_per_year=per_year,
        discount_rate=rate,
        horizon=horizon,
        level=RANGE_LEVEL,
    )


def _column_means(groups: Groups, column: Column) -> dict[str | None, tuple[float, float]]:
    """Among those who have a number, in each group and, under None, over everyone."""
    assert column.numbers is not None
    grouping, values = groups.grouping, column.numbers[column.codes]
    is_known, left = np.isfinite(values), groups.lifetimes.rows.event
    if left.any() and np.mean(~is_known[left] | (values[left] == 0)) > _CLEARED:
        is_known &= ~left | (values != 0)
    rows = np.flatnonzero((grouping.codes >= 0) & is_known)
    weight = people_in(groups.lifetimes.rows)[rows]
    sums = (
        sum_by(grouping.codes[rows], weight * values[rows] ** power, len(grouping.labels))
        for power in range(3)
    )
    people, total, squares = (np.append(each, each.sum()) for each in sums)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = total / people
        std_err = np.sqrt(np.maximum(squares / people - mean**2, 0) / people)
    pairs = zip(mean.tolist(), std_err.tolist(), strict=True)
    return dict(zip([*grouping.labels, None], pairs, strict=True))
