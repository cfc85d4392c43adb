"""Which column of a log says when the person was active."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import without
from kmcore.inputs.detect.roles import (
    ABSURD,
    NAMED,
    PLAIN,
    RELATED,
    SURE,
    Guess,
    Rule,
    Taken,
    may_be_dates,
)
from kmcore.inputs.sampling import rough_days, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.vocabulary import END, START, plain

_ROWS_COMPARED = 1000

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
        people = sample.identities(person)[0]

        def active_days(name: str) -> int:
            days = rough_days(sample, name)
            return len(np.unique((people * 1e6 + days)[~np.isnan(days)]))

        counts = {name: active_days(name) for name in names}
        names = without(names, lambda name: counts[name] < 0.8 * max(counts.values()))
    left = {name: max(ranked[name], SURE) if len(names) == 1 else ranked[name] for name in names}
    return roles.guess_from(left, "Which column says when the person was active?")
