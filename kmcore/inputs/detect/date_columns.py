"""Which columns hold the start, the end and the date of activity.

Headers rank the columns, and the values rule rivals out. Those that survive are tried.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.roles import (
    ABSURD,
    LIKELY,
    NAMED,
    PLAIN,
    POSSIBLE,
    QUALIFIED,
    RELATED,
    SURE,
    Guess,
    Rule,
    Taken,
    may_be_dates,
)
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.sampling import rough_days, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.vocabulary import END, START, Vocabulary, plain

_ROWS_COMPARED = 1000
_FEWEST_ROWS = 5
_CHILDHOOD_DAYS = 14 * 365


def qualifier(name: str, role: Vocabulary) -> str:
    """What a header says besides its role: 'position' in 'Position Start Date'."""
    words = vocabulary.NEUTRAL.removed_from(name)
    rest = role.removed_from(words)
    is_of_a_leave = len(words.split()) > 1 and {"leave", "term"} & set(words.split())
    return words if is_of_a_leave else rest


def is_last_seen(name: str) -> bool:
    is_about_work = vocabulary.WORK.within(name) or plain(name) == "last day"
    return vocabulary.LAST_SEEN.within(name) and not (END.within(name) or is_about_work)


START_RULES = (
    Rule("holds no dates", ABSURD, lambda n, c: not may_be_dates(n, c)),
    Rule("a birth", ABSURD, lambda n, c: vocabulary.BIRTH.within(n)),
    Rule("like 'membership date'", NAMED, lambda n, c: vocabulary.SUBSCRIBED.match(n)),
    Rule("an end", ABSURD, lambda n, c: END.within(n) and not START.within(n)),
    Rule("empty and unnamed", ABSURD, lambda n, c: not (c.sample or START.within(n))),
    Rule("any date", POSSIBLE, lambda n, c: not START.within(n)),
    Rule("like 'last start'", RELATED, lambda n, c: vocabulary.LAST_SEEN.within(n)),
    Rule("like 'trial start'", LIKELY, lambda n, c: vocabulary.SIDE_DATE.within(n)),
    Rule("like 'position start'", QUALIFIED, lambda n, c: qualifier(n, START)),
    Rule("when the record was made", NAMED, lambda n, c: "creat" in plain(n)),
    Rule("like 'hire date'", PLAIN, lambda n, c: True),
)

END_RULES = (
    Rule("holds no dates", ABSURD, lambda n, c: not may_be_dates(n, c)),
    Rule("a birth", ABSURD, lambda n, c: vocabulary.BIRTH.within(n)),
    Rule("a start", ABSURD, lambda n, c: START.within(n) and not _says_end(n)),
    Rule("empty and unnamed", ABSURD, lambda n, c: not (c.sample or _is_plain_end(n))),
    Rule("like 'trial end'", RELATED, lambda n, c: vocabulary.SIDE_DATE.within(n)),
    Rule("like 'termination date'", PLAIN, lambda n, c: _is_plain_end(n)),
    Rule("like 'last login'", SURE, lambda n, c: is_last_seen(n)),
    Rule("like 'last working day'", PLAIN, lambda n, c: not END.within(n) and _says_end(n)),
    Rule("like 'discount end'", QUALIFIED, lambda n, c: END.within(n)),
    Rule("any date", POSSIBLE, lambda n, c: True),
)


def _says_end(name: str) -> bool:
    if vocabulary.LAST_SEEN.within(name):
        return True
    return END.within(name) and not vocabulary.BEGINNING.within(name)


def _is_plain_end(name: str) -> bool:
    return END.within(name) and not qualifier(name, END)


class _Values:
    """A sample of the table's dates as day numbers, NaN where there is none."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._days: dict[str, Floats] = {}

    @cached_property
    def _sample(self) -> Table:
        return sample_of(self._table, _ROWS_COMPARED)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._days:
            self._days[name] = rough_days(self._sample, name)
        return self._days[name]

    def filled(self, name: str) -> float:
        return _share(~np.isnan(self[name]))

    def between(self, first: str, second: str) -> Floats:
        days = self[second] - self[first]
        return days[~np.isnan(days)]

    def is_constant(self, name: str) -> bool:
        days = self[name][~np.isnan(self[name])]
        return len(days) >= _FEWEST_ROWS and self.filled(name) > 0.9 and np.ptp(days) == 0

    def is_fixed_distance(self, start: str, end: str) -> bool:
        return are_terms(self.between(start, end), 4 if self.filled(end) > 0.9 else 1)

    def agreement(self, end: str) -> float:
        """How nearly leavers have this date and others do not. 0 without a status."""
        if self._statuses is None:
            return 0
        has_end, (left, stayed) = ~np.isnan(self[end]), self._statuses
        return min(_share(has_end[left]), _share(~has_end[stayed]))

    @cached_property
    def _statuses(self) -> tuple[np.ndarray, np.ndarray] | None:
        if not (status := event_guess(self._table).sure):
            return None
        left, stayed = evident_statuses(self._sample, status)
        left, stayed = left if left.any() else ~stayed, stayed if stayed.any() else ~left
        return (left, stayed) if (left != stayed).any() and left.any() and stayed.any() else None


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else 0


