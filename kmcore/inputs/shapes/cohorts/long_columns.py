"""Which column is which in a table with one row for each cohort and period."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import SURE, Guess
from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.shapes.cohorts.layout import period_numbers
from kmcore.inputs.shapes.cohorts.side_columns import (
    LIKELY,
    NEVER,
    UNLIKELY,
    Rules,
    is_trait,
    label_guess,
    names_money,
    names_people,
    rough_numbers,
    score_by,
)
from kmcore.inputs.shapes.cohorts.size_column import SideColumn, size_guess
from kmcore.inputs.shapes.cohorts.start_times import names_times
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.periods import parse_period

_MOST_ROWS_BY_VALUES = 70_000
_MOST_COLUMNS_BY_VALUES = 8
_FEWEST_BELOW_START = 10
_ROWS_TRIED_FIRST = 1000
_WHICH_PERIOD = "Which column says how long after the start?"
_WHICH_VALUE = "Which column counts who is still there?"


@dataclass(frozen=True)
class _Column:
    name: str
    cells: Cells
    table: Table

    @property
    def is_second_date(self) -> bool:
        is_start = vocabulary.COHORT.within(self.name) or vocabulary.START.within(self.name)
        return not is_start and sum(cells.holds_dates for cells in self.table.columns.values()) > 1

    @property
    def holds_periods(self) -> bool:
        if vocabulary.SIZE.match(self.name) or not self.cells.mostly(
            lambda t: bool(parse_period(t))
        ):
            return False
        return any(period and period.number <= 90 for period in map(parse_period, self.cells.kinds))

    @property
    def names_time(self) -> bool:
        name = self.name
        return bool(
            vocabulary.PERIOD.within(name)
            or vocabulary.unit_in(name)
            or vocabulary.TIME.match(name)
        )

    @property
    def counts_people(self) -> bool:
        """'Month number' does not."""
        return names_people(self.name) and "num" not in self.name.lower()

    @property
    def names_amount(self) -> bool:
        return names_people(self.name) or vocabulary.plain(self.name) == "value"

    @property
    def names_whole_cohort(self) -> bool:
        return "total" in self.name.lower() or vocabulary.COHORT.within(self.name)


_PERIOD_RULES: Rules[_Column] = (
    ("is a date beside the start", SURE, lambda c: c.cells.holds_dates and c.is_second_date),
    ("holds no periods", NEVER, lambda c: c.cells.holds_dates or not c.holds_periods),
    ("counts people per period", LIKELY, lambda c: c.names_time and c.counts_people),
    ("is named as the period", SURE + 2, lambda c: vocabulary.PERIOD.within(c.name)),
    ("is named as a time", SURE + 1, lambda c: c.names_time),
    ("holds words like 'Month 3'", SURE + 0.5, lambda c: not c.cells.holds_numbers),
    ("holds small numbers", UNLIKELY, lambda c: True),
)
_VALUE_RULES: Rules[_Column] = (
    ("holds no numbers", NEVER, lambda c: not c.cells.holds_numbers or c.cells.holds_dates),
    ("names the cohort", NEVER, lambda c: vocabulary.COHORT.match(c.name)),
    ("is the size", UNLIKELY, lambda c: words.AT_START.within(c.name)),
    ("is revenue, to be refused as that", LIKELY, lambda c: words.REVENUE.within(c.name)),
    ("is other money", UNLIKELY, lambda c: vocabulary.MONEY.within(c.name) and not c.names_amount),
    (
        "flags leavers",
        UNLIKELY,
        lambda c: vocabulary.LEAVING.within(c.name) and c.cells.kinds <= {"0", "1"},
    ),
    ("counts leavers", LIKELY + 0.5, lambda c: vocabulary.LEAVING.within(c.name)),
    ("is a share", SURE + 1, lambda c: words.RATE.within(c.name)),
    ("counts those still there", SURE + 2, lambda c: vocabulary.STILL_THERE.within(c.name)),
    ("counts the whole cohort", SURE + 0.2, lambda c: c.names_amount and c.names_whole_cohort),
    ("counts people", SURE + 1.5, lambda c: c.names_amount),
    ("is named after people's identifier", SURE, lambda c: vocabulary.PERSON.within(c.name)),
    ("holds numbers", LIKELY, lambda c: True),
)


def by_headers(table: Table) -> dict[str, Guess]:
    def guess(rules: Rules[_Column], question: str, taken: tuple[str | None, ...] = ()) -> Guess:
        return roles.best(
            table, lambda n, c: score_by(rules, _Column(n, c, table)), question, taken
        )

    period = guess(_PERIOD_RULES, _WHICH_PERIOD)
    value = guess(_VALUE_RULES, _WHICH_VALUE, (period.sure,))
    if value.sure is None and len(value.candidates) == 1 and value.score >= LIKELY:
        value = replace(value, sure=value.candidates[0])
    others = [name for name in table.names if name not in (period.sure, value.sure)]
    cohort = label_guess(table, others)
    unknown = np.full((1, 1), np.nan)
    sizes = [SideColumn(n, table[n], unknown[0], unknown) for n in others if n != cohort.sure]
    return {"cohort": cohort, "period": period, "value": value, "size": size_guess(table, sizes)}


def long_guesses(table: Table) -> dict[str, Guess]:
    """The headers decide where they can, and the values otherwise."""
    guesses = by_headers(table)
    is_open = any(guess.sure is None for guess in guesses.values())
    if is_open or (not guesses["size"].sure and len(table.names) > 3):
        for role, guess in (found := by_values(table)).items():
            is_period = role == "cohort" and guesses[role].sure == found["period"].sure
            if is_period or (not guesses[role].sure and (is_open or role == "size")):
                guesses[role] = guess
    return guesses


def by_values(table: Table) -> dict[str, Guess]:
    """Cohorts, periods that each of them has once, and numbers that fall over those."""
    if len(table) > _MOST_ROWS_BY_VALUES or not 2 < len(table.names) <= _MOST_COLUMNS_BY_VALUES:
        return {}
    texts = [n for n, cells in table.columns.items() if cells.holds_dates or is_trait(n, cells)]
    if not (texts or table.has_header):
        texts = [table.names[0]]
    numeric = [name for name in table.names if table[name].holds_numbers and name not in texts]
    periods = [name for name in numeric if _Column(name, table[name], table).holds_periods]
    periods += [name for name in texts if table[name].holds_dates][1:]
    top = table.frame(0, _ROWS_TRIED_FIRST)
    for period in periods:
        keys = [n for n in texts if n != period and len(table[n].kinds) < len(table[n].sample)]
        if not keys or top.duplicated([*keys, period]).any():
            continue
        unnamed = None if table.has_header else keys[0]
        if cohort := next((name for name in keys if names_times(table[name])), unnamed):
            codes = pd.DataFrame({name: table[name].labelled[0] for name in keys})
            owner = np.asarray(codes.groupby(keys).ngroup(), np.int64)
            names = [name for name in numeric if name != period]
            if found := _falling(table, owner, _times(table, cohort, period), names):
                return {
                    "cohort": Guess("Which column names the cohorts?", cohort, without="None"),
                    "period": Guess(_WHICH_PERIOD, period),
                    **found,
                }
    return {}


def _times(table: Table, cohort: str, period: str) -> Ints:
    """Numbers in the order of the periods, from 0 or 1 on; -1 where a row has none."""
    if not table[period].holds_dates:
        return period_numbers(table[period])[0]
    days = table[period].days
    day_first = bool(np.isnat(days.month_first).sum() > np.isnat(days.day_first).sum())
    since = days.read(day_first) - table[cohort].days.read(day_first)
    return np.where(np.isnat(since), -1, since.astype(int))


def _falling(table: Table, owner: Ints, times: Ints, names: list[str]) -> dict[str, Guess]:
    """The column that falls within each cohort, and one that stays at its size."""
    order = np.lexsort((times, owner))
    order = order[times[order] >= 0]
    goes_on = np.diff(owner[order]) == 0
    firsts = np.append(True, ~goes_on)
    if not goes_on.any() or not np.diff(times[order])[goes_on].all():
        return {}
    if times[order][firsts].max() > 1 or firsts.sum() < 2:
        return {}
    values = {n: rough_numbers(table, [n], np.arange(len(table)))[order, 0] for n in names}
    steps = {name: np.diff(values[name])[goes_on] for name in names}
    falling = [n for n in names if (steps[n] < 0).mean() > max(0.4, 4 * (steps[n] > 0).mean())]
    if not (falling or table.has_header):
        falling = [name for name in names if _starts_highest(values[name], firsts)]
    people = [name for name in falling if not names_money(name)] or falling
    counts = [n for n in people if not (values[n] % 1).any() and (values[n][firsts] != 100).any()]
    if not (likely := counts or people):
        return {}
    sizes = [
        name
        for name in names
        if not (steps[name].any() or (values[name] % 1).any() or names_money(name))
        and not vocabulary.unit_in(name)
        and (not counts or (values[name] >= values[likely[0]]).all())
    ]
    is_sure = len(sizes) == 1 and (
        not table.has_header or np.array_equal(values[sizes[0]][firsts], values[likely[0]][firsts])
    )
    size = sizes[0] if is_sure else None if sizes else ""
    sizing = "Does a column say how many started in each cohort?"
    return {
        "value": Guess(_WHICH_VALUE, likely[0] if len(likely) == 1 else None, tuple(likely)),
        "size": Guess(sizing, size, tuple(sizes), LIKELY if sizes else 0, "No"),
    }


def _starts_highest(values: Floats, firsts: Bools) -> bool:
    """As counts of the active do, though they may rise again."""
    at_start = values[firsts][np.cumsum(firsts) - 1]
    return bool((values <= at_start).all() and (values < at_start).sum() >= _FEWEST_BELOW_START)
