"""Forecasts and their back-tests for the groups of a study, under its settings."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore import Counts, DataError, Estimate
from kmcore.arrays import Floats
from kmcore.compare import round_times
from kmcore.display import number
from kmcore.estimate import Band
from kmcore.inputs.amounts import currency_in
from kmcore.lifetimes import Column
from kmcore.models import Combined, Fit, Forecast, back_test, default_cut, forecast, observed_until
from kmcore.models.combination import COMBINED
from kmcore.models.renewals import by_renewal, ends_on_renewals
from kmcore.units import DAYS_IN, MONTHS_IN
from kmdash.analysis.settings import Forecasting
from kmdash.results.groups import FEWEST_LEAVERS
from kmdash.results.memo import attempt
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

RANGE_LEVEL = 0.95
"""The range was tested on real curves at this level, so the level of intervals does not move it."""
FURTHEST_REACH = 3
"""Unless the user sets the horizon, no model is run past this many times a group's follow-up."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What is shown of a back-test. The test itself holds a second copy of most of the counts."""

    cut: float
    time: float
    actual: float
    misses: dict[str, float]
    times: Floats
    """From the cut to `time`."""
    value: Floats
    low: Floats
    high: Floats
    """The forecast and its range that would have been given for `times`."""

    @property
    def is_covered(self) -> bool:
        return bool(self.low[-1] <= self.actual <= self.high[-1])


