"""Which events of a log end a stay, going by whether people go on after them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.event_column import EVENT_RULES
from kmcore.inputs.detect.recurrence import Recurrence
from kmcore.inputs.detect.roles import Taken
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.table import Table
from kmcore.inputs.text import leaving_words, vocabulary
from kmcore.inputs.text.cells import Cells

_MOST_COLUMNS_TRIED = 5
_OFTEN, _SOMETIMES = 0.25, 0.03
_RARELY = 0.1
"""As a part of how often people go on after other events."""
_BEYOND_CHANCE = 5


class Events(NamedTuple):
    values: tuple[str, ...] = ()
    is_sure: bool = True


class LogEvents(NamedTuple):
    side: Events
    """They speak of leaving, like 'discount_ended', but people go on after them."""
    final: Events
    """They do not speak of leaving, but nothing follows them."""


def event_columns(table: Table, taken: Taken) -> list[str]:
    """Those that may name each row's event, the likeliest first."""
    ranked = roles.ranks(table, EVENT_RULES, taken)
    names = [n for n in ranked if not table[n].holds_dates]
    names = [n for n in names if ranked[n] > roles.RELATED or not _is_trait(table[n])]
    return names[:_MOST_COLUMNS_TRIED]


def _is_trait(cells: Cells) -> bool:
    is_movement = cells.kinds in ({"1", "-1"}, {"+1", "-1"})
    return not is_movement and (cells.holds_numbers or cells.mostly(vocabulary.YES_OR_NO.match))


def rows_with(table: Table, name: str, values: tuple[str, ...]) -> Bools:
    codes, labels = table[name].labelled
    return np.isin(labels.to_pylist(), values)[codes]


def leaving_is_last(people: Recurrence, event: str, timestamp: str) -> bool:
    """Whether some events speak of leaving, and are mostly people's last rows."""
    if not (left := evident_statuses(people.sample, event)[0]).any():
        return False
    left &= ~rows_with(people.sample, event, log_events(people, event, timestamp).side.values)
    left = left[people.is_known]
    order: Floats = people.days(timestamp) + left / 2
    (is_left, _), (day, next_day) = (
        people.successive(order, v) for v in (left.astype(float), order)
    )
    return bool(is_left[next_day != day].sum() < 0.25 * left.sum())


def leaving_events(people: Recurrence, timestamp: str) -> tuple[str, tuple[str, ...]]:
    """The column of events, "" without one. If none speaks of leaving, also the final ones."""
    names = event_columns(people.sample, (people.person, timestamp))
    if name := next((name for name in names if leaving_is_last(people, name, timestamp)), None):
        return name, ()
    for name in names:
        final = log_events(people, name, timestamp).final
        if final.values and final.is_sure and not _is_trait(people.sample[name]):
            return name, final.values
    return "", ()


def rows_of_leaving(people: Recurrence) -> Bools | None:
    """Those that a column of events marks, if people's rows have dates of their own."""
    period = people.period_column()
    if period is None or period.is_regular:
        return None
    name, final = leaving_events(people, period.name)
    if not name:
        return None
    left = evident_statuses(people.sample, name)[0] | rows_with(people.sample, name, final)
    return left[people.is_known]


def log_events(people: Recurrence, event: str, timestamp: str) -> LogEvents:
    codes, labels = people.sample[event].labelled
    ends, stays = evident_statuses(people.sample, event)
    rows = pd.DataFrame(
        {
            "person": people.sample.identities(people.person)[0],
            "value": np.array(labels.to_pylist(), object)[codes],
            "ends": ends,
            "is_unknown": ~(ends | stays | people.sample[event].is_empty),
        }
    )[people.is_known]
    rows = rows.assign(day=people.days(timestamp)).dropna().drop_duplicates()
    rows = rows.sort_values(["person", "day", "ends"])
    is_first = ~rows.person.duplicated()
    opens = is_first.groupby(rows.value).mean() > 0.5
    opening = [str(v) for v in opens.index if opens[v] or leaving_words.RETURN.within(str(v))]
    after = rows.shift(-1)
    is_followed = (after.person == rows.person) & ~after.value.isin(opening)
    rows = rows.assign(is_followed=is_followed, goes_on=is_followed & (after.day > rows.day))
    return LogEvents(_side_events(rows[rows.ends]), _final_events(rows[~rows.ends], opening))


def _side_events(rows: pd.DataFrame) -> Events:
    if rows.value.nunique() < 2:
        return Events()
    counts = rows.goes_on.groupby(rows.value).agg(["sum", "mean"])
    is_side = (counts["sum"] >= 2) & (counts["mean"] > max(_SOMETIMES, 3 * counts["mean"].min()))
    values = tuple(map(str, counts.index[is_side]))
    # After a plain 'cancelled', what follows may be only a refund or the closing of the account.
    is_plain = any(map(leaving_words.is_way_of_leaving, values))
    return Events(values, not is_plain and bool((counts["mean"][is_side] >= _OFTEN).all()))


def _final_events(rows: pd.DataFrame, opening: list[str]) -> Events:
    later = rows[rows.is_unknown & ~rows.value.isin(opening)]
    counts = later.is_followed.groupby(later.value).agg(["sum", "size"])
    usual = (rows.is_followed.sum() - counts["sum"]) / (len(rows) - counts["size"])
    due = counts["size"] * usual
    is_final = counts["sum"] <= _RARELY * due
    is_clear = is_final & (due >= _BEYOND_CHANCE)
    found = counts.index[is_clear if is_clear.any() else is_final]
    return Events(tuple(map(str, found)), bool(is_clear.any()))
