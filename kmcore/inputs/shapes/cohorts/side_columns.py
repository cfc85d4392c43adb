"""What the columns beside a cohort table's numbers are: its labels or its groups."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from kmcore.arrays import Floats, Ints
from kmcore.inputs.detect.roles import Guess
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
