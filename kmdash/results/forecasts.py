"""Forecasts, back-tests and values for the groups of a study, under its settings."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore import Counts, DataError, Estimate
from kmcore.arrays import Floats
from kmcore.compare import round_times
from kmcore.display import number
from kmcore.estimate import UNKNOWN
from kmcore.models import (
    ExpectedLeavers,
    Fit,
    Forecast,
    Projection,
    Value,
    back_test,
    default_cut,
    expected_leavers,
    forecast,
    lifetime_value,
    observed_until,
    value_gap,
)
from kmcore.units import DAYS_IN, MONTHS_IN
from kmdash.analysis.settings import Forecasting
from kmdash.results.groups import FEWEST_LEAVERS, Groups
from kmdash.results.memo import attempt
from kmdash.results.study import ShownGroup, Study

FURTHEST_REACH = 3
"""Unless the user sets the horizon, no model is run past this many times a group's follow-up."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What is shown of a back-test. The test itself holds a second copy of most of the counts."""

    cut: float
    time: float
    actual: float
    fits: dict[str, Fit]
    misses: dict[str, float]
    times: Floats
    """From the cut to `time`."""
    low: Floats
    high: Floats
    """The range across plausible models that would have been given for `times`."""

    @property
    def is_covered(self) -> bool:
        return bool(self.low[-1] <= self.actual <= self.high[-1])


@dataclass(frozen=True, eq=False)
class Forecasts:
    study: Study

    @property
    def settings(self) -> Forecasting:
        return self.study.view.forecasting

    @cached_property
    def lines(self) -> list[ShownGroup]:
        return self.study.and_everyone(self.study.drawn)

    @cached_property
    def focus(self) -> ShownGroup:
        """The group in the charts: the user's; or else the largest of a few, or everyone."""
        study = self.study
        chosen = (line for line in study.drawn if line.label == self.settings.group)
        few = (
            len(study.drawn) <= 3
            and self.settings.group is None
            and not study.groups.are_date_cohorts
        )
        return next(
            chosen, max(study.drawn, key=lambda line: line.counts.people) if few else study.everyone
        )

    @cached_property
    def tabled(self) -> list[ShownGroup]:
        """Everyone has a model of its own, which need not agree with those of its parts."""
        return self.lines if self.focus is self.study.everyone else self.study.drawn

    @cached_property
    def horizon(self) -> float:
        return self.settings.horizon or self.usual_horizon

    @cached_property
    def usual_horizon(self) -> float:
        """About twice the follow-up, and round."""
        seen = observed_until(self.focus.counts) or 1.0
        round_ones = [t for t in round_times(2 * seen, self.study.words.unit) if t >= 1.5 * seen]
        return round_ones[-1] if round_ones else float(f"{2 * seen:.2g}")

    def forecast(self, line: ShownGroup) -> Forecast:
        if 0 < line.counts.left < FEWEST_LEAVERS:
            raise DataError(
                f"Only {number(line.counts.left)} {self.study.words.left}, which is too few to "
                "forecast from."
            )
        return line.group.memo(forecast, line.counts)

    def fit(self, line: ShownGroup) -> Fit:
        """The user's model, or the one recommended for this group."""
        found = self.forecast(line)
        return found.fit_of(self.settings.model or found.recommended)

    def reaches_too_far(self, line: ShownGroup) -> bool:
        return self.horizon > FURTHEST_REACH * self.forecast(line).observed_until > 0

    def is_out_of_reach(self, line: ShownGroup) -> bool:
        """Whether the group's figures are held back. A horizon that the user set is honoured."""
        return self.settings.horizon is None and self.reaches_too_far(line)

    def projection(self, line: ShownGroup, times: ArrayLike) -> Projection:
        return self.forecast(line).projection(self.fit(line).name, times, line.level)

    def cut(self, line: ShownGroup) -> float:
        return self.settings.cut or line.group.memo(default_cut, line.counts)

    def back_test(self, line: ShownGroup) -> Trial:
        self.forecast(line)
        return line.group.memo(_trial, line.counts, self.cut(line), line.level)

    @cached_property
    def pay_every(self) -> float:
        return self.settings.pay_every or self.usual_pay_every

    @cached_property
    def usual_pay_every(self) -> float:
        """One of the file's units; but a month, where it counts days over a long stretch."""
        study, timing = self.study, self.study.timing
        if not timing.converts and timing.unit != "day":
            return 1.0
        days = DAYS_IN[timing.unit or "day"]
        counts_days = timing.file_unit == "day" and not study.as_read.whole_periods
        is_long = study.everyone.counts.last_time * days > 90
        return DAYS_IN["month" if counts_days and is_long else timing.file_unit or "day"] / days

    @property
    def period_name(self) -> str:
        """'month', or '5 months'."""
        words = self.study.words
        days = self.pay_every * DAYS_IN.get(words.unit or "", math.nan)
        named = (name for name, length in DAYS_IN.items() if math.isclose(length, days))
        return next(named, words.span(self.pay_every).removeprefix("1 "))

    def revenue(self, line: ShownGroup) -> float | None:
        """What one person pays each period, if the user has said."""
        name, study = self.settings.revenue_column, self.study
        if name is None or name not in study.lifetimes.columns:
            return self.settings.revenue
        by_label, overall = study.memo(_column_means, study.groups, name)
        mean = overall if line.group is study.groups.everyone else by_label[line.label]
        if math.isnan(mean):
            raise DataError(f"Column '{name}' has no numbers for this group.")
        return mean

    def value(self, line: ShownGroup) -> Value:
        """Without a revenue, the lifetime is still right, and the value counts payments."""
        value = self._value(line)
        if self.revenue(line) is None or (billing := self._on_billing_clock) is None:
            return value
        is_everyone = line.group is self.study.groups.everyone
        same = (other for other in billing.study.lines if other.label == line.label)
        paid = billing._value(billing.study.everyone if is_everyone else next(same, line))
        return replace(value, value=paid.value, value_parts=paid.value_parts)

    @cached_property
    def _on_billing_clock(self) -> "Forecasts | None":
        """Monthly payments fall on anniversaries, whatever the unit in view; others by the day."""
        study, unit = self.study, self.study.words.unit or "day"
        if not study.lifetimes.from_dates:
            return None
        months = self.pay_every * DAYS_IN[unit] / DAYS_IN["month"]
        is_monthly = math.isclose(months, round(months))
        if is_monthly == (unit in MONTHS_IN):
            return None
        settings = replace(self.settings, horizon=self.horizon, pay_every=self.pay_every)
        aside = replace(study.having("forecasting", settings), purpose="billing")
        return Forecasts(aside.in_unit("month" if is_monthly else "day"))

    def _value(self, line: ShownGroup) -> Value:
        revenue = self.revenue(line)
        terms = (
            self.pay_every,
            self.payments_a_year if revenue is not None else 1.0,
            self.settings.discount_rate,
        )
        return line.group.memo(
            _lifetime_value,
            self.forecast(line),
            self.fit(line).name,
            1.0 if revenue is None else revenue,
            terms,
            self.horizon,
            line.level,
        )

    def value_gap(self, line: ShownGroup, reference: ShownGroup) -> Estimate:
        other = attempt(self.value, reference)
        if isinstance(other, DataError) or self.is_out_of_reach(reference):
            return UNKNOWN
        return value_gap(self.value(line), other, line.level)

    @property
    def payments_a_year(self) -> float:
        if days := DAYS_IN.get(self.study.words.unit or ""):
            return DAYS_IN["year"] / (days * self.pay_every)
        if self.settings.periods_per_year is None and self.settings.discount_rate:
            raise DataError(
                "To discount, say how many payments there are in a year, or choose the time unit "
                "at the top."
            )
        return self.settings.periods_per_year or 1.0

    def leavers(self, line: ShownGroup) -> ExpectedLeavers:
        return line.group.memo(
            _leavers,
            self.fit(line),
            line.counts,
            self.pay_every,
            self.settings.periods_ahead,
            line.level,
        )