@dataclass(frozen=True, eq=False)
class Forecasts:
    study: Study
    leads_with_everyone: bool = False

    @property
    def settings(self) -> Forecasting:
        return self.study.view.forecasting

    @cached_property
    def lines(self) -> list[ShownGroup]:
        return self.study.and_everyone(self.study.drawn)

    @property
    def has_few_groups(self) -> bool:
        """A few to choose from, of which the user has chosen none."""
        study, is_open = self.study, self.settings.group is None
        return is_open and len(study.drawn) <= 3 and not study.groups.are_date_cohorts

    @cached_property
    def focus(self) -> ShownGroup:
        """The user's group; or else the largest of a few that can be forecast, or everyone."""
        study = self.study
        chosen = (line for line in study.drawn if line.label == self.settings.group)
        few = self.has_few_groups and not self.leads_with_everyone
        by_size = sorted(study.drawn if few else [], key=lambda line: -line.counts.people)
        usable = (line for line in by_size if isinstance(attempt(self.forecast, line), Forecast))
        return next(chosen, None) or next(usable, study.everyone)

    @cached_property
    def tabled(self) -> list[ShownGroup]:
        """Everyone is forecast on its own, which need not agree with its parts."""
        return self.lines if self.focus is self.study.everyone else self.study.drawn

    @cached_property
    def horizon(self) -> float:
        return self.settings.horizon or self.usual_horizon

    @cached_property
    def usual_horizon(self) -> float:
        """About twice everyone's follow-up, and round. All groups share it."""
        seen = observed_until(self.counts(self.study.everyone)) or 1.0
        round_ones = [t for t in round_times(2 * seen, self.study.words.unit) if t >= 1.5 * seen]
        return round_ones[-1] if round_ones else float(f"{2 * seen:.2g}")

    @cached_property
    def renewal(self) -> float | None:
        """A month in the unit in view, if the file's dates end only on monthly anniversaries."""
        study, everyone = self.study, self.study.everyone
        if not study.lifetimes.from_dates or (unit := study.words.unit) not in MONTHS_IN:
            return None
        month = 1 / MONTHS_IN[unit]
        return month if everyone.group.memo(ends_on_renewals, everyone.counts, month) else None

    @property
    def period(self) -> float | None:
        """`renewal`, unless the user has settled whether the times are whole periods."""
        is_settled = self.study.lifetimes.whole_periods or self.study.timing.whole_periods is False
        return None if is_settled else self.renewal

    def counts(self, line: ShownGroup) -> Counts:
        """What the group is forecast from."""
        period = self.period
        return line.group.memo(by_renewal, line.counts, period) if period else line.counts

    def forecast(self, line: ShownGroup) -> Forecast:
        if 0 < line.counts.left < FEWEST_LEAVERS:
            raise DataError(
                f"Only {number(line.counts.left)} {self.study.words.left}, which is too few to "
                "forecast from."
            )
        return line.group.memo(forecast, self.counts(line))

    def fit(self, line: ShownGroup) -> Fit | Combined:
        """The combined forecast, unless the user chose a single model."""
        found = self.forecast(line)
        return found.fit_of(self.settings.model or found.recommended)

    def reaches_too_far(self, line: ShownGroup) -> bool:
        return self.horizon > FURTHEST_REACH * self.forecast(line).observed_until > 0

    def is_out_of_reach(self, line: ShownGroup) -> bool:
        """Whether the group's figures are held back. A horizon that the user set is honoured."""
        return self.settings.horizon is None and self.reaches_too_far(line)

    def projection(self, line: ShownGroup, times: ArrayLike) -> Band:
        """The share still there, and its range."""
        value, *_, low, high = self.forecast(line).projection(
            self.fit(line).name, times, RANGE_LEVEL
        )
        return Band(value, low, high)

    def share_at_horizon(self, line: ShownGroup) -> Estimate:
        return Estimate(*(float(part[0]) for part in self.projection(line, self.horizon)))

    def cut(self, line: ShownGroup) -> float:
        return self.settings.cut or line.group.memo(default_cut, self.counts(line))

    def back_test(self, line: ShownGroup) -> Trial:
        self.forecast(line)
        model = self.settings.model or COMBINED
        return line.group.memo(_trial, self.counts(line), self.cut(line), model)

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

    @property
    def revenue_column(self) -> Column | None:
        name, columns = self.settings.revenue_column, self.study.as_read.columns
        if name is None or name not in columns:
            return None
        if columns[name].numbers is None:
            raise DataError(
                f"Column '{name}' holds no numbers. Choose one with the amount paid each period."
            )
        return columns[name]

    @cached_property
    def currency(self) -> str:
        """The user's sign, or else the one in the revenue column."""
        study, name = self.study, self.settings.revenue_column
        texts = []
        if name is not None and name in study.table.columns:
            texts = [*study.table[name].sample[:50], name.upper()]
        return study.data.naming.currency or currency_in(texts)

    def money(self, written: str) -> str:
        return replace(self.study.words, currency=self.currency).with_currency(written)

    @cached_property
    def on_billing_clock(self) -> "Forecasts":
        """Monthly payments fall on anniversaries, whatever the unit in view; others by the day."""
        study, unit = self.study, self.study.words.unit or "day"
        if not study.lifetimes.from_dates:
            return self
        months = self.pay_every * DAYS_IN[unit] / DAYS_IN["month"]
        is_monthly = math.isclose(months, round(months))
        if is_monthly == (unit in MONTHS_IN):
            return self
        settings = replace(self.settings, horizon=self.horizon, pay_every=self.pay_every)
        aside = replace(study.having("forecasting", settings), purpose="billing")
        return Forecasts(aside.in_unit("month" if is_monthly else "day"))

    def same(self, line: ShownGroup) -> ShownGroup:
        """A group of the study in another unit, in this one."""
        own = (other for other in self.study.lines if other.name == line.name)
        return next(own, self.study.everyone)


def times_between(start: float, end: float, counts: Counts) -> Floats:
    """Enough times to draw a smooth line, whole where only whole periods mean anything."""
    time = np.linspace(start, end, 60)
    if not counts.whole_periods:
        return time
    edges = (time / counts.period_length).round() * counts.period_length
    return np.unique([start, *edges.clip(start, end), end])


def _trial(counts: Counts, cut: float, model: str) -> Trial:
    test = back_test(counts, cut)
    times = times_between(test.cut, test.time, counts)
    value, *_, low, high = test.before.projection(model, times, RANGE_LEVEL)
    return Trial(test.cut, test.time, test.actual, test.misses, times, value, low, high)
