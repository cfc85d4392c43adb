"""Which column says when each person left. Headers rank them, and values rule them out."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import DateValues, is_last_seen, qualifier, share, without
from kmcore.inputs.detect.roles import (
    ABSURD,
    PLAIN,
    POSSIBLE,
    QUALIFIED,
    RELATED,
    SURE,
    Guess,
    Rule,
    may_be_dates,
)
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.leaving_words import happens_during_a_stay
from kmcore.inputs.text.vocabulary import END, START, Vocabulary, plain

_FULL = 0.98
"""From this share of rows with a date, a column does not show who is still there."""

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


def end_guess(table: Table, start: str | None) -> Guess:
    question = "Which column says when each person left?"
    ranked, values = roles.ranks(table, END_RULES, (start,)), DateValues(table)
    if start is None or start not in table.columns:
        return roles.guess_from(ranked, question)
    ranked = _beside_start(table, ranked, start)
    offered = _possible(values, ranked, start)
    if all(happens_during_a_stay(name) and values.agreement(name) < 0.8 for name in offered):
        return Guess(question)
    names = _survivors(table, values, ranked, offered)
    first, top = names[0], ranked[names[0]]

    def is_rival(name: str) -> bool:
        if ranked[name] > top:
            return True  # The values speak against it, but its header speaks for it.
        # Beside a doubtful header, any column with blanks might be the real end.
        is_open = (top < PLAIN or not 0 < values.filled(first) < _FULL) and values.filled(
            name
        ) < _FULL
        return name in names and (ranked[name] == top or (is_open and not values.disagrees(name)))

    rivals = tuple(n for n in offered if n != first and table[n].sample and is_rival(n))
    is_full = bool(rivals) and values.filled(first) >= _FULL
    candidates = tuple(dict.fromkeys([first, *rivals, *offered]))
    is_proven = top < PLAIN and values.agreement(first) >= 0.8
    if not is_proven and not _header_suffices(values, first, top):
        is_only_one = len(offered) == 1 and top == POSSIBLE and values.filled(first) < _FULL
        if is_only_one and not START.within(start):
            return Guess(question, first, candidates, RELATED)  # The headers are not understood.
        return Guess(question, None, candidates, RELATED if is_only_one else POSSIBLE)
    has_evidence = not rivals or _merits(values, first, ranked) != _merits(
        values, rivals[0], ranked
    )
    return Guess(
        question, first, candidates, max(top, SURE), "", rivals, has_evidence and not is_full
    )


def _possible(values: DateValues, ranked: dict[str, float], start: str) -> list[str]:
    """A real end comes after the start, and at no fixed distance from it."""
    names = [
        name
        for name, rank in ranked.items()
        if rank >= SURE
        or not (share(values.between(start, name) <= 0) >= 0.5 or values.is_constant(name))
    ]
    names = without(names, lambda n: share(values.between(start, n) < 0) > 0.5)
    names = without(names, lambda n: values.is_all_ahead(start, n))
    return without(names, lambda n: values.is_fixed_distance(start, n))


def _survivors(
    table: Table, values: DateValues, ranked: dict[str, float], names: list[str]
) -> list[str]:
    """A real end agrees with the status, and those still there lack it. The likeliest is first."""
    if len(names) < 2:
        return names
    if (most := max(map(values.agreement, names))) >= 0.8:
        names = without(names, lambda n: values.agreement(n) < most - 0.1)
    if any(ranked[name] == PLAIN and 0 < values.filled(name) < _FULL for name in names):
        names = without(names, lambda n: values.filled(n) >= _FULL)
    names = without(names, lambda n: any(_is_notice(values, n, other) for other in names))
    best_filled = max((ranked[name] for name in names if table[name].sample), default=ABSURD)
    names = without(names, lambda n: not table[n].sample and ranked[n] <= best_filled)
    return sorted(names, key=lambda name: _merits(values, name, ranked), reverse=True)


def _merits(values: DateValues, name: str, ranked: dict[str, float]) -> tuple[float, ...]:
    is_planned, is_leaving = vocabulary.PLANNED.within(name), not vocabulary.BOUND.within(name)
    return ranked[name], not is_planned, is_leaving, round(values.agreement(name), 1)


def _header_suffices(values: DateValues, name: str, rank: float) -> bool:
    """'Contract end' on every row and 'Policy cancelled' do. 'Discount end' does not."""
    if rank != QUALIFIED:
        return rank >= SURE
    is_contract = vocabulary.PLANNED.within(name) and values.filled(name) >= _FULL
    return is_contract or (vocabulary.LEAVING.within(name) and not vocabulary.BOUND.within(name))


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


def _is_notice(values: DateValues, name: str, other: str) -> bool:
    """Notice is given on 'canceled_at', and service goes on until 'ended_at'."""
    if "cancel" not in plain(name) or not vocabulary.FINAL.match(
        vocabulary.NEUTRAL.removed_from(other)
    ):
        return False
    days = values.between(name, other)
    noticed = int(np.count_nonzero(~np.isnan(values[name])))
    return len(days) >= 0.7 * noticed > 0 and share((days >= 0) & (days <= 366)) > 0.95