def are_terms(days: Floats, kinds: int) -> bool:
    """Whether nearly all these lengths are one of a few, give or take the lengths of months."""
    if len(days) < _FEWEST_ROWS * kinds:
        return False
    others = days
    for _ in range(kinds):
        if len(others):
            lengths, rows = np.unique(others, return_counts=True)
            usual = lengths[rows.argmax()]
            others = others[np.abs(others - usual) > (3 if usual >= 28 else 0)]
    return len(others) <= len(days) / 10


def _without(names: list[str], is_ruled_out: Callable[[str], object]) -> list[str]:
    """A rule that would rule out every column tells nothing."""
    if len(names) < 2:
        return names
    return [name for name in names if not is_ruled_out(name)] or names


def start_guess(table: Table, taken: Taken = ()) -> Guess:
    question = "Which column says when each person started?"
    ranked, values = roles.ranks(table, START_RULES, taken), _Values(table)
    if not ranked:
        return Guess(question)
    names = list(ranked)
    names = _without(names, lambda n: values.filled(n) < 0.8 * max(map(values.filled, names)))
    names = _without(names, lambda n: ranked[n] < SURE and values.is_constant(n))
    names = _without(
        names,
        lambda n: (
            ranked[n] < SURE
            and any(_share(values.between(n, other) > _CHILDHOOD_DAYS) > 0.95 for other in names)
        ),
    )
    # A plain header beats a qualified one. Otherwise a stay begins with the earliest date.
    top = ranked[names[0]]
    if top == PLAIN:
        rivals = [name for name in names if ranked[name] == PLAIN]
        rivals.sort(key=lambda name: "start" not in plain(name))
    else:
        rivals = [
            name for name in names if ranked[name] >= min(top, SURE) or _leads(values, name, names)
        ]
        rivals.sort(key=lambda name: not _leads(values, name, rivals[:] or names))
    first, *others = rivals
    is_sure = top >= SURE or len(names) == 1 or _leads(values, first, names)
    candidates = tuple(dict.fromkeys([*rivals, *names]))
    has_evidence = not others or (_leads(values, first, candidates) or "start" in plain(first))
    if is_sure and top < SURE:
        others = []
    return Guess(
        question, first if is_sure else None, candidates, top, "", tuple(others), has_evidence
    )


def _leads(values: _Values, name: str, names: "list[str] | tuple[str, ...]") -> bool:
    """Whether this date comes first on nearly every row."""
    return all(_share(values.between(name, other) < 0) < 0.05 for other in names if other != name)


def end_guess(table: Table, start: str | None, taken: Taken = ()) -> Guess:
    question = "Which column says when each person left?"
    ranked, values = roles.ranks(table, END_RULES, (start, *taken)), _Values(table)
    if start not in table.columns or start is None:
        return roles.guess_from(ranked, question)
    ranked = _beside_start(table, ranked, start)
    names = [
        name
        for name, rank in ranked.items()
        if rank >= SURE
        or (_share(values.between(start, name) <= 0) < 0.5 and not values.is_constant(name))
    ]
    if not names:
        return Guess(question)
    names = _without(names, lambda n: _share(values.between(start, n) < 0) > 0.5)
    names = offered = _without(
        names, lambda n: ranked[n] >= SURE and values.is_fixed_distance(start, n)
    )
    if len(names) > 1 and (most := max(map(values.agreement, names))) >= 0.8:
        names = _without(names, lambda n: values.agreement(n) < most - 0.1)
    if len(names) > 1 and any(ranked[n] == PLAIN and 0 < values.filled(n) < 0.98 for n in names):
        names = _without(names, lambda n: values.filled(n) >= 0.98)
    names = _without(names, lambda n: any(_is_notice(values, n, other) for other in names))
    names = _without(
        names, lambda n: not table[n].sample and ranked[n] <= _best_filled(table, ranked, names)
    )
    names.sort(
        key=lambda n: (-ranked[n], vocabulary.PLANNED.within(n), not vocabulary.LEAVING.within(n))
    )
    first, top = names[0], ranked[names[0]]
    rivals = [
        name
        for name in offered
        if name != first
        and table[name].sample
        and (
            ranked[name] > top  # The values speak against it, but its header speaks for it.
            or (name in names and ranked[name] == top)
            or (name in names and _is_open(table, first, top) and values.filled(name) < 0.98)
        )
    ]
    if top < SURE and values.agreement(first) >= 0.9:
        top = SURE
    elif top == QUALIFIED and not rivals and not _stands_alone(table, values, first):
        top = LIKELY
    candidates = tuple(dict.fromkeys([first, *rivals, *offered]))
    has_evidence = not rivals or _is_better(values, first, rivals[0], ranked)
    guess = Guess(question, first, candidates, top, "", tuple(rivals), has_evidence)
    return (
        guess
        if top >= SURE
        else replace(
            guess,
            sure=None,
            score=max(top, RELATED)
            if len(offered) == 1 and top == POSSIBLE and values.filled(first) < 0.98
            else min(top, POSSIBLE),
        )
    )


