"""Leaving by calendar period, and the trend of cohorts."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore import DataError
from kmcore.arrays import Bools
from kmcore.cohorts.calendar import Calendar
from kmcore.cohorts.costly import costly_periods
from kmcore.cohorts.periods import PERIODS
from kmcore.cohorts.stays import Stays, stays_of
from kmcore.cohorts.trend import Trend, trend_of_calendar, trend_of_counts
from kmcore.grouping import CalendarPeriod, Filter, passing
from kmcore.inputs.amounts import Amount
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN
from kmdash.results.cohorts import has_trend, start_cohorts
from kmdash.results.groups import Group, Groups
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

_LONGEST_SPAN: dict[CalendarPeriod, int] = {"week": 200, "month": 7 * 366, "quarter": 20 * 366}


def has_calendar(study: Study) -> bool:
    return not study.as_read.ends_in_return and study.shared(stays_of, study.as_read) is not None


def offered_periods(study: Study) -> list[CalendarPeriod]:
    """None is finer than the dates."""
    grain = _stays(study).grain
    return [period for period in PERIODS if DAYS_IN[period] >= DAYS_IN[grain]]


def calendar_period(study: Study) -> CalendarPeriod:
    """The user's, or one that suits the time over which people left."""
    offered, chosen = offered_periods(study), study.view.cohorts.period
    if chosen and chosen in offered:
        return chosen
    span = study.shared(_span_of_leaving, _stays(study))
    return next(period for period in offered if span <= _LONGEST_SPAN.get(period, span))


def calendar_group(study: Study) -> ShownGroup | None:
    """Whose calendar is on the page, unless it is everyone's."""
    label = study.view.cohorts.group
    if label is None or len(study.lines) < 2:
        return None
    return next((line for line in study.lines if line.label == label), None)


def calendar_of(study: Study, label: str | None = None) -> Calendar:
    """Of one group, or of everyone who passes the filters. It always counts people."""
    rows, slot = _rows(study, label), (study.pin_id, study.purpose, label is None)
    return study.shared(_calendar, _stays(study), rows, calendar_period(study), slot=slot)


def calendar_table(study: Study, label: str | None = None) -> pd.DataFrame:
    """In people or in money, as the study is."""
    calendar, rows = calendar_of(study, label), _rows(study, label)
    return study.memo(_table, calendar, _stays(study), rows, study.amount, slot=label is None)


def costly_rows(study: Study, label: str | None = None) -> pd.DataFrame:
    """Of the table in money: the periods that only their amounts make unusual."""
    table, edges = calendar_table(study, label), calendar_of(study, label).edges
    chosen = _rows(study, label).chosen
    assert study.amount
    stays, amounts = _stays(study).take(chosen), study.amount.weights[chosen]
    return table[costly_periods(table, edges, stays, amounts)]


def trend_of(study: Study) -> Trend:
    """Of people, whatever the study is in."""
    if not has_trend(study):
        raise DataError("This needs start dates, or cohorts named by when they started.")
    slot = (study.pin_id, study.purpose)
    if has_calendar(study):
        return study.shared(trend_of_calendar, calendar_of(study), slot=slot)
    if not (cohorts := start_cohorts(study)):
        raise DataError("No cohort has a curve of its own.")
    return study.memo(_undated_trend, cohorts)


def dated_closely(study: Study) -> Study:
    """In long periods, one bad month passes for a lasting change, so the usual ones judge that."""
    if trend_of(study).cause != "calendar":
        return study
    usual = replace(study.having("cohorts.period", None), purpose="usual period")
    return usual if DAYS_IN[calendar_period(usual)] < DAYS_IN[calendar_period(study)] else study


def marked_day(study: Study) -> int | None:
    """The user's date, or the day on which the cohort that they chose began."""
    text, lifetimes = study.view.comparing.turning_point or "", study.as_read
    if re.fullmatch(r"(?!0000)\d{4}-\d\d-\d\d", text):
        try:
            return int(np.datetime64(text, "D").astype(int))
        except ValueError:
            return None
    column = (
        lifetimes.columns[lifetimes.cohort_column] if text and lifetimes.cohort_column else None
    )
    if column is None or column.dates is None or text not in (labels := column.labels.to_pylist()):
        return None
    day = column.dates[labels.index(text)]
    return None if np.isnat(day) else int(day.astype("M8[D]").astype(int))


def marked_cohort(study: Study) -> int | None:
    """The place of the first of the trend's cohorts that began after the marked moment."""
    trend, label = trend_of(study), study.view.comparing.turning_point
    if trend.first_days is not None and (day := marked_day(study)) is not None:
        place = int(np.searchsorted(trend.first_days, day))
    else:
        place = trend.cohorts.index(label) if label in trend.cohorts else 0
    return place if 0 < place < len(trend.cohorts) else None


class _Rows:
    """Which rows take part. As an input to a memo, it is compared by identity."""

    def __init__(self, chosen: Bools) -> None:
        if not chosen.any():
            raise DataError("Nobody passes the filters. Remove one, or widen it.")
        self.chosen = chosen


def _rows(study: Study, label: str | None) -> _Rows:
    if label is not None:
        return study.memo(_rows_of_group, study.groups, label)
    slot = (study.pin_id, study.purpose)
    return study.shared(_rows_passing, study.as_read, study.view.filters, slot=slot)


def _rows_of_group(groups: Groups, label: str) -> _Rows:
    return _Rows(groups.grouping.codes == groups.grouping.labels.index(label))


def _rows_passing(lifetimes: Lifetimes, filters: tuple[Filter, ...]) -> _Rows:
    return _Rows(passing(lifetimes, filters))


def _stays(study: Study) -> Stays:
    if (stays := study.shared(stays_of, study.as_read)) is None:
        raise DataError("This needs dates, and the data has none.")
    return stays


def _span_of_leaving(stays: Stays) -> int:
    return stays.as_of - int(stays.end.min(where=stays.left, initial=stays.as_of))


def _calendar(stays: Stays, rows: _Rows, period: CalendarPeriod) -> Calendar:
    return Calendar(stays.take(rows.chosen), period)


def _table(calendar: Calendar, stays: Stays, rows: _Rows, amount: Amount | None) -> pd.DataFrame:
    return calendar.to_frame(stays.weighted(amount.weights).take(rows.chosen) if amount else None)


def _undated_trend(cohorts: list[Group]) -> Trend:
    return trend_of_counts([group.label for group in cohorts], [group.counts for group in cohorts])
