"""Columns that most tables lack: people per row, and late entry."""

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import ABSURD, NAMED, RELATED, SURE, Guess, Rule, Taken
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import plain

_ROWS_COMPARED = 2000
_VAGUE_COUNTS = ("weight", "size", "total", "number", "employees")


def count_guess(table: Table, taken: Taken, person: str | None) -> Guess:
    """A column of 'users' may be a trait of each row. It counts people only in a summary."""
    width, is_count = len(table.names), vocabulary.COUNT.match

    def is_summary(name: str) -> bool:
        return not table.frame(0, _ROWS_COMPARED).drop(columns=name).duplicated().any()

    rules = (
        Rule("holds no numbers", ABSURD, lambda n, c: not roles.may_be_numbers(c)),
        Rule("1 for each person", ABSURD, lambda n, c: person and c.kinds == {"1"}),
        Rule("how often a person buys", ABSURD, lambda n, c: person and plain(n) == "frequency"),
        Rule("a count beside a person", RELATED, lambda n, c: person and is_count(n)),
        Rule(
            "a frequency among traits", RELATED, lambda n, c: width > 4 and plain(n) == "frequency"
        ),
        Rule("like 'count'", NAMED, lambda n, c: is_count(n) and (width <= 8 or is_summary(n))),
        Rule("a count among traits", RELATED, lambda n, c: is_count(n)),
        Rule("a trait", ABSURD, lambda n, c: person or width > 7 or not _counts_people(n, c)),
        Rule("rows recur", ABSURD, lambda n, c: not is_summary(n)),
        Rule("like 'users'", SURE, lambda n, c: width <= 4 and plain(n) not in _VAGUE_COUNTS),
        Rule("like 'size'", RELATED, lambda n, c: True),
    )
    question = "Does a column say how many people each row stands for?"
    return roles.guess_from(
        roles.ranks(table, rules, taken), question, "No: each row is one person"
    )


def _counts_people(name: str, cells: Cells) -> bool:
    is_named = vocabulary.PEOPLE.removed_from(name) in ("", "of", "user", "no of")
    is_whole = all(text.removesuffix(".0")[-3:].isdigit() for text in cells.sample)
    return vocabulary.PEOPLE.within(name) and is_named and is_whole


def entry_guess(table: Table, duration: str, taken: Taken) -> Guess:
    is_start, rest = vocabulary.ENTRY_BEFORE_STOP.match, vocabulary.ENTRY.removed_from
    is_age = "age" in plain(duration).split()
    rules = (
        Rule("holds no numbers", ABSURD, lambda n, c: not roles.may_be_numbers(c)),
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
