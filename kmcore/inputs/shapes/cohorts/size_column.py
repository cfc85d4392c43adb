"""Which column beside a cohort table's numbers says how many started, if any does."""

import re
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import SURE, Guess
from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.shapes.cohorts.order import length_before
from kmcore.inputs.shapes.cohorts.side_columns import (
    LIKELY,
    NEVER,
    UNLIKELY,
    Rules,
    holds_years,
    names_money,
    names_people,
    score_by,
)
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells

_WITH_UNIT = re.compile(r"[\d,.]+ [^\W\d]+$")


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
        return np.asarray(self.periods[np.arange(len(self.periods)), first_filled])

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
        has_units = names_people(self.name) and self.cells.mostly(
            lambda text: bool(_WITH_UNIT.match(text))
        )
        return (self.cells.holds_numbers or has_units) and not self.cells.holds_dates

    @property
    def adds_up_the_row(self) -> bool:
        sums = np.nansum(np.maximum(self.periods, 0), axis=1)
        is_telling = self._known & (sums > self.first)
        is_sum = np.isclose(self.numbers, sums, rtol=1e-3)
        fewest = 1 if words.SUMMARY.within(self.name) or not self.is_beside else 2
        return bool(is_telling.sum() >= fewest and is_sum[is_telling].mean() > 0.6)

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
    def equals_newest(self) -> bool:
        newest = self.periods[np.arange(len(self.periods)), length_before(~(self.periods > 0)) - 1]
        is_telling = self._known & (newest < self.first)
        return bool(is_telling.any() and (self.numbers == newest)[is_telling].all())

    @property
    def dwarfs_period_0(self) -> bool:
        return self.counts_period_0 and self._mostly(self.numbers > 2 * self.first)

    @property
    def fills_a_gap(self) -> bool:
        """It stands where the start belongs, in a table that counts nobody at the start."""
        return self.is_beside and self.is_whole and not (self.counts_period_0 or self.is_too_small)

    @property
    def names_stayers(self) -> bool:
        return vocabulary.STILL_THERE.within(self.name)

    @property
    def names_others(self) -> bool:
        """Such as visitors, who need not be the people in the table."""
        return words.HEADS.within(self.name) and not vocabulary.PEOPLE.within(self.name)

    @property
    def is_whole(self) -> bool:
        has_sign = self.cells.mostly(lambda text: bool(re.search("[%$€£¥]", text)))
        return self._mostly(self.numbers % 1 == 0) and not has_sign


def _names_a_rate(name: str) -> bool:
    return vocabulary.SHARE.within(name) or vocabulary.LEAVING.within(name)


def _names_a_summary(name: str) -> bool:
    return words.SUMMARY.within(name) and not names_people(words.SUMMARY.removed_from(name))


def _names_a_sum_at_start(name: str) -> bool:
    return words.AT_START.within(name) and not words.REVENUE.within(name)


_SIZE_RULES: Rules[SideColumn] = (
    ("holds no counts", NEVER, lambda c: not c.may_count),
    ("is a rate", NEVER, lambda c: _names_a_rate(c.name)),
    ("may be money", LIKELY, lambda c: names_money(c.name) and _names_a_sum_at_start(c.name)),
    ("is money", NEVER, lambda c: names_money(c.name)),
    ("is a year", NEVER, lambda c: vocabulary.unit_in(c.name) and holds_years(c.cells)),
    ("is named as the size", SURE + 2, lambda c: words.AT_START.within(c.name)),
    ("is the cohort's value", SURE + 1.5, lambda c: vocabulary.plain(c.name) == "cohort value"),
    ("is a value of some kind", NEVER, lambda c: vocabulary.MONEY.within(c.name)),
    ("adds up the row", NEVER, lambda c: c.adds_up_the_row),
    ("repeats the newest count", NEVER, lambda c: c.equals_newest),
    ("may count those there at first", LIKELY, lambda c: c.names_stayers and c.fills_a_gap),
    ("counts those still there", NEVER, lambda c: c.names_stayers),
    ("counts a wider audience", UNLIKELY, lambda c: c.dwarfs_period_0 and c.names_others),
    ("counts people, before the periods", SURE + 1, lambda c: names_people(c.name) and c.is_beside),
    ("is less than the first cell", NEVER, lambda c: c.is_too_small),
    ("counts people", SURE + 0.5, lambda c: names_people(c.name) and not _names_a_summary(c.name)),
    ("is not whole", NEVER, lambda c: not c.is_whole),
    ("repeats period 0", NEVER, lambda c: c.counts_period_0 and c.equals_first),
    ("dwarfs period 0, beside it", UNLIKELY, lambda c: c.dwarfs_period_0 and c.is_beside),
    ("dwarfs period 0", NEVER, lambda c: c.dwarfs_period_0),
    ("stands before the periods", LIKELY + 0.5, lambda c: c.is_beside),
    ("is a total, but not the row's", LIKELY, lambda c: names_people(c.name)),
    ("may supply sizes", UNLIKELY, lambda c: not c.counts_period_0 and len(c.cells.kinds) > 1),
)


def size_guess(table: Table, columns: list[SideColumn]) -> Guess:
    scores = {column.name: score_by(_SIZE_RULES, column) for column in columns}
    question = "Does a column say how many started in each cohort?"
    guess = roles.best(table, lambda name, _: scores.get(name, NEVER), question, without="No")
    # Beside 'Visitors', the people in the table may be the fewer who then subscribed.
    nearer = [c.name for c in columns if c.is_beside and LIKELY < scores[c.name] < guess.score]
    if guess.sure and nearer and not words.AT_START.within(guess.sure):
        return replace(guess, rivals=tuple(nearer), has_evidence=False)
    return guess
