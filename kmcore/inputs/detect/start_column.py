"""Which column says when each person started."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import DateValues, qualifier, share, without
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
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.vocabulary import END, START, plain

_CHILDHOOD_DAYS = 14 * 365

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


def start_guess(table: Table, taken: Taken = ()) -> Guess:
    question = "Which column says when each person started?"
    ranked, values = roles.ranks(table, START_RULES, taken), DateValues(table)
    if len(ranked) < 2:
        sure = next(iter(ranked), None)
        return Guess(question, sure, tuple(ranked), max(ranked.values(), default=0))
    fullest = max(map(values.filled, ranked))
    names = without(list(ranked), lambda n: values.filled(n) < 0.7 * fullest)
    names = without(names, lambda n: ranked[n] < SURE and values.is_constant(n))
    names = without(names, lambda n: ranked[n] < SURE and _is_birth(values, n, names))
    names = without(names, lambda n: any(_is_period_of(values, n, other) for other in names))
    top = ranked[names[0]]
    leading = [name for name in names if _leads(values, name, names)]
    if top == PLAIN:
        rivals = [name for name in names if ranked[name] == PLAIN]
        rivals.sort(key=lambda name: "start" not in plain(name))
    elif top >= SURE:
        # Without a plain header, a stay begins with the earliest date.
        rivals = list(dict.fromkeys([*leading, *(name for name in names if ranked[name] >= SURE)]))
    else:
        rivals = leading[:1]
    first = next(iter(rivals), None)
    has_evidence = first is not None and _leads(values, first, rivals)
    if first and (top < SURE or (ranked[first] == NAMED and "creat" in plain(first))):
        later = [name for name in ranked if _may_follow_record(table, values, first, name)]
        rivals, has_evidence = list(dict.fromkeys([*rivals, *later])), has_evidence and not later
    candidates = tuple(dict.fromkeys([*rivals, *names]))
    return Guess(question, first, candidates, top, "", tuple(rivals[1:]), has_evidence)


def _may_follow_record(table: Table, values: DateValues, created: str, name: str) -> bool:
    """A record may be made for a lead, who becomes a customer later and only then can leave."""
    is_aside = vocabulary.LAST_SEEN | vocabulary.SIDE_DATE | vocabulary.LAST_CHANGE
    if name == created or is_aside.within(name) or vocabulary.BEGINNING.within(name):
        return False
    ends = [n for n in table.names if END.within(n) and table[n].holds_dates and n != name]
    return _leads(values, created, [name]) and any(_precedes(values, name, end) for end in ends)


def _precedes(values: DateValues, name: str, end: str) -> bool:
    """Whether every leaver has this date before their end, and others have it too."""
    days, leavers = values.between(name, end), np.count_nonzero(~np.isnan(values[end]))
    is_of_all = len(days) >= 0.9 * leavers and values.filled(name) >= min(
        1.1 * values.filled(end), 1
    )
    return bool(is_of_all and share(days >= 0) > 0.95 and share(days > 0) > 0.5)


def _is_period_of(values: DateValues, name: str, other: str) -> bool:
    """A cohort's month only rounds the day of the start."""
    own, exact = (values[one].astype("M8[D]") for one in (name, other))
    return share(own == exact.astype("M8[M]")) > 0.95 and share(own == exact) < 0.5


def _is_birth(values: DateValues, name: str, names: list[str]) -> bool:
    return any(share(values.between(name, other) > _CHILDHOOD_DAYS) > 0.95 for other in names)


def _leads(values: DateValues, name: str, names: list[str]) -> bool:
    """Whether this date comes first on nearly every row."""
    return all(share(values.between(name, other) < 0) < 0.05 for other in names if other != name)
