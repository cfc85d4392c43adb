"""Which column plays which part, judged from its header and a sample of its values.

Each part has a table of rules. The first rule that fits a column gives the column's rank.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import plain

ABSURD = 0
FAR_FETCHED = 0.2
"""Offered only where there is nothing better."""
POSSIBLE = 0.5
RELATED = 1
LIKELY = 1.5
"""From here on, a column is suggested."""
SURE = 2
"""From here on, a column is taken without asking, unless a rival gives another curve."""
QUALIFIED = 2.5
NAMED = 3
PLAIN = 4

_DATED = vocabulary.DATE | vocabulary.START | vocabulary.END
_CALENDAR = vocabulary.UNITS["week"] | vocabulary.UNITS["month"] | vocabulary.SNAPSHOT
"""Nobody stays for 45,000 of these, so such a number is a spreadsheet's day."""

Taken = tuple[str | None, ...]


@dataclass(frozen=True)
class Guess:
    question: str
    sure: str | None = None
    """The column; "" for surely none; None where the user must say."""
    candidates: tuple[str, ...] = ()
    """The columns that could be right, the likeliest first."""
    score: float = 0
    without: str = ""
    """For a role that no column need play, the answer that says so."""
    rivals: tuple[str, ...] = ()
    """Those that the values cannot rule out in favour of `sure`."""
    has_evidence: bool = True
    """Whether anything speaks for the first candidate over the next."""

    @property
    def optional(self) -> bool:
        return bool(self.without)

    @property
    def suggested(self) -> str | None:
        return self.candidates[0] if self.has_evidence and self.score >= RELATED else None


class Rule(NamedTuple):
    name: str
    rank: float
    fits: Callable[[str, Cells], object]


def rank_by(rules: Sequence[Rule], name: str, cells: Cells) -> float:
    return next((rule.rank for rule in rules if rule.fits(name, cells)), ABSURD)


def ranks(table: Table, rules: Sequence[Rule], taken: Taken = ()) -> dict[str, float]:
    """The columns that are not absurd, best first."""
    spoken_for = {*taken, *table.overflow}
    free = [name for name in table.names if name not in spoken_for]
    found = {name: rank for name in free if (rank := rank_by(rules, name, table[name]))}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def best(
    table: Table,
    score: Callable[[str, Cells], float],
    question: str,
    taken: Taken = (),
    without: str = "",
) -> Guess:
    """The top scorer, unless it ties. An optional role for which no column scores has none."""
    scores = {
        name: points
        for name, cells in table.columns.items()
        if name not in (*taken, *table.overflow) and (points := score(name, cells)) > 0
    }
    ranked = sorted(scores, key=lambda name: -scores[name])
    top, second, *_ = [scores[name] for name in ranked] + [0, 0]
    sure = ranked[0] if top >= SURE and top > second else "" if without and not ranked else None
    likely = [name for name in ranked if scores[name] >= min(top, 1)]
    return Guess(question, sure, tuple(likely), top, without)


def guess_from(ranked: dict[str, float], question: str, without: str = "") -> Guess:
    """The best column. Those of the same rank are its rivals."""
    if not ranked:
        return Guess(question, "" if without else None, without=without)
    first, *others = ranked
    top = ranked[first]
    equals = tuple(name for name in others if ranked[name] == top)
    return Guess(
        question,
        first if top >= SURE else None,
        tuple(name for name in ranked if ranked[name] >= min(top, POSSIBLE)),
        top,
        without,
        rivals=equals,
        has_evidence=top >= LIKELY and not equals,
    )


def may_be_numbers(cells: Cells) -> bool:
    return not cells.sample or (cells.holds_numbers and not cells.holds_dates)


def may_be_dates(name: str, cells: Cells) -> bool:
    if cells.holds_dates or not cells.sample:
        return True
    named = _DATED.within(name) or _CALENDAR.match(name)
    return named and not vocabulary.DURATION.within(name) and cells.holds_date_numbers


def is_identifier(name: str) -> bool:
    return vocabulary.ID.within(name) and not plain(name).startswith(("num", "no of"))


def _subject(name: str) -> str:
    """'Customer Unique ID' is about a 'customer'."""
    return vocabulary.ID.removed_from(name).removesuffix(" pseudo").removesuffix(" unique")


def _names_person(name: str) -> bool:
    return vocabulary.PERSON.match(_subject(name))


_UNIQUE_ID, _ID, _ACCOUNT_ID, _ACCOUNT = 6, 5, 4.5, 3.5

PERSON_RULES = (
    Rule(
        "a number of people",
        ABSURD,
        lambda n, c: vocabulary.PEOPLE.match(_subject(n)) and "id" not in plain(n).split(),
    ),
    Rule("someone else", ABSURD, lambda n, c: vocabulary.SOMEONE_ELSE.within(n)),
    Rule(
        "yes or no",
        ABSURD,
        lambda n, c: (
            len(c.sample) > 10 and c.mostly(vocabulary.YES_OR_NO.match) and len(c.kinds) < 3
        ),
    ),
    Rule(
        "like 'count of customer id'",
        ABSURD,
        lambda n, c: vocabulary.COUNT.match(n) and c.holds_numbers,
    ),
    Rule(
        "like 'customer unique id'",
        _UNIQUE_ID,
        lambda n, c: _names_person(n) and "unique" in plain(n),
    ),
    Rule(
        "like 'account id'",
        _ACCOUNT_ID,
        lambda n, c: vocabulary.ACCOUNT.match(_subject(n)) and vocabulary.ID.within(n),
    ),
    Rule("like 'email'", _ACCOUNT, lambda n, c: vocabulary.ACCOUNT.match(_subject(n))),
    Rule("like 'customer id'", _ID, lambda n, c: _names_person(n) and vocabulary.ID.within(n)),
    Rule("like 'customer'", PLAIN, lambda n, c: _names_person(n)),
    Rule(
        "like 'customer name'",
        NAMED,
        lambda n, c: (
            vocabulary.PERSON.within(n)
            and (is_identifier(n) or "mail" in plain(n) or "name" in plain(n))
        ),
    ),
    Rule("like 'id'", SURE, lambda n, c: plain(n) in ("id", "uuid", "name")),
)


def person(table: Table, taken: Taken = (), without: str = "") -> Guess:
    """Customer identifiers outrank those of subscriptions and orders."""
    named = ranks(table, PERSON_RULES, taken)
    ranked = {name: rank for name, rank in named.items() if not table[name].holds_dates}
    return guess_from(ranked, "Which column tells whose row it is?", without)
