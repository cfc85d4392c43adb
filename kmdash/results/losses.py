"""How many of today's people will leave: forecast once, and shared among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore import DataError, Estimate
from kmcore.arrays import Bools, Floats
from kmcore.lifetimes import Lifetimes
from kmcore.models import Combined, ExpectedLeavers, Fit, expected_leavers, forecast
from kmcore.models.as_of import active_on, as_known_on, last_day
from kmcore.models.baseline import people_in
from kmcore.models.held_out import RankingTest, ranking_test
from kmcore.models.renewals import by_renewal
from kmcore.models.risks import Risks, counts_of, risks_of
from kmcore.units import DAYS_IN
from kmdash.results.forecasts import RANGE_LEVEL, Forecasts
from kmdash.results.groups import FEWEST_LEAVERS, Groups, is_chronological
from kmdash.results.memo import attempt
from kmdash.results.shared_out import SharedOut, Today
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.results.timing import Timing, timed

_USUAL_PERIODS = {"week": (13, 26, 52), "quarter": (1, 2, 4), "year": (1, 2, 3)}
_MOST_REPLAYS = 4


class Replay(NamedTuple):
    """A forecast from what was known on an earlier day, and what happened."""

    start: int
    end: int
    active: float
    expected: Estimate
    happened: float

    @property
    def is_covered(self) -> bool:
        return self.expected.lower <= self.happened <= self.expected.upper


def has_active_people(study: Study) -> bool:
    return study.words.has_intervals and len(_today_of(study).rows) > 0


def may_lack_leavers(study: Study) -> bool:
    """Whether only the user can tell. Tables and logs follow their people from the start."""
    return study.reading.choices.shape == "durations"


@dataclass(frozen=True, eq=False)
class Losses:
    """Times ahead are numbers of payment periods."""

    study: Study

    @cached_property
    def forecasts(self) -> Forecasts:
        return Forecasts(self.study).on_billing_clock

    @property
    def can_count(self) -> bool:
        return not may_lack_leavers(self.study) or bool(self.study.data.holds_all_leavers)

    @property
    def periods(self) -> int:
        return self.study.view.forecasting.periods_ahead

    @cached_property
    def horizons(self) -> list[int]:
        """The user's, and the usual ones that are no longer than the follow-up."""
        usual = _USUAL_PERIODS.get(self.forecasts.period_name, (3, 6, 12))
        return sorted({self.periods, *(n for n in usual if n <= self.periods_followed)})

    @property
    def periods_followed(self) -> float:
        found = self.forecasts.forecast(self.forecasts.study.everyone)
        return found.combined.follow_up / self.forecasts.pay_every * (1 + 1e-9)

    @property
    def today(self) -> Today:
        return _today_of(self.study)

    def day_after(self, periods: int) -> int | None:
        day = self.today.day
        return None if day is None else _shifted(day, periods * self._period_days)

    def expected(self, periods: int) -> ExpectedLeavers:
        forecasts, everyone = self.forecasts, self.forecasts.study.everyone
        terms = (forecasts.forecast(everyone).combined, self.risks, self.today, forecasts.pay_every)
        return self.study.memo(_expected, *terms, periods, self._mix(periods), slot=periods)

    @property
    def risks(self) -> Risks:
        study = self.forecasts.study
        return study.memo(_risks, study.groups, self._fit)

    def chances(self, periods: int) -> Floats:
        """For each of today's rows."""
        ahead, total = periods * self.forecasts.pay_every, self.expected(periods).total.value
        return self._shared_out.chances(ahead, total)

    @property
    def amounts(self) -> Floats | None:
        """For each of today's rows, as the file has them; NaN where it does not say."""
        return self._shared_out.amounts

    def by_traits(self, periods: int) -> float:
        """The total that people's traits give, where the forecast goes by tenure alone."""
        found = self.expected(periods)
        return min(self._mix(periods) * found.total.value, found.active)

    def active_by_group(self, lines: Sequence[ShownGroup]) -> Floats:
        """For each of these groups, and then for all others together."""
        return self._shared_out.active(lines)

    def lost_by_group(
        self, lines: Sequence[ShownGroup], periods: int, in_money: bool = False
    ) -> list[Estimate]:
        """People or their amounts, in the order of `active_by_group`."""
        total = self.expected(periods).total
        return self._shared_out.lost(lines, periods * self.forecasts.pay_every, total, in_money)

    def revenue_lost(self, periods: int) -> Estimate:
        return self.lost_by_group([], periods, in_money=True)[0]

    def ranking_test(self) -> RankingTest:
        study, ahead = self.forecasts.study, self.periods * self.forecasts.pay_every
        return study.memo(_ranking_test, study.groups, self.today, ahead)

    def replays(self) -> list[Replay]:
        """Of the same length as the forecast, oldest first."""
        study, length = self.study, self.periods * self._period_days
        terms = (self.forecasts.study.timing, self.forecasts.pay_every, self.periods, length)
        return study.memo(_replays, study.as_read, study.groups, *terms, self.forecasts.period)

    def _mix(self, periods: int) -> float:
        ahead = periods * self.forecasts.pay_every
        return self.study.memo(_mix, self.risks, self.today, ahead, slot=periods)

    @cached_property
    def _shared_out(self) -> SharedOut:
        forecasts, study = self.forecasts, self.study
        amount = forecasts.revenue_column or forecasts.settings.revenue
        return study.memo(SharedOut, study.groups, self.today, self.risks, amount)

    @property
    def _fit(self) -> Fit | Combined:
        return self.forecasts.fit(self.forecasts.study.everyone)

    @property
    def _period_days(self) -> float:
        return self.forecasts.pay_every * DAYS_IN[self.forecasts.study.words.unit or "day"]


