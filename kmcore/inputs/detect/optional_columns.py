"""Columns that most tables lack: people per row, and late entry."""

from dataclasses import replace

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.counted_rows import Summary
from kmcore.inputs.detect.roles import (
    ABSURD,
    FAR_FETCHED,
    NAMED,
    POSSIBLE,
    RELATED,
    SURE,
    Guess,
    Rule,
    Taken,
)
from kmcore.inputs.sampling import rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import plain

_ROWS_COMPARED = 1000
_VAGUE_COUNTS = ("weight", "size", "total", "number", "employees")
_TRAITS = vocabulary.BILLED | vocabulary.SHARE | vocabulary.PERIOD
_TRAITS |= vocabulary.DURATION | vocabulary.TIME | vocabulary.ENTRY | vocabulary.GROUP


def count_guess(table: Table, taken: Taken, person: str | None) -> Guess:
    """A column of 'users' may be a trait of each row. It counts people only in a summary."""
    width, is_count, summary = len(table.names), vocabulary.COUNT.match, Summary(table, taken)
    is_measure = vocabulary.MEASURE.within

    def counts_people(name: str, cells: Cells) -> bool:
        is_named = not person and width <= 7 and _names_people(name, cells)
        return is_named and summary.rows_differ_without(name)

    rules = (
        Rule("holds no numbers", ABSURD, lambda n, c: not roles.may_be_numbers(c)),
        Rule("1 for each person", ABSURD, lambda n, c: person and c.kinds == {"1"}),
        Rule("how often a person buys", ABSURD, lambda n, c: person and plain(n) == "frequency"),
        Rule("a count beside a person", RELATED, lambda n, c: person and is_count(n)),
        Rule(
            "a frequency among traits", RELATED, lambda n, c: width > 4 and plain(n) == "frequency"
        ),
        Rule(
            "like 'count'",
            NAMED,
            lambda n, c: is_count(n) and (width <= 8 or summary.rows_differ_without(n)),
        ),
        Rule("a count among traits", RELATED, lambda n, c: is_count(n)),
        Rule(
            "like 'users'",
            SURE,
            lambda n, c: width <= 4 and plain(n) not in _VAGUE_COUNTS and counts_people(n, c),
        ),
        Rule("like 'size'", RELATED, counts_people),
        Rule("a time or an amount", ABSURD, lambda n, c: n == person or _is_never_a_count(n)),
        Rule("beside names", ABSURD, lambda n, c: person and plain(person) != "id"),
        Rule("like 'seats'", FAR_FETCHED, lambda n, c: is_measure(n) and summary.is_counted_by(n)),
        Rule("like 'age'", ABSURD, lambda n, c: is_measure(n)),
        Rule("no rows tie, though many would", POSSIBLE, lambda n, c: summary.is_counted_by(n)),
        Rule(
            "too few rows to tell",
            FAR_FETCHED,
            lambda n, c: not person and summary.is_too_small_to_tell(n),
        ),
    )
    question = "Does a column say how many people each row stands for?"
    guess = roles.guess_from(
        roles.ranks(table, rules, taken), question, "No: each row is one person"
    )
    if not 0 < guess.score <= POSSIBLE:
        return guess
    has_evidence = guess.score == POSSIBLE and len(guess.candidates) == 1
    return replace(guess, sure="", rivals=guess.candidates, has_evidence=has_evidence)


def _names_people(name: str, cells: Cells) -> bool:
    is_named = vocabulary.PEOPLE.removed_from(name) in ("", "of", "user", "no of")
    return vocabulary.PEOPLE.within(name) and is_named and cells.holds_whole_numbers


def _is_never_a_count(name: str) -> bool:
    return _TRAITS.within(name) or bool(vocabulary.unit_in(name)) or roles.is_identifier(name)


def entry_guess(table: Table, duration: str, taken: Taken) -> Guess:
    is_start, rest = vocabulary.ENTRY_BEFORE_STOP.match, vocabulary.ENTRY.removed_from
    is_age = "age" in plain(duration).split()

    def is_often_too_late(name: str) -> bool:
        if duration not in table.columns:
            return False
        sample = sample_of(table, _ROWS_COMPARED, names=(name, duration))
        too_late = rough_numbers(sample[name]) > rough_numbers(sample[duration])
        return bool(too_late.sum() > max(len(sample) / 20, 2))

    rules = (
        Rule("holds no numbers", ABSURD, lambda n, c: not roles.may_be_numbers(c)),
        Rule(
            "a calendar's time",
            ABSURD,
            lambda n, c: (is_start(n) or vocabulary.ENTRY.within(n)) and is_often_too_late(n),
        ),
        Rule(
            "'start' beside 'stop'",
            NAMED,
            lambda n, c: is_start(n) and vocabulary.STOP.match(duration),
        ),
        Rule("like 'start'", RELATED, lambda n, c: is_start(n)),
        Rule("no entry", ABSURD, lambda n, c: not vocabulary.ENTRY.within(n) or rest(n) == "year"),
        Rule("age as the time scale", NAMED, lambda n, c: is_age and "age" in rest(n).split()),
        Rule("age as a trait", ABSURD, lambda n, c: "age" in rest(n).split()),
        Rule(
            "like 'entry time'",
            NAMED,
            lambda n, c: vocabulary.unit_in(rest(n)) or rest(n) in ("", "time", "t", "at"),
        ),
    )
    question = "Does a column say how long people had already stayed when first observed?"
    without = "No: all were observed from their start"
    return roles.guess_from(roles.ranks(table, rules, taken), question, without)
