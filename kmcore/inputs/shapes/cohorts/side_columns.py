"""What the columns beside a cohort table's numbers are: its labels, its sizes, or its groups."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats, Ints
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import SURE, Guess
from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.shapes.cohorts.start_times import names_times
from kmcore.inputs.table import Table
from kmcore.inputs.text import numerals, vocabulary
from kmcore.inputs.text.cells import Cells

T = TypeVar("T")
Rules = Sequence[tuple[str, float, Callable[[T], object]]]
"""A name, a score and a test. The first rule that applies gives a column its score."""

NEVER, UNLIKELY, LIKELY = 0, 0.5, 1
"""Scores below `SURE`. A likely column is suggested, and an unlikely one only offered."""
_WITH_UNIT = re.compile(r"[\d,.]+ [^\W\d]+$")


def score_by(rules: Rules[T], column: T) -> float:
    return next((score for _, score, applies in rules if applies(column)), NEVER)


def rough_numbers(table: Table, names: Sequence[str], rows: Ints) -> Floats:
    """Some rows' numbers, for guessing by: a doubtful decimal mark is not asked about."""
    cells = Cells.of(text.rstrip("*") for name in names for text in table[name].at(rows))
    votes = cells.decimal_votes
    with_points = numerals.matching(cells.encoded[1], r"^[1-9]\d{0,2}\.\d{3}$").any()
    has_commas = votes[","] > votes["."] or (not votes["."] and with_points)
    return cells.numbers("," if has_commas else ".").reshape(len(names), len(rows)).T


def names_people(name: str) -> bool:
    return vocabulary.PEOPLE.within(name) or words.HEADS.within(name)


def names_money(name: str) -> bool:
    """A 'value' may as well be a number of people."""
    is_amount = vocabulary.MONEY.within(name) and "value" not in name.lower()
    return is_amount or words.REVENUE.within(name) or "lifetime" in name.lower()


def label_guess(table: Table, others: list[str]) -> Guess:
    def merits(name: str) -> tuple[bool, bool, bool, int]:
        cells = table[name]
        is_timed = cells.holds_dates or (not cells.holds_numbers and names_times(cells))
        return bool(cells.sample), vocabulary.COHORT.within(name), is_timed, len(cells.kinds)

    def is_label(name: str) -> bool:
        if table[name].holds_dates or not table[name].holds_numbers:
            return not (vocabulary.PEOPLE.match(name) or vocabulary.plain(name) == "cohort size")
        named = vocabulary.COHORT.within(name) or vocabulary.unit_in(name) or name == table.names[0]
        is_amount = (
            words.AT_START.within(name) or names_people(name) or vocabulary.MONEY.within(name)
        )
        is_start_year = vocabulary.unit_in(name) and holds_years(table[name])
        return bool(is_start_year or (named and not is_amount and not words.SUMMARY.within(name)))

    names = list(filter(is_label, others))
    best = max(names, key=merits) if len(names) > 1 else next(iter(names), "")
    return Guess("Which column names the cohorts?", best, without="None")


def holds_years(cells: Cells) -> bool:
    return cells.mostly(lambda text: bool(re.fullmatch(r"(19|20)\d\d(\.0)?", text)))


def is_trait(name: str, cells: Cells) -> bool:
    """Whether a column beside the numbers says something of the cohort, such as its group."""
    return bool(cells.sample) and (vocabulary.GROUP.match(name) or not cells.holds_numbers)


