"""What several rows of one person are: terms of a stay, snapshots of it, or events in a log."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats
from kmcore.inputs.detect import calendar, roles
from kmcore.inputs.detect.roles import Taken
from kmcore.inputs.sampling import may_repeat, rough_days, rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary

_ROWS_COMPARED = 3000
_FEWEST_UNNAMED_PEOPLE = 20
_MOST_RIVALS = 4
_SAME_STAY_DAYS = 31


class PeriodColumn(NamedTuple):
    name: str
    is_regular: bool
    """Its values are calendar periods, and not each row's own day."""
    unbroken: float
    """The share of people's later rows that come one period after the one before."""
    is_daily: bool = False


class Recurrence:
    """All the rows of a sample of the people in the column `person`."""

    def __init__(self, table: Table, person: str) -> None:
        self.person = person
        self.sample = sample_of(table, _ROWS_COMPARED, person)
        self.is_known: Bools = ~self.sample[person].is_empty
        self._people = self.sample.identities(person)[0][self.is_known]
        self.rows, self.people = len(self._people), len(np.unique(self._people))
        self._days: dict[str, Floats] = {}

    @property
    def is_common(self) -> bool:
        return self.people < 0.95 * self.rows

    def days(self, name: str) -> Floats:
        if name not in self._days:
            if calendar.names_periods(self.sample, name):
                dates = calendar.period_dates(self.sample, name)
                days = np.where(np.isnat(dates), np.nan, dates.view(np.int64))
            else:
                days = rough_days(self.sample, name)
            self._days[name] = days[self.is_known]
        return self._days[name]

    def numbers(self, name: str) -> Floats:
        return rough_numbers(self.sample[name])[self.is_known]

    def changes(self, values: np.ndarray) -> float:
        """The share of people's later rows that bring a new value."""
        kinds = len(pd.DataFrame({"person": self._people, "value": values}).drop_duplicates())
        return (kinds - self.people) / max(self.rows - self.people, 1)

    def successive(self, order: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The values on each pair of one person's rows that follow each other in `order`."""
        rows = np.lexsort((order, self._people))
        is_same = np.diff(self._people[rows]) == 0
        return values[rows][:-1][is_same], values[rows][1:][is_same]

    def continues(self, start: str, end: str) -> float:
        """The share of later rows that repeat the row before, or take up where it ends."""
        begin = self.days(start)
        (before, after), (ended, _) = (self.successive(begin, v) for v in (begin, self.days(end)))
        follows = (before == after) | (np.abs(after - ended) <= _SAME_STAY_DAYS)
        return float(follows.mean()) if len(follows) else 0

    def take_up(self, start: str, end: str) -> bool:
        """Whether people's further starts mostly come within days of the end before them."""
        begin = self.days(start)
        (before, after), (ended, _) = (self.successive(begin, v) for v in (begin, self.days(end)))
        is_near = (np.abs(after - ended) <= calendar.MOST_DAYS_LATE)[after > before]
        return bool(2 * is_near.sum() >= len(is_near))

    def are_bookings(self, start: str, end: str) -> bool:
        """Most people have many rows, which stay open or end within days."""
        length = self.days(end) - self.days(start)
        is_open = np.isnan(length)
        is_brief = is_open.all() or np.median(length[~is_open]) <= 7
        many = self.rows >= 3 * self.people and self.changes(self.days(start)) > 0.5
        return many and bool(is_brief) and self.rows >= 10

    def outlive(self, end: str, period: str) -> bool:
        """Whether a row with an end is often followed by one without, so that it was no end."""
        before, after = self.successive(self.days(period), self.days(end))
        return bool((~np.isnan(before) & np.isnan(after)).sum() > 0.5 * (~np.isnan(before)).sum())

    @cached_property
    def _dated(self) -> list[str]:
        return [
            name
            for name, cells in self.sample.columns.items()
            if cells.sample
            and name != self.person
            and (roles.may_be_dates(name, cells) or calendar.names_periods(self.sample, name))
        ]

    def period_column(self, taken: Taken = ()) -> PeriodColumn | None:
        """The column that tells a person's rows apart in time, a calendar's if there is one."""
        found = [self._as_period(name) for name in self._dated if name not in taken]
        if not self._dated:
            found = [self._as_numbered(name) for name in self.sample.names if name not in taken]

        def merits(column: PeriodColumn) -> tuple[float, ...]:
            is_dated = column.name in self._dated
            changes = self.changes(self.days(column.name)) if is_dated else 0
            return column.is_regular, round(changes, 1), column.unbroken

        return max(filter(None, found), key=merits, default=None)

    def anniversary_column(self) -> str | None:
        """The dates of bills on each person's own day of the month.

        A calendar's column goes before it, unless that is only the month of these dates.
        """
        name = next(filter(self.falls_on_anniversaries, self._dated), None)
        if name and (period := self.period_column()) and period.is_regular:
            into_period = self.days(name) - self.days(period.name)
            is_its_month = np.mean((into_period >= 0) & (into_period < 31)) > 0.98
            return name if is_its_month and self.changes(self.days(name)) > 0.98 else None
        return name

    def falls_on_anniversaries(self, name: str) -> bool:
        if not self.sample[name].holds_dates or not self.rows:
            return False
        days = self.days(name)
        before, after = self.successive(days, days)
        gaps = (after - before)[after > before]
        if np.isnan(days).mean() > 0.02 or not calendar.are_months_apart(gaps):
            return False
        period = self._as_period(name)
        return period is not None and not period.is_regular

    def _as_period(self, name: str) -> PeriodColumn | None:
        days = self.days(name)
        # With a row for each product too, few rows bring a new period, but people have many.
        new_share = self.changes(days)
        has_many = new_share * (self.rows - self.people) >= 2 * self.people
        if 4 * np.isnan(days).sum() >= len(days) or not (new_share >= 0.2 or has_many):
            return None
        grid = calendar.regular_calendar(days[~np.isnan(days)].astype(int))
        if grid is None:
            return PeriodColumn(name, False, 0)
        steps = grid.number_of(np.fmax(days, grid.origin).astype(int)).astype(float)
        unbroken, is_daily = self._unbroken(steps), grid.days == 1
        return PeriodColumn(name, not is_daily or unbroken > 0.98, unbroken, is_daily)

    def _as_numbered(self, name: str) -> PeriodColumn | None:
        """Months 1 to 24 are the calendar's, and not a tenure, if people begin at any of them."""
        is_named = calendar.is_period_header(name) and not vocabulary.DURATION.within(name)
        if not (is_named and self.sample[name].mostly(str.isdecimal)):
            return None
        steps = self.numbers(name)
        firsts = pd.Series(steps).groupby(self._people).min()
        unbroken = self._unbroken(steps)
        is_calendar = unbroken > 0.8 and (firsts > firsts.min() + 1).mean() > 0.1
        return PeriodColumn(name, True, unbroken) if is_calendar else None

    def _unbroken(self, steps: Floats) -> float:
        before, after = self.successive(steps, steps)
        gaps = (after - before)[after > before]
        return float((gaps == 1).mean()) if len(gaps) else 0


def recurrence_of(table: Table, person: str | None) -> Recurrence | None:
    """None unless some people have several rows."""
    if not person or person not in table.columns or not may_repeat(table[person]):
        return None
    return Recurrence(table, person)


def unnamed_people(table: Table, taken: Taken = ()) -> list[Recurrence]:
    """Columns whose values recur as people's identifiers would, though no header says so."""
    names = [
        name
        for place, (name, cells) in enumerate(table.columns.items())
        if name not in taken
        and len(cells.kinds) >= _FEWEST_UNNAMED_PEOPLE
        and may_name_people(table, name)
        and (place < 2 or not cells.holds_numbers or roles.is_identifier(name))
    ]
    return [found for name in names[:_MOST_RIVALS] if (found := recurrence_of(table, name))]


def person_of_copies(table: Table, taken: Taken, guess: roles.Guess) -> roles.Guess:
    """Without a header that says so, labels that recur only where the whole row does."""
    if guess.sure:
        return guess
    # Their sample shows that these recur far too often, which spares a pass over all rows.
    groups = [name for name in table.names if 3 * len(table[name].kinds) < len(table[name].sample)]
    for found in unnamed_people(table, (*taken, *groups)):
        sample = found.sample
        is_unique = found.people > 0.6 * found.rows and not sample[found.person].holds_numbers
        if is_unique and len(sample.frame().drop_duplicates()) == found.people:
            return replace(guess, sure=found.person)
    return guess


def may_name_people(table: Table, name: str) -> bool:
    cells = table[name]
    if roles.may_be_dates(name, cells) or calendar.names_periods(table, name):
        return False
    is_measure = vocabulary.MONEY.within(name) or vocabulary.DURATION.within(name)
    is_measure |= vocabulary.MEASURE.match(name)
    is_fraction = cells.holds_numbers and not cells.mostly(
        lambda t: t.removesuffix(".0").isdecimal()
    )
    return not (is_measure or is_fraction)


def person_of_stays(table: Table, start: str, end: str, guess: roles.Guess) -> roles.Guess:
    """Without a header that says so, the column whose rows continue each other."""
    if guess.score > roles.SURE or not {start, end} <= set(table.names):
        return guess
    found = [one for one in unnamed_people(table, (start, end)) if one.continues(start, end) > 0.6]
    names = [one.person for one in found]
    if found and names[0] != guess.sure and roles.is_identifier(names[0]):
        # A car or a post goes from one person to the next.
        names += [""] if found[0].changes(found[0].days(start)) > 0.5 else []
    return among_unnamed(guess, names)


def among_unnamed(guess: roles.Guess, names: list[str]) -> roles.Guess:
    """The first of the columns whose values recur as people's do, with the others as rivals."""
    if not names:
        return guess
    rivals, columns = tuple(names[1:]), tuple(filter(None, names))
    return roles.Guess(
        guess.question, names[0], columns, roles.SURE, guess.without, rivals, not rivals
    )


def person_of_log(table: Table, taken: Taken = ()) -> roles.Guess:
    """Some column must name the person, even if no header says which."""
    guess = roles.person(table, taken)
    if guess.score > roles.SURE or (guess.sure and may_repeat(table[guess.sure])):
        return guess
    names = [n for n in table.names if n not in taken and may_name_people(table, n)]
    names = [name for name in names if may_repeat(table[name])] or names
    names = [name for name in names if len(table[name].kinds) >= _FEWEST_UNNAMED_PEOPLE] or names
    if guess.sure and len(names) != 1:
        return guess
    if not 0 < len(names) <= _MOST_RIVALS:
        return roles.Guess(guess.question, None, tuple(names))
    return roles.Guess(
        guess.question, names[0], tuple(names), rivals=tuple(names[1:]), has_evidence=False
    )
