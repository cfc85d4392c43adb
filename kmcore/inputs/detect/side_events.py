"""Events in a log that end something other than the stay, like 'discount_ended'."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.inputs.detect.recurrence import Recurrence
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.text import leaving_words

_OFTEN, _SOMETIMES = 0.25, 0.03


class SideEvents(NamedTuple):
    values: tuple[str, ...] = ()
    is_sure: bool = True


def side_events(people: Recurrence, event: str, timestamp: str) -> SideEvents:
    """Those that speak of leaving, though people go on after them without starting again."""
    codes, labels = people.sample[event].labelled
    rows = pd.DataFrame(
        {
            "person": people.sample[people.person].identities[0],
            "value": np.array(labels.to_pylist(), object)[codes],
            "ends": evident_statuses(people.sample, event)[0],
        }
    )[people.is_known]
    rows = rows.assign(day=people.days(timestamp)).dropna().sort_values(["person", "day", "ends"])
    if rows.value[rows.ends].nunique() < 2:
        return SideEvents()
    is_first = ~rows.person.duplicated()
    opens = is_first.groupby(rows.value).mean() > 0.5
    opening = [str(v) for v in opens.index if opens[v] or leaving_words.RETURN.within(str(v))]
    after = rows.shift(-1)
    goes_on = (after.person == rows.person) & (after.day > rows.day) & ~after.value.isin(opening)
    counts = goes_on[rows.ends].groupby(rows.value).agg(["sum", "mean"])
    is_side = (counts["sum"] >= 2) & (counts["mean"] > max(_SOMETIMES, 3 * counts["mean"].min()))
    values = tuple(map(str, counts.index[is_side]))
    # After a plain 'cancelled', what follows may be only a refund or the closing of the account.
    is_plain = any(map(leaving_words.is_way_of_leaving, values))
    return SideEvents(values, not is_plain and bool((counts["mean"][is_side] >= _OFTEN).all()))