@dataclass(frozen=True, eq=False)
class SideColumn:
    """A column that may hold the cohorts' sizes."""

    name: str
    cells: Cells
    numbers: Floats
    periods: Floats
    """The table's own numbers in the same rows."""
    is_beside: bool = False
    """It stands just before the periods."""
    has_period_0: bool = False

    @cached_property
    def first(self) -> Floats:
        first_filled = (self.periods > 0).argmax(axis=1)
        return self.periods[np.arange(len(self.periods)), first_filled]

    @cached_property
    def _known(self) -> np.ndarray:
        return (self.numbers > 0) & (self.first > 0)

    def _mostly(self, holds: np.ndarray) -> bool:
        return bool(self._known.any() and holds[self._known].mean() >= 0.6)

    @cached_property
    def beside_shares(self) -> bool:
        """Or what may be shares."""
        return not self._mostly(self.first > 100)

    @property
    def may_count(self) -> bool:
        is_heading = len(self.name.split()) <= 3  # Not a note that stands beside the table.
        is_named = words.AT_START.within(self.name) or vocabulary.PEOPLE.match(self.name)
        if not self.cells.sample:
            return is_heading and is_named and not words.SUMMARY.within(self.name)
        has_units = is_named and self.cells.mostly(lambda text: bool(_WITH_UNIT.match(text)))
        return (self.cells.holds_numbers or has_units) and not self.cells.holds_dates

    @property
    def adds_up_the_row(self) -> bool:
        sums = np.nansum(np.maximum(self.periods, 0), axis=1)
        is_telling = self._known & (sums > self.first)
        is_sum = np.isclose(self.numbers, sums, rtol=1e-3)
        return bool(is_telling.any() and is_sum[is_telling].mean() > 0.6)

    @property
    def is_too_small(self) -> bool:
        return self._mostly(self.numbers < self.first) and (
            not self.beside_shares or self.counts_period_0
        )

    @property
    def counts_period_0(self) -> bool:
        """The table's first period counts people, and so may be the size itself."""
        is_everyone = (self.first == 100) | (self.first <= 1)
        return self.has_period_0 and self._mostly(~is_everyone & (self.first % 1 == 0))

    @property
    def equals_first(self) -> bool:
        return self._mostly(self.numbers == self.first)

    @property
    def is_far_above_first(self) -> bool:
        return self._mostly(self.numbers > 2 * self.first)

    @property
    def is_whole(self) -> bool:
        has_sign = self.cells.mostly(lambda text: bool(re.search("[%$€£¥]", text)))
        return self._mostly(self.numbers % 1 == 0) and not has_sign


def _names_a_rate(name: str) -> bool:
    return vocabulary.SHARE.within(name) or vocabulary.LEAVING.within(name)


def _names_a_summary(name: str) -> bool:
    return words.SUMMARY.within(name) and not names_people(words.SUMMARY.removed_from(name))


_SIZE_RULES: Rules[SideColumn] = (
    ("holds no counts", NEVER, lambda c: not c.may_count),
    ("is money or a rate", NEVER, lambda c: names_money(c.name) or _names_a_rate(c.name)),
    ("is a year", NEVER, lambda c: vocabulary.unit_in(c.name) and holds_years(c.cells)),
    ("is named as the size", SURE + 2, lambda c: words.AT_START.within(c.name)),
    ("is the cohort's value", SURE + 1.5, lambda c: vocabulary.plain(c.name) == "cohort value"),
    ("counts those still there", NEVER, lambda c: vocabulary.STILL_THERE.within(c.name)),
    ("is a value of some kind", NEVER, lambda c: vocabulary.MONEY.within(c.name)),
    ("adds up the row", NEVER, lambda c: c.adds_up_the_row and not c.is_beside),
    ("counts people, before the periods", SURE + 1, lambda c: names_people(c.name) and c.is_beside),
    ("is less than the first cell", NEVER, lambda c: c.is_too_small),
    ("counts people", SURE + 0.5, lambda c: names_people(c.name) and not _names_a_summary(c.name)),
    ("is not whole", NEVER, lambda c: not c.is_whole),
    ("repeats period 0", NEVER, lambda c: c.counts_period_0 and c.equals_first),
    (
        "dwarfs period 0",
        NEVER,
        lambda c: c.counts_period_0 and c.is_far_above_first and not c.is_beside,
    ),
    ("dwarfs period 0, beside it", UNLIKELY, lambda c: c.counts_period_0 and c.is_far_above_first),
    ("stands before the periods", LIKELY + 0.5, lambda c: c.is_beside),
    ("is a total, but not the row's", LIKELY, lambda c: names_people(c.name)),
    (
        "could supply missing sizes",
        UNLIKELY,
        lambda c: not c.counts_period_0 and len(c.cells.kinds) > 1,
    ),
)


def size_guess(table: Table, columns: list[SideColumn]) -> Guess:
    scores = {column.name: score_by(_SIZE_RULES, column) for column in columns}
    question = "Does a column say how many started in each cohort?"
    return roles.best(table, lambda name, _: scores.get(name, NEVER), question, without="No")
