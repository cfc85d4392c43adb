"""A row for each person and period, as billing and HR systems export."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.construct import Rows
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import calendar
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.recurrence import Recurrence
from kmcore.inputs.detect.snapshot_columns import is_dated, snapshot_columns
from kmcore.inputs.detect.statuses import evident_statuses, who_left
from kmcore.inputs.detect.totals import TOTAL, summing_rows
from kmcore.inputs.shapes.anniversaries import billing_months
from kmcore.inputs.shapes.ledger import ledger_of, plain_amounts
from kmcore.inputs.shapes.presence import Presence, changes, presence
from kmcore.inputs.shapes.restatements import period_dates
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.table import unique_names
from kmcore.inputs.text import vocabulary
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN, months_after

_MOST_PERIODS = 2**14
_ROW_BITS = 25
_FEWEST_IN_A_BASE = 10


class _Periods(NamedTuple):
    number: Ints
    """Each row's period, from 0."""
    last: int
    grid: calendar.Calendar | None
    """None where the file only numbers its periods."""
    as_of: int | None = None
    own_days: Ints | None = None
    """Each row's date, where people's months begin on their own days."""


def read_snapshots(context: ReadingContext) -> Lifetimes:
    table = context.table
    customer, period, event, billed, start, tenure = snapshot_columns(context)
    context.screen_rows(customer)
    context.set_aside(table[customer].is_empty, f"'{customer}' is empty", customer)
    periods = _periods(context, period, customer)
    owner = table.identities(customer)[0]
    amounts = _amounts(context, billed, owner, periods.number) if billed else None
    rows = _in_order(np.flatnonzero(context.kept), owner, periods.number)
    is_gone, rule = np.zeros(len(table), bool), "they have no row"
    if event:
        is_gone, said = who_left(context, event, seems_left=_ends_in(context, event, owner, rows))
        context.require_rows()
        rows = rows[context.kept[rows]]
        rule = said.removeprefix("left where ") if is_gone.any() else rule
    if billed and not is_gone.any():
        rule = f"'{billed}' is not above 0, or they have no row"
    found = presence(context, rows, owner, periods.number, periods.last, is_gone, amounts)
    if not (event or found.left.any()):
        _object_to_timeless_status(context, (customer, period))
    if start and periods.grid:
        lifetimes, used = _from_start_dates(context, start, found, periods.grid, periods)
    else:
        lifetimes, used = _in_periods(context, period, tenure, event, found, periods)
    is_counted = np.zeros(int(owner.max()) + 1, bool)
    is_counted[owner[found.first_row]] = True
    context.set_aside(~is_counted[owner], "The person is never active", customer)
    is_counted[owner[found.first_row[~used]]] = False
    context.set_aside(~is_counted[owner], "It is not known when the person started", customer)
    context.require_rows()
    until = "" if periods.as_of is None else f", as of {np.datetime64(periods.as_of, 'D')}"
    since = f"from '{start or tenure}'" if start or tenure else "from their first period"
    context.sentence = (
        f"A row for each '{customer}' and '{period}'{until}: people stay {since} until {rule}."
    )
    deciding = event if is_gone.any() else billed
    by = f", left by '{deciding}'" if deciding else ", gone when their rows stop"
    context.summary = f"{people_in(lifetimes.rows, customer)}, a row for each '{period}'{by}{until}"
    *_, first_period = unique_names([*table.names, "First period"])
    columns = context.file_columns(found.first_row[used], (start,), {first_period: period})
    ledger = None
    name, amounts = (billed, amounts) if billed else plain_amounts(context, (event, tenure))
    if amounts is not None:
        clock = periods.grid.unit if periods.grid else (vocabulary.unit_in(period), 1)
        people, entry = found.take(used), lifetimes.rows.entry
        # With start dates, whoever joins during the first period enters a little late.
        late_from = DAYS_IN[clock[0]] * clock[1] if lifetimes.from_dates and clock[0] else 1
        is_new = np.ones(len(lifetimes), bool) if entry is None else entry < late_from
        live = rows[~is_gone[rows]]
        ledger = ledger_of(name, clock, live, owner, periods.number, amounts, people, is_new)
    return replace(
        lifetimes,
        ledger=ledger,
        columns=columns,
        cohort_column=start or first_period,
        outcome_columns=tuple(filter(None, (period, event, tenure))),
        id_column=customer,
        suggested_group=columns.suggested_group(),
    )


def _object_to_timeless_status(context: ReadingContext, taken: tuple[str, ...]) -> None:
    name = event_guess(context.table, taken).sure
    if (
        name
        and context.given.event is None
        and all(map(np.any, evident_statuses(context.table, name)))
    ):
        context.object_to(
            f"'{name}' says who has left, but neither it nor the rows say in which period.",
            "Give each row that period's status, or add the date of leaving.",
        )