def times_between(start: float, end: float, counts: Counts) -> Floats:
    """Enough times to draw a smooth line, whole where only whole periods mean anything."""
    time = np.linspace(start, end, 60)
    if not counts.whole_periods:
        return time
    edges = (time / counts.period_length).round() * counts.period_length
    return np.unique([start, *edges.clip(start, end), end])


def _trial(counts: Counts, cut: float, level: float) -> Trial:
    test = back_test(counts, cut)
    times = times_between(test.cut, test.time, counts)
    shown = (test.cut, test.time, test.actual, test.fits, test.misses)
    return Trial(*shown, times, *test.range(times, level))


def _lifetime_value(
    found: Forecast,
    model: str,
    revenue: float,
    terms: tuple[float, float, float],
    horizon: float,
    level: float,
) -> Value:
    period, per_year, rate = terms
    return lifetime_value(
        found,
        model,
        revenue=revenue,
        period=period,
        periods_per_year=per_year,
        discount_rate=rate,
        horizon=horizon,
        level=level,
    )


def _leavers(
    fit: Fit, counts: Counts, period: float, periods: int, level: float
) -> ExpectedLeavers:
    return expected_leavers(fit, counts, period=period, periods=periods, level=level)


def _column_means(groups: Groups, name: str) -> tuple[dict[str, float], float]:
    """The mean of a column in each group and over everyone, among those who have a number."""
    column, grouping, count = (
        groups.lifetimes.columns[name],
        groups.grouping,
        groups.lifetimes.rows.count,
    )
    if column.numbers is None:
        raise DataError(
            f"Column '{name}' holds no numbers. Choose one with the amount paid each period."
        )
    values = column.numbers[column.codes]
    rows = np.flatnonzero((grouping.codes >= 0) & np.isfinite(values))
    weight = np.ones(len(rows)) if count is None else count[rows]
    people, total = (
        np.bincount(grouping.codes[rows], part, len(grouping.labels))
        for part in (weight, weight * values[rows])
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return dict(zip(grouping.labels, (total / people).tolist(), strict=True)), float(
            total.sum() / people.sum()
        )
