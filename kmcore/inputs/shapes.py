"""Tell which of the four shapes a table has."""

import numpy as np
import pandas as pd

from kmcore.inputs import cohort_layout, cohort_long, roles, words
from kmcore.inputs.cells import Cells, spread
from kmcore.inputs.roles import SURE
from kmcore.inputs.table import Table


def recognise(table: Table) -> str | None:
    """None where the table is not clearly of any shape."""
    duration = roles.duration(table)
    event = roles.event(table, (duration.sure,))
    has_durations = duration.score >= SURE and event.score > SURE
    layout = None if has_durations and duration.score > 3 else cohort_layout_of(table)
    if layout == "wide" or (layout and not has_durations):
        return "cohorts"
    start, end = roles.start(table), roles.end(table)
    has_dates = start.score >= SURE and end.score >= SURE
    if has_durations and (duration.score >= 3 or not has_dates):
        is_disputed = has_dates and _dates_disagree(table, duration.sure, start.sure, end.sure)
        return None if is_disputed else "durations"
    if has_dates:
        # Orders and sessions too begin and end, but that is not when people come and go.
        is_log = any(map(words.SALE_OR_VISIT.within, table.names)) and _people_recur(table)
        return None if is_log else "dates"
    dated = [
        n for n, cells in table.columns.items() if cells.sample and roles.may_be_dates(n, cells)
    ]
    is_bare_log = not table.has_header and len(dated) == 1 < len(table.names)
    if is_bare_log or (dated and _people_recur(table)):
        return "activity" if len(dated) == 1 or end.score < 1 else "dates"
    if len(dated) > 1:
        return "dates"
    if not len(table) and roles.person(table).sure and roles.timestamp(table).sure:
        return "activity"
    is_likely = min(duration.score, event.score) >= 0.3 and duration.score + event.score > 1.5
    return "durations" if duration.score >= 3 or (is_likely and not dated) else None


def _dates_disagree(table: Table, *duration_start_end: str | None) -> bool:
    """A 'duration' that does not grow with the time between the dates may be the plan's length."""
    columns = [Cells.of(table[n].at(spread(len(table)))) for n in duration_start_end if n]
    if len(columns) < 3:
        return False
    duration, start, end = columns
    stated = duration.numbers("," if duration.decimal_votes[","] else ".")
    verdicts = []
    for day_first in (False, True):
        between = (end.days.read(day_first) - start.days.read(day_first)) / np.timedelta64(1, "D")
        pairs = pd.DataFrame({"stated": stated, "between": between}).dropna()
        if pairs.between.nunique() > 4:
            verdicts.append(pairs.corr().to_numpy()[0, 1] > 0.7)
    return bool(verdicts) and not any(verdicts)


def _people_recur(table: Table) -> bool:
    guess = roles.person(table)
    if not guess.candidates:
        return False
    cells = table[guess.candidates[0]]
    return len(cells.encoded[1]) < 0.95 * len(cells)


def cohort_layout_of(table: Table) -> str | None:
    names = cohort_layout.value_columns(table)
    # A few columns like 'day_7' among a person's many traits are no cohort table.
    if names and 2 * len(names) >= len(table.names) - 3:
        return "wide"
    if not table.has_header:
        return "wide" if _rows_fall(table) else None
    guesses = cohort_long.long_guesses(table)
    cohort, period, value = guesses["cohort"].sure, guesses["period"], guesses["value"]
    is_long = is_summary = False
    if cohort and period.score >= SURE and value.score >= 1:
        named = words.COHORT.within(cohort) or (value.score >= SURE and len(table.names) <= 6)
        person = roles.person(table).sure
        is_summary = _once_each(table, cohort, period.sure) and not table[cohort].holds_numbers
        # A count of distinct people may keep the name of their identifier.
        is_long = named and (not person or (person == value.sure and is_summary))
    # The row numbers of a long table look like periods down the side.
    if not (is_long and is_summary) and (side := cohort_layout.side_periods(table)):
        return "transposed" if _columns_fall(table, side) else None
    return "long" if is_long else None


def _once_each(table: Table, cohort: str, period: str | None) -> bool:
    """Whether cohorts have several rows, but only one for each period."""
    if not period:
        return False
    rows = table.frame(0, 2000)
    return bool(rows[cohort].duplicated().any() and not rows.duplicated([cohort, period]).any())


def _numbers(table: Table, names: list[str]) -> np.ndarray:
    def read(name: str) -> np.ndarray:
        votes = table[name].decimal_votes
        return table[name].numbers("," if votes[","] > votes["."] else ".")

    return np.array([read(name) for name in names])


def _falls(steps: np.ndarray) -> bool:
    return bool((steps < 0).sum() > 2 * (steps > 0).sum())


def _columns_fall(table: Table, period: str) -> bool:
    names = [n for n in table.names if n != period and table[n].holds_numbers]
    if not names or any(words.LEAVING.within(name) or words.EVENT.match(name) for name in names):
        return False
    values = _numbers(table, names)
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