def _in_order(rows: Ints, owner: Ints, period: Ints) -> Ints:
    """By person and period. Sorting keys that carry their row is far faster than `argsort`."""
    keys = (
        (owner[rows].astype(np.uint64) * _MOST_PERIODS + period[rows].astype(np.uint64))
        << _ROW_BITS
    ) + rows.astype(np.uint64)
    keys.sort()
    return np.asarray(keys & (2**_ROW_BITS - 1), np.intp)


def _periods(context: ReadingContext, name: str, customer: str) -> _Periods:
    grid = None
    if is_dated(context.table, name):
        dates = period_dates(context, name)
        context.require_dates(name, dates)
        context.require_rows()
        days = dates.view(np.int64)
        grid = calendar.regular_calendar(known := days[context.kept])
        is_own = grid is None or grid.days == 1
        if is_own and Recurrence(context.table, customer).falls_on_anniversaries(name):
            return _own_months(context, name, customer, days)
        grid = grid or calendar.Calendar(int(known.min()), 1, 0)
        context.reject(days < grid.first_day, f"'{name}' is long before the other rows", name)
        number = grid.number_of(np.where(context.kept, np.maximum(days, grid.origin), grid.origin))
        is_future = days > np.datetime64("today").astype(int) + 31
        context.set_aside(is_future, f"'{name}' is in the future", name)
        number[is_future] = 0
    else:
        numbers = context.amounts(name, whole=True)
        context.require_rows()
        number = np.where(context.kept, numbers - numbers[context.kept].min(), 0).astype(np.int64)
    context.require_rows()
    if number.max() >= _MOST_PERIODS:
        raise DataError(f"'{name}' spans over {_MOST_PERIODS:,} periods. Choose another column.")
    first, last = _covered(np.bincount(number[context.kept]))
    is_stray = context.kept & ((number < first) | (number > last))
    if strays := int(is_stray.sum()):
        context.set_aside(is_stray, f"Next to nobody else has this '{name}'", name)
        context.caution(
            f"{counted(strays, 'row is', 'rows are')} ignored, as '{name}' lies "
            "outside the periods that the file covers."
        )
    if _drops_last(context, name, np.bincount(number[context.kept])[first : last + 1]):
        context.set_aside(number == last, "The last period is unfinished", name)
        context.caution(f"The last '{name}' is left out as unfinished.")
        last -= 1
    if grid and first:
        grid = grid._replace(origin=int(grid.label_of(np.array([first]))[0]))
    as_of = int(grid.label_of(np.array([last - first]))[0]) if grid else None
    return _Periods((number - first).astype(np.int32), last - first, grid, as_of)


def _drops_last(context: ReadingContext, name: str, rows: Ints) -> bool:
    """An export in mid-month lacks those who are billed later. `rows` are those of each period."""
    if len(rows) < 3:
        return False
    falls = -np.diff(rows[-13:])
    usual = max(int(falls[:-1].max()), 0)
    is_short = falls[-1] > max(2 * usual, rows[-2] / 10) + 2 * np.sqrt(rows[-2] / 10)
    if not is_short and context.given.drop_last_period is None:
        return False
    context.choose("drop_last_period", False)
    text = (
        f"The last '{name}' has {rows[-1]:,} rows, and the one before {rows[-2]:,}. Was the file "
        "made before that period was over?"
    )
    answers = [("Yes, leave it out", True), ("No, those people have left", False)]
    return context.doubt("drop_last_period", text, answers, False, None)


def _own_months(context: ReadingContext, name: str, customer: str, days: Ints) -> _Periods:
    due, as_of = billing_months(context, name, context.table.identities(customer)[0], days)
    last = int(due.max())
    grid = calendar.Calendar(int(days[context.kept].min()), 1, 0)
    return _Periods((last - due).astype(np.int32), last, grid, as_of, days)


def _covered(rows: Ints) -> tuple[int, int]:
    """The first and last period. A few rows beyond them would have everyone else seem to leave."""
    used = np.flatnonzero(rows)
    few, last = max(rows.sum() / 50, 2), int(used[-1])
    for period in used[::-1]:
        if rows[period + 1 :].sum() > few:
            break
        if rows[period] >= 10 * max(rows[period + 1 :].max(initial=0), 1):
            last = int(period)
    # A young product's first periods are small too, but no empty year follows them.
    after_lull = used[1:][(np.diff(used) > 12) & (np.cumsum(rows[used])[:-1] <= few)]
    return int(after_lull[after_lull <= last].max(initial=used[0])), last


