"""Whether a table is a cohort table, and in which layout."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import SURE
from kmcore.inputs.shapes.cohorts import calendar_columns, flags, long_columns
from kmcore.inputs.shapes.cohorts.layout import period_numbers
from kmcore.inputs.shapes.cohorts.side_columns import LIKELY, rough_numbers
from kmcore.inputs.shapes.cohorts.transposed import side_periods
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.periods import period_series

_MOST_PERIODS = 2000
_FEWEST_THINGS = 10


def cohort_layout_of(table: Table) -> str | None:
    if _has_periods_on_top(table):
        return "wide"
    if calendar_columns.down_the_side(table):
        return "transposed"
    if not table.has_header:
        if long_columns.by_values(table):
            return "long"
        return "wide" if _rows_fall(table) else None
    guesses = long_columns.by_headers(table)
    cohort, period, value = guesses["cohort"].sure, guesses["period"], guesses["value"]
    person = roles.person(table).sure
    is_long = is_summary = False
    if cohort and period.score >= SURE and value.score >= LIKELY:
        named = vocabulary.COHORT.within(cohort) or (value.score >= SURE and len(table.names) <= 6)
        named = named and not _lists_things(table, cohort, str(period.sure))
        is_summary = _once_each(table, cohort, period.sure) and not table[cohort].holds_numbers
        # A count of distinct people may keep the name of their identifier.
        is_long = named and (
            not person
            or (person == value.sure and is_summary and _are_counts(table, person, cohort, period))
        )
    # The row numbers of a long table look like periods down the side.
    if not (is_long and is_summary) and (side := side_periods(table)):
        return "transposed" if _columns_fall(table, side) else None
    return "long" if is_long or (not person and long_columns.by_values(table)) else None


def _has_periods_on_top(table: Table) -> bool:
    series = period_series(table.names)
    names = [name for periods in series for name in periods]
    names = names or list(calendar_columns.find(table, {}))
    # A few columns like 'day_7' among a person's many traits are no cohort table.
    if names and 2 * len(names) >= len(table.names) - 3:
        return True
    is_retention = bool(series) and all(map(vocabulary.STILL_THERE.within, names))
    has_spans = is_retention and sum(cells.holds_dates for cells in table.columns.values()) > 1
    return is_retention and not has_spans and flags.has_flags(table)


def _lists_things(table: Table, cohort: str, period: str) -> bool:
    """Policies and invoices too have two dates and a number, but each has its own identifier."""
    if (
        vocabulary.COHORT.within(cohort)
        or period not in table.columns
        or not table[period].holds_dates
    ):
        return False
    return any(
        roles.is_identifier(name) and len(cells.kinds) == len(cells.sample) > _FEWEST_THINGS
        for name, cells in table.columns.items()
    )


def _once_each(table: Table, cohort: str, period: str | None) -> bool:
    """Whether cohorts have several rows, but only one for each period."""
    if not period:
        return False
    rows = table.frame(0, 2000)
    return bool(rows[cohort].duplicated().any() and not rows.duplicated([cohort, period]).any())


def _are_counts(table: Table, name: str, cohort: str, period: roles.Guess) -> bool:
    """Identifiers never repeat, and people's own dates fill no grid of cohorts and periods."""
    rows = table.frame(0, 2000)
    grid = rows[cohort].nunique() * rows[str(period.sure)].nunique()
    return bool(3 * len(rows) >= grid or rows[name].duplicated().mean() > 0.05)


def _numbers(table: Table, names: list[str]) -> np.ndarray:
    """A row for each column."""
    return rough_numbers(table, names, np.arange(min(len(table), _MOST_PERIODS))).T


def _falls(steps: np.ndarray) -> bool:
    return bool((steps < 0).sum() > 2 * (steps > 0).sum())


def _columns_fall(table: Table, period: str) -> bool:
    names = [n for n in table.names if n != period and table[n].holds_numbers]
    if not names or any(
        vocabulary.LEAVING.within(name) or vocabulary.EVENT.match(name) for name in names
    ):
        return False
    times = period_numbers(table[period])[0][:_MOST_PERIODS]
    order = np.argsort(times, kind="stable")
    values = _numbers(table, names)[:, order[times[order] >= 0]]
    starts_highest = (values[:, :1] >= np.nan_to_num(values)).all() and values[:, 0].any()
    return _falls(np.diff(values, axis=1)) or bool(starts_highest)


def _rows_fall(table: Table) -> bool:
    names = [
        n for n, cells in table.columns.items() if cells.holds_numbers and not cells.holds_dates
    ]
    if len(names) < 3 or len(table) > 1000 or len(names) < len(table.names) - 2:
        return False
    steps = np.diff(_numbers(table, names), axis=0)
    return _falls(steps) and not (steps > 0).any() and not table[names[-1]].kinds <= {"0", "1"}