def _today_of(study: Study) -> Today:
    return study.memo(_today, study.as_read, study.groups)


def _today(as_read: Lifetimes, groups: Groups) -> Today:
    return _active(as_read, _kept(groups), last_day(as_read))


def _active(as_read: Lifetimes, kept: Bools, day: int | None) -> Today:
    rows = np.flatnonzero(active_on(as_read, day) & kept)
    return Today(rows, people_in(as_read.rows.take(rows)), day)


def _kept(groups: Groups) -> Bools:
    return groups.grouping.codes >= 0


def _expected(
    combined: Combined, risks: Risks, today: Today, period: float, periods: int, mix: float
) -> ExpectedLeavers:
    """By tenure, under the fit behind `risks`. The range is always the combined forecast's.

    It also covers `mix` times as many, since today's people may be of another kind.
    """
    active, fit = risks.lifetimes.rows.take(today.rows).counts(), risks.baseline.fit
    ranged = expected_leavers(combined, active, period=period, periods=periods, level=RANGE_LEVEL)
    own = ranged
    if fit is not combined:
        own = expected_leavers(fit, active, period=period, periods=periods)

    def within_range(one: Estimate, other: Estimate) -> Estimate:
        lower, upper = round(other.lower * min(mix, 1)), round(other.upper * max(mix, 1))
        return Estimate(one.value, min(one.value, lower), max(one.value, min(upper, own.active)))

    by_period = list(map(within_range, own.by_period, ranged.by_period))
    return ExpectedLeavers(own.active, by_period, within_range(own.total, ranged.total))


def _start_columns(lifetimes: Lifetimes) -> list[str]:
    """Among the active, when someone started says only how long they have stayed."""
    name = lifetimes.cohort_column
    return [name] if name and is_chronological(lifetimes.columns[name]) else []


def _risks(groups: Groups, fit: Fit | Combined) -> Risks:
    lifetimes = groups.lifetimes
    counts = groups.everyone.counts
    return risks_of(lifetimes, _kept(groups), counts, fit, _start_columns(lifetimes))


def _mix(risks: Risks, today: Today, ahead: float) -> float:
    return risks.mix(today.rows, ahead)


def _ranking_test(groups: Groups, today: Today, ahead: float) -> RankingTest:
    lifetimes = groups.lifetimes
    return ranking_test(lifetimes, _kept(groups), today.rows, ahead, _start_columns(lifetimes))


def _replays(
    as_read: Lifetimes,
    groups: Groups,
    timing: Timing,
    period: float,
    periods: int,
    length: float,
    renewal: float | None,
) -> list[Replay]:
    today = last_day(as_read)
    assert today is not None
    assert as_read.started is not None
    started, rows = as_read.started, as_read.rows

    def replay(start: int, end: int) -> Replay:
        then, known = as_known_on(as_read, _kept(groups), start)
        active, then = _active(then, known, start), timed(then, timing)
        counts = counts_of(then, known)
        if (
            not len(active.rows)
            or counts.left < FEWEST_LEAVERS
            or counts.last_time < period * periods
        ):
            raise DataError("Too little was known then.")
        combined = forecast(by_renewal(counts, renewal) if renewal else counts).combined
        risks = risks_of(then, known, counts, combined, _start_columns(then))
        mix = _mix(risks, active, period * periods)
        found = _expected(combined, risks, active, period, periods, mix)
        ended = started[active.rows] + rows.duration[active.rows]
        happened = active.people @ (rows.event[active.rows] & (ended <= end))
        return Replay(start, end, found.active, found.total, float(happened))

    days = [_shifted(today, -back * length) for back in range(_MOST_REPLAYS, -1, -1)]
    first = int(as_read.started.min())
    tried = (attempt(replay, start, end) for start, end in pairwise(days) if first < start < end)
    return [each for each in tried if isinstance(each, Replay)]


def _shifted(day: int, days: float) -> int:
    """By the calendar where the days make whole months. A month's last day stays the last."""
    months = days / DAYS_IN["month"]
    if not math.isclose(months, round(months)) or abs(months) > 1200:
        return day + round(days)
    date = pd.Timestamp(np.datetime64(day, "D"))
    moved = date + pd.DateOffset(months=round(months))
    return day + ((moved + pd.offsets.MonthEnd(0) if date.is_month_end else moved) - date).days
