"""Tables whose periods are those of the calendar, so that each younger cohort begins later."""

from dataclasses import replace
from datetime import date

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts import start_times
from kmcore.inputs.shapes.cohorts.layout import Layout, set_aside_cohorts
from kmcore.inputs.shapes.cohorts.side_columns import rough_numbers
from kmcore.inputs.shapes.cohorts.start_times import IN_A_YEAR, Start
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import spread
from kmcore.inputs.text.periods import NumberedPeriod, calendar_steps
from kmcore.units import MONTHS_IN

_ROWS_EXAMINED = 60
_MOST_PERIODS = 2000


def find(table: Table, periods: dict[str, NumberedPeriod]) -> dict[str, Start]:
    """The columns from first to last with the time of each, or none if they are not such."""
    columns = {n: Start(p.unit or "number", p.number, False) for n, p in periods.items()}
    if all(period.number for period in periods.values()):
        columns = timed(table.names, columns)
    rows, names = spread(len(table), _ROWS_EXAMINED), list(columns)
    if len(names) < 2 or (rough_numbers(table, names[:1], rows) > 0).all():
        return {}
    # One blank among numbered periods is a hole, not a later start.
    fewest = 3 if names[0] in periods else 2
    return columns if _start_later(rough_numbers(table, names, rows), fewest) else {}


def down_the_side(table: Table) -> dict[int, Start]:
    """The same where the first column has the calendar and the others are cohorts: its rows."""
    if not (1 < len(table) <= _MOST_PERIODS and table.has_header and table.names[2:]):
        return {}
    texts, names = table[table.names[0]].at(np.arange(len(table))), table.names[1:]
    if 2 * len(timed(names, {})) < len(names) or len(set(texts)) < len(texts):
        return {}
    rows = {texts.index(text): start for text, start in timed(tuple(texts), {}).items()}
    values = rough_numbers(table, names, np.arange(len(table)))[list(rows)].T
    return rows if rows and _start_later(values, 2) else {}


def _start_later(values: Floats, fewest: int) -> bool:
    """Whether the cohorts begin in at least so many different periods, and end together."""
    is_filled = values > 0
    leads = is_filled.argmax(axis=1)[is_filled.any(axis=1)]
    last = np.flatnonzero(is_filled.any(axis=0)).max(initial=0)
    return len(set(leads)) >= fewest and is_filled[:, last].sum() > (leads == leads.min()).sum()


def timed(names: tuple[str, ...], numbered: dict[str, Start]) -> dict[str, Start]:
    """Headers that are dates, in order; or that are months, as they follow each other."""
    ways = []
    for starts in start_times.readings_of(names):
        is_main = start_times.of_main_kind(starts)
        found = {n: s for n, s, main in zip(names, starts, is_main, strict=True) if s and main}
        if len(found) >= max(2, len(numbered)) and (in_order := _in_order(found)):
            ways.append(in_order)
    return min(ways, key=_unevenness, default=numbered)


def _in_order(columns: dict[str, Start]) -> dict[str, Start]:
    first = next(iter(columns.values()))
    if first.has_year:
        return dict(sorted(columns.items(), key=lambda item: item[1].at))
    for way in (columns, dict(reversed(columns.items()))) if first.grain in IN_A_YEAR else ():
        steps = set(np.diff([start.at for start in way.values()]) % IN_A_YEAR[first.grain])
        # Without their year, days skip 29 February.
        if steps == {1} or (first.grain == "day" and steps <= {1, 2, 7, 8}):
            return way
    return {}


def _unevenness(columns: dict[str, Start]) -> float:
    gaps = np.diff(np.unique([start.at for start in columns.values()]))
    return float(gaps.max() / gaps.min()) if len(gaps) else np.inf


def aligned(context: ReadingContext, layout: Layout, values: Floats) -> Layout:
    """The layout by periods since each cohort's start."""
    assert layout.calendar is not None
    is_filled = values > 0
    last = np.flatnonzero(is_filled.any(axis=0)).max(initial=0)
    calendar, lead = layout.calendar[: last + 1], is_filled.argmax(axis=1)
    has_cells = is_filled.sum(axis=1) > 0
    steps, unit, lags = _steps_and_lags(layout, calendar, lead, has_cells)
    telling = has_cells & (lead > 0)
    usual = int(np.median(lags[telling])) if telling.any() else 0
    is_older = has_cells & (lead == 0) & (lags > usual)
    if is_older.any():
        set_aside_cohorts(context, layout, is_older, "The cohort started before the first column")
        older = counted(int(is_older.sum()), "cohort")
        context.caution(f"Left out: {older} that started before the table's first column.")
    since = np.arange(steps[-1] - steps[0] + 1)
    wanted = (steps[lead] - np.maximum(lags - usual, 0))[:, None] + since
    places = np.minimum(np.searchsorted(steps, wanted), len(steps) - 1)
    is_there = (steps[places] == wanted) & has_cells[:, None]
    rows = np.where(is_there, np.take_along_axis(layout.rows, places, axis=1), -1)
    columns = np.take_along_axis(layout.columns, places, axis=1)
    layout = replace(
        layout, rows=rows, columns=columns, times=since + usual, unit=unit, calendar=None
    )
    return layout.take(np.flatnonzero(~is_older))


def _steps_and_lags(
    layout: Layout, calendar: list[Start], lead: Ints, has_cells: np.ndarray
) -> tuple[Ints, str | None, Ints]:
    """Each column's number, their unit, and how long after its start a cohort's cells begin."""
    first, at = calendar[0], np.array([start.at for start in calendar])
    unit = first.grain if first.grain in ("day", "week", *MONTHS_IN) else None
    steps, length = np.arange(len(at)), 1
    if first.has_year and first.grain != "week":
        steps, unit = calendar_steps(_days(at))
    if unit in ("day", "week") and len(at) > 1 and np.median(np.diff(at)) == 7:
        unit, length = "week", 7
    for starts in start_times.readings_of(layout.labels):
        if not all(s and s.has_year == first.has_year for s in starts):
            continue
        began = np.array([start.at for start in starts if start])
        if first.has_year and unit in MONTHS_IN:
            seen, begun = (_days(d).astype("M8[M]").astype(int) for d in (at[lead], began))
            lags = seen // MONTHS_IN[unit] - begun // MONTHS_IN[unit]
        elif first.has_year:
            lags = (at[lead] - began) // length
        else:
            lags = (at[lead] - began) % IN_A_YEAR.get(first.grain, 10**6) // length
        if np.median(lags[has_cells & (lead > 0)].tolist() or [0]) in (0, 1):
            return steps, unit, lags
    # Without a clue in the labels, a first column that no cohort fills is the starting period.
    is_first_empty = layout.size_cells is not None and lead[has_cells].min(initial=1) == 1
    return steps, unit, np.full(len(lead), int(is_first_empty))


def _days(ordinals: Ints) -> np.ndarray:
    return (ordinals - date(1970, 1, 1).toordinal()).astype("M8[D]")