def _beside_start(table: Table, ranked: dict[str, float], start: str) -> dict[str, float]:
    """'Policy End' is plain beside 'Policy Start'. 'Leave End' belongs to its 'Leave Start'."""
    own = qualifier(start, START)
    starts = [n for n in table.names if n != start and vocabulary.BEGINNING.within(n)]
    theirs = {_topic(name, START) for name in starts} - {"", _topic(start, START)}
    found = {}
    for name, rank in ranked.items():
        if END.within(name) and _topic(name, END) in theirs:
            continue
        found[name] = (
            PLAIN
            if own and END.within(name) and _topic(name, END) == _topic(start, START)
            else rank
        )
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _topic(name: str, role: Vocabulary) -> str:
    return vocabulary.BOUND.removed_from(qualifier(name, role))


def _best_filled(table: Table, ranked: dict[str, float], names: list[str]) -> float:
    return max((ranked[name] for name in names if table[name].sample), default=ABSURD)


def _is_open(table: Table, name: str, rank: float) -> bool:
    """Whether any column with blanks might be the real end instead."""
    return rank < PLAIN or not table[name].sample


def _stands_alone(table: Table, values: _Values, name: str) -> bool:
    """Whether a qualified end can be taken with nothing to try it against."""
    is_contract = vocabulary.PLANNED.within(name) and values.filled(name) > 0.98
    is_cancellation = vocabulary.LEAVING.within(name) and not vocabulary.BOUND.within(name)
    return is_contract or is_cancellation or values.agreement(name) >= 0.8 or not len(table)


def _is_notice(values: _Values, name: str, other: str) -> bool:
    """Notice is given on 'canceled_at', and service goes on until 'ended_at'."""
    if "cancel" not in plain(name) or not vocabulary.FINAL.match(
        vocabulary.NEUTRAL.removed_from(other)
    ):
        return False
    days = values.between(name, other)
    noticed = np.count_nonzero(~np.isnan(values[name]))
    return len(days) >= 0.7 * noticed > 0 and _share((days >= 0) & (days <= 366)) > 0.95


def _is_better(values: _Values, first: str, second: str, ranked: dict[str, float]) -> bool:
    def merits(name: str) -> tuple[object, ...]:
        is_planned, is_leaving = vocabulary.PLANNED.within(name), vocabulary.LEAVING.within(name)
        return ranked[name], is_planned, is_leaving, round(values.agreement(name), 1)

    return merits(first) != merits(second)


TIMESTAMP_RULES = (
    Rule("holds no dates", ABSURD, lambda n, c: not may_be_dates(n, c)),
    Rule("empty and unnamed", ABSURD, lambda n, c: not (c.sample or vocabulary.DATE.within(n))),
    Rule("a birth", ABSURD, lambda n, c: vocabulary.BIRTH.within(n)),
    Rule(
        "like 'cancelled at'",
        RELATED,
        lambda n, c: END.within(n) or vocabulary.SIDE_DATE.within(n) or vocabulary.COHORT.within(n),
    ),
    Rule("like 'signup date'", SURE, lambda n, c: START.within(n) and "creat" not in plain(n)),
    Rule("like 'order date'", PLAIN, lambda n, c: vocabulary.ACTIVITY.within(n)),
    Rule("any date", NAMED, lambda n, c: True),
)


def timestamp_guess(table: Table, person: str | None, taken: Taken = ()) -> Guess:
    """A date that is the same on all of a person's rows is about the person, not the activity."""
    ranked = roles.ranks(table, TIMESTAMP_RULES, (person, *taken))
    names = list(ranked)
    if len(names) > 1 and person is not None and person in table.columns:
        sample = sample_of(table, _ROWS_COMPARED, person)
        people = sample[person].identities[0]

        def active_days(name: str) -> int:
            days = rough_days(sample, name)
            return len(np.unique((people * 1e6 + days)[~np.isnan(days)]))

        counts = {name: active_days(name) for name in names}
        names = _without(names, lambda name: counts[name] < 0.8 * max(counts.values()))
    left = {name: max(ranked[name], SURE) if len(names) == 1 else ranked[name] for name in names}
    return roles.guess_from(left, "Which column says when the person was active?")