def _amounts(context: ReadingContext, name: str, owner: Ints, number: Ints) -> Floats:
    cells = context.table[name]
    amounts = np.where(cells.is_empty, 0, context.numbers(cells))
    context.reject(np.isnan(amounts), f"'{name}' is not a number", name)
    context.require_rows()
    kept = context.kept
    is_total = summing_rows(owner, np.where(kept, number, 0), np.where(kept, amounts, 0))
    context.set_aside(is_total, TOTAL, name)
    return amounts


def _ends_in(context: ReadingContext, event: str, owner: Ints, rows: Ints) -> Bools:
    """The rows whose status is the one that the person ends with, but did not begin with."""
    status = context.table[event].labelled[0][rows]
    firsts = np.flatnonzero(changes(owner[rows]))
    lengths = np.diff(firsts, append=len(rows))
    first, last = (
        np.repeat(status[firsts], lengths),
        np.repeat(status[firsts + lengths - 1], lengths),
    )
    ends_in = np.zeros(len(owner), bool)
    ends_in[rows] = (status == last) & (status != first)
    return ends_in


def _in_periods(
    context: ReadingContext,
    period: str,
    tenure: str,
    event: str,
    found: Presence,
    periods: _Periods,
) -> tuple[Lifetimes, Bools]:
    unit, length = periods.grid.unit if periods.grid else (vocabulary.unit_in(period), 1)
    age, used = np.zeros(len(found.first)), np.ones(len(found.first), bool)
    joined = found.first
    if periods.own_days is not None:
        days = periods.own_days[found.first_row]
        opened = np.full(len(days), days.min())
        joined = months_after(opened, (days - opened).astype(float)).astype(np.int64)
    if tenure:
        stated = context.numbers(context.table[tenure])[found.first_row]
        used = stated >= 0
        counts_from_one = not (stated == 0).any() and (stated[joined > 0] == 1).any()
        age = np.where(used, stated - counts_from_one, 0)
        used &= (found.end > found.first) | (age == 0)
    elif not all_start_in_the_file(context, event, found._replace(first=joined)):
        used = joined > 0
    duration = (age + found.end - found.first) * length
    rows = Rows(duration, found.left, age * length if age.any() else None, None)
    if not used.any():
        raise DataError("Nobody is known to start within the file. Add a column with start dates.")
    steps = tuple(np.arange(0, duration.max() + 1, length).tolist()) if length > 1 else ()
    return Lifetimes(
        rows.take(np.flatnonzero(used)), unit=unit, whole_periods=True, periods=steps
    ), used


def all_start_in_the_file(context: ReadingContext, event: str, found: Presence) -> bool:
    """Far more people in the first period than join in a later one were there before it."""
    starters = np.bincount(found.first, minlength=2)
    base, usual = int(starters[0]), starters[1:4].mean()
    is_base = base >= _FEWEST_IN_A_BASE and base > 1.5 * usual + 4 * np.sqrt(usual)
    if is_base and event:
        statuses = context.table[event].at(np.sort(found.first_row[found.first == 0])[:200])
        is_base = not all(map(vocabulary.NEW.within, statuses))
    are_new = context.choose("first_period_new", None if is_base else True)
    if are_new is None:
        text = (
            f"The first period has {base:,} people, far more than join later, and the file does "
            "not say how long they had been there. Did they all start in that period?"
        )
        are_enough = starters[1:].sum() >= base / 10
        answers = [("Yes, they started then", True), ("No, leave them out", False)]
        context.ask("first_period_new", text, answers, False if are_enough else None)
    context.pins["first_period_new"] = are_new
    if not are_new:
        context.caution(
            f"The {base:,} of the first period are left out, as their start is unknown."
        )
    return are_new


def _from_start_dates(
    context: ReadingContext, start: str, found: Presence, grid: calendar.Calendar, periods: _Periods
) -> tuple[Lifetimes, Bools]:
    """Whoever started before the first period enters late, at it."""
    (dates,) = context.dates(context.table[start])
    context.require_dates(start, dates)
    used = context.kept[found.first_row]
    begin = np.where(used, dates[found.first_row].view(np.int64), grid.origin)
    ends = grid.label_of(found.end)
    if periods.own_days is not None:
        ends = calendar.months_later(periods.own_days[found.first_row], found.end - found.first)
    duration = np.maximum(ends - begin, 0).astype(float)
    entry = np.maximum(grid.origin - begin, 0).astype(float)
    used &= (entry < duration) | (entry == 0)
    if not used.any():
        raise DataError(f"'{start}' has no dates before the last period. Choose another column.")
    rows = Rows(duration, found.left, entry if entry.any() else None, None).take(
        np.flatnonzero(used)
    )
    return Lifetimes(rows, unit="day", started=begin[used], as_of=periods.as_of), used
