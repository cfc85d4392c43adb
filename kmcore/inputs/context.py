"""What every shape needs while it is read: choices, questions, parsed cells and rows set aside."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Dates, Floats, Ints
from kmcore.cohorts.triangle import WrittenTable
from kmcore.construct import LARGEST_NUMBER
from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS, Choices, Option, Question, option
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.report import BLANK_ROW, CellFault, SetAside
from kmcore.inputs.table import Table
from kmcore.inputs.text import notation, vocabulary
from kmcore.inputs.text.cells import Cells

T = TypeVar("T")

STACK_THEM = "Put the tables one under another, with a column that names each row's group."
"""The remedy for tables that stand side by side."""
_MOST_BUTTONS = 8
_YEAR_1975 = 5 * 365 + 1
_LONGEST_LULL = 25 * 365


def _first_possible(days: Ints) -> int:
    """A few dates that lie decades before all others are mistyped, like 1924 for 2024."""
    distinct, rows = np.unique(days, return_counts=True)
    is_lull = (np.diff(distinct) > _LONGEST_LULL) & (np.cumsum(rows)[:-1] <= max(len(days) / 10, 1))
    return int(distinct[1:][is_lull].max(initial=distinct.min(initial=0)))


class Unsure(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class ReadingContext:
    """One reading of one table. A shape's code calls it, and it records what was decided."""

    def __init__(
        self, table: Table, given: Choices, asking: str | None = None, is_trial: bool = False
    ) -> None:
        self.table = table
        self.given = given
        self.options: dict[str, Option] = {choice.field: choice for choice in table.options}
        self.pins: dict[str, Any] = {}
        """What must not change when a cell is edited."""
        self.sentence = ""
        self.summary = ""
        """A line for beside the chart. It quotes headers, but never a person's cells."""
        self.doubts: list[Question] = []
        """Guesses that have rivals. Each is asked about only if the rivals give other curves."""
        self.has_guessed_columns = False
        self._asking, self._is_trial = asking, is_trial
        self.notes = [*table.notes, *table.cautions]
        self.cautions = list(table.cautions)
        self.cohorts: pd.DataFrame | None = None
        self.written: WrittenTable | None = None
        self.kept: Bools = np.ones(len(table), bool)
        self.people: Floats | None = None
        """How many each row stands for. Guesses go by people, so counting moves none."""
        self.aside: list[SetAside] = []
        self.faults: list[CellFault] = []
        self._faulty: list[SetAside] = []

    def choose(
        self, name: str, default: T, values: Iterable[tuple[str, object]] | None = None
    ) -> T:
        """The user's choice, or else the default. Either way it is offered for change."""
        given = getattr(self.given, name)
        allowed = [value for _, value in SPECS[name].values]
        if given is not None and allowed and given not in allowed:
            self.options[name] = option(name, default, values)
            raise DataError(f"'{given}' is no choice for {name}. There are: {listed(allowed)}.")
        value: T = default if given is None else given
        self.options[name] = option(name, value, values)
        return value

    def caution(self, text: str) -> None:
        """A note that changes what the curve means, and so stays beside every chart."""
        self.notes.append(text)
        self.cautions.append(text)

    def object_to(self, fault: str, remedy: str) -> None:
        """Refuse a table whose curve could be drawn but would mislead, unless overruled."""
        if not self.given.overrule:
            raise DataError(f"{fault} {remedy}")
        if "overrule" not in self.options:
            self.choose("overrule", True)
            self.caution(f"{fault} It is read all the same.")

    def ask(
        self,
        name: str,
        text: str,
        answers: Iterable[tuple[str, object]] = (),
        suggested: object = None,
    ) -> NoReturn:
        raise Unsure(Question(text, name, tuple(answers), suggested))

    def doubt(
        self, name: str, text: str, answers: Iterable[tuple[str, T]], guess: T, suggested: T | None
    ) -> T:
        """The value to go on with, for a guess whose rivals the values cannot rule out."""
        given: T | None = getattr(self.given, name)
        if given is not None:
            return given
        question = Question(text, name, tuple(answers), suggested, guess=guess)
        if name == self._asking:
            offered = self.options[name].values if name in self.options else None
            self.options[name] = option(name, None, offered)
            self.pins.pop(name, None)
            raise Unsure(question)
        self.doubts.append(question)
        return suggested if self._is_trial and suggested is not None else guess

    def confirm(self, name: str, text: str, yes: str, no: str, suggested: bool | None) -> bool:
        """The user's answer to a yes-or-no question, which is asked if there is none yet."""
        answer: bool | None = self.choose(name, None)
        if answer is None:
            self.ask(name, text, [(yes, True), (no, False)], suggested)
        return answer

    def columns(self, **guesses: Guess) -> list[str]:
        """The column for each role, "" where an optional one has none.

        All are offered before any is asked about, so that the page can show every control.
        """
        for role, guess in guesses.items():
            self.has_guessed_columns |= getattr(self.given, role) is None
            none = [("(none)", "")] if guess.optional else []
            values = none + [(n, n) for n in self.table.names]
            if (name := self.choose(role, guess.sure, values)) is not None:
                self.pins[role] = self.spelled(name)
                self.options[role] = option(role, self.pins[role], values)
        chosen: dict[str, str] = {}
        for role, guess in guesses.items():
            name = self.options[role].value
            if name == "" and not guess.optional and len(guess.candidates) == 1:
                raise DataError(
                    f"There is no curve without a column for '{SPECS[role].label}'. Add one, or "
                    "choose another kind of data."
                )
            if name is None or (name == "" and not guess.optional):
                self._ask_column(role, guess.question, guess)
            if guess.rivals and name == guess.sure:
                answers = [(one or guess.without, one) for one in (name, *guess.rivals)]
                likeliest = name or guess.rivals[0]
                self.doubt(
                    role, guess.question, answers, name, likeliest if guess.has_evidence else None
                )
            if name and name not in self.table.columns:
                self.options[role] = option(role, None, self.options[role].values)
                self._ask_column(role, f"There is no column '{name}'. {guess.question}", guess)
            if name and (other := next((r for r, n in chosen.items() if n == name), None)):
                raise DataError(
                    f"Column '{name}' is chosen for both '{SPECS[other].label}' and "
                    f"'{SPECS[role].label}'. Choose another column for one of them."
                )
            chosen[role] = name
        return list(chosen.values())

    def spelled(self, name: str | None) -> str:
        return self.table.spelled(name)

    def _ask_column(self, role: str, text: str, guess: Guess) -> NoReturn:
        answers = [(name, name) for name in guess.candidates]
        if answers and (guess.optional or len(answers) == 1):
            answers.append((guess.without or "None of the columns", ""))
        if len(answers) > _MOST_BUTTONS:
            self.options[role] = option(role, None, answers)
            answers = []
        self.ask(role, text, answers, guess.suggested)

    def numbers(self, cells: Cells, whole: bool = False) -> Floats:
        """NaN where there is no number. With `whole`, 1.000 is known to be a thousand."""
        decimal = self.given.decimal or notation.decimal_mark(cells, self.table, whole)
        if "decimal" not in self.options or decimal != ".":
            self.choose("decimal", decimal)
        if decimal is None:
            example = notation.doubtful_number(cells)
            mark = "," if "," in example else "."
            answers = [
                (example.replace(mark, ""), ",.".replace(mark, "")),
                (f"A little over {example.partition(mark)[0]}", mark),
            ]
            self.ask("decimal", f"What number is {example}?", answers)
        return cells.numbers(decimal)

    def amounts(self, name: str, whole: bool = False, cells: Cells | None = None) -> Floats:
        """A column of times or counts, or `cells` in its place. Invalid ones are set aside."""
        values = self.numbers(self.table[name] if cells is None else cells, whole)
        if len(values) and not 0 <= values.min() <= values.max() <= LARGEST_NUMBER:
            self.reject(self.table[name].is_empty, f"'{name}' is empty", name)
            self.reject(np.isnan(values), f"'{name}' is not a number", name)
            self.reject(values < 0, f"'{name}' is negative", name)
            self.reject(values > LARGEST_NUMBER, f"'{name}' is too large", name)
        if whole:
            self.reject(values != np.floor(values), f"'{name}' is not a whole number", name)
        return values

    def counts(self, name: str) -> Floats:
        """The column of people per row."""
        counts = self.amounts(name, whole=True)
        if counts[self.kept].any():
            self.people = np.where((counts >= 0) & (counts <= LARGEST_NUMBER), counts, 0)
        return counts

    def dates(self, *columns: Cells) -> list[Dates]:
        """NaT where there is no date. Day or month first is settled from the whole table."""
        for cells in columns:
            notation.refuse_short_year_first(cells)
        example = notation.doubtful_date(columns)
        day_first = False
        if example is not None:
            settled = self.choose("day_first", notation.day_first(columns, self.table))
            if settled is None:
                text, as_month_first, as_day_first = example
                answers = [(as_day_first, True), (as_month_first, False)]
                likelier = notation.likelier_day_first(columns, self.table)
                self.ask("day_first", f"Which date is {text}?", answers, likelier)
            day_first = self.pins["day_first"] = settled
            if self.given.swapped_dates and self.choose("swapped_dates", True):
                return [cells.days.read_swapped(day_first) for cells in columns]
        read = [cells.days.read_forgivingly(day_first) for cells in columns]
        if turned := sum(rows for _, rows in read):
            self.caution(
                f"{counted(turned, 'date has', 'dates have')} day and month the other way round, "
                "and others may have too."
            )
        return [dates for dates, _ in read]

    def require_dates(self, name: str, dates: Dates) -> None:
        """Set aside the rows that have no plausible date in this column."""
        if (missing := np.isnat(dates)).any():
            self.reject(missing & self.table[name].lacks_date, f"'{name}' is empty", name)
            self.reject(missing, f"'{name}' is not a date", name)
        if not self.kept.any():
            return
        days = dates.view(np.int64)
        first = int(days.min(where=self.kept, initial=np.iinfo(np.int64).max))
        if first > _YEAR_1975:
            return
        is_zero = (dates <= np.datetime64("1900-01-01")) | (dates == np.datetime64("1970-01-01"))
        if (days[~is_zero & self.kept] > _YEAR_1975).all():
            self.reject(is_zero, f"'{name}' is a stand-in for a missing date", name)
        self.reject(days < _first_possible(days[self.kept]), f"'{name}' is impossibly early", name)

    def date_choice(self, name: str, default: str | None) -> int | None:
        """In days since 1970."""
        if not (text := self.choose(name, default)):
            return None
        days = Cells.of([text]).days
        readings = {day for day in (days.day_first[0], days.month_first[0]) if not np.isnat(day)}
        if len(readings) != 1:
            raise DataError(f"'{SPECS[name].label}' is '{text}'. Give a date like 2024-12-31.")
        return int(readings.pop().astype(int))

    def people_in(self, rows: Bools) -> int:
        return int(rows.sum() if self.people is None else self.people[rows].sum())

    def fault(self, row: int, column: str, reason: str) -> str:
        """Note a cell that stands in the way of a curve, and give its place for the message."""
        self.faults.append(CellFault(int(self.table.row_numbers[row]), column, reason))
        return self.table.place(row, column)

    def set_aside(self, rows: Bools, reason: str, column: str | None = None) -> None:
        """Leave out rows that are sound but tell nothing. A row keeps its first reason."""
        if rows.any() and len(positions := np.flatnonzero(rows & self.kept)):
            self.kept[positions] = False
            self.aside.append(SetAside(reason, column, positions))

    def reject(self, rows: Bools, reason: str, column: str | None = None) -> None:
        """Leave out rows that are at fault."""
        before = len(self.aside)
        self.set_aside(rows, reason, column)
        self._faulty += self.aside[before:]

    def screen_rows(self, key: str) -> None:
        """Set aside blank and overlong rows, which `key`, a required column, helps to find."""
        cells = self.table[key]
        if (blank := (cells.lacks_date if cells.holds_dates else cells.is_empty).copy()).any():
            for cells in self.table.columns.values():
                rows = np.flatnonzero(blank)
                blank[rows] = [not text for text in cells.at(rows)]
            self.set_aside(blank, BLANK_ROW)
        self._set_aside_totals()
        for name in self.table.overflow:
            self.reject(~self.table[name].is_empty, "The row has more cells than the header", name)
        for reason, numbers in self.table.unusable:
            self.reject(np.isin(self.table.row_numbers, numbers), reason)

    def _set_aside_totals(self) -> None:
        name = self.table.names[0]
        last = np.arange(max(len(self.table) - 2, 0), len(self.table))
        for row, text in zip(last, self.table[name].at(last), strict=True):
            is_total = vocabulary.TOTAL.match(text) and not text.lower().startswith("all")
            if is_total and self.table[name].sample.count(text) <= 1:
                self.set_aside(np.arange(len(self.table)) == row, "A total, not a person", name)

    def require_rows(self) -> None:
        """A curve from a minority of the rows would mislead."""
        used, faulty = int(self.kept.sum()), sum(len(part.rows) for part in self._faulty)
        if used and faulty <= used:
            return
        if not (parts := self._faulty or self.aside) or parts[0].reason == BLANK_ROW:
            raise DataError("The table has no rows yet. Type or paste some.")
        reason, column, rows = max(parts, key=lambda part: len(part.rows))
        cell = self.table[column].at(rows[:1])[0][:80] if column else ""
        raise DataError(
            f"{'Most' if used else 'The'} rows cannot be used. {reason} in {len(rows):,} of "
            f"{len(self.table):,}, first in row {self.table.row_numbers[rows[0]]}"
            f"{f' ({cell})' if cell else ''}. Correct the cells, or change how the file is read."
        )

    def caution_about_faults(self) -> None:
        """Where many rows are at fault, the rest may not be like them."""
        faulty = sum(len(part.rows) for part in self._faulty)
        if faulty > max(len(self.table) / 50, 1) and not any(
            "left out" in c for c in self.cautions
        ):
            reason = max(self._faulty, key=lambda part: len(part.rows)).reason
            self.caution(f"{faulty:,} of {len(self.table):,} rows are left out, most as: {reason}.")
        if (people := self.people) is not None and (
            lost := int(sum(people[part.rows].sum() for part in self._faulty))
        ):
            say = self.caution if lost > people.sum() / 50 else self.notes.append
            say(f"The rows at fault stand for {lost:,} of {int(people.sum()):,} people.")

    def file_columns(
        self, rows: Any, dates: Sequence[str] = (), copies: Mapping[str, str | Cells] | None = None
    ) -> FileColumns:
        """Every column at the positions `rows`, and under new names `copies` of some, or cells.

        `dates` are known to hold dates.
        """
        day_first = self.pins.get("day_first", self.given.day_first)
        added = {
            new: self.table[old] if isinstance(old, str) else old
            for new, old in (copies or {}).items()
        }
        table = replace(self.table, columns={**self.table.columns, **added})
        return FileColumns(table, rows, self.given.decimal, day_first, tuple(dates))
