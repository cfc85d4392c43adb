"""The edge of a cohort table, where each younger cohort has come one period less far."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import counted, listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts.order import Order, furthest, length_before


class _Edge(NamedTuple):
    beyond: Bools
    """The cells that are not reached yet, if the filling at the cohorts' ends means that."""
    is_staircase: bool


def with_omitted_zeros(
    context: ReadingContext, names: list[str], values: Floats, order: Order
) -> Floats:
    """A query that counts people gives no row, and its pivot no cell, where there are none."""
    if not order.is_dated:
        return values
    blank = np.isnan(values)
    reach = length_before(blank)
    due = np.append(_front(furthest(order.rank, reach)), 0)[order.rank + 1]
    if not (short := (reach > 0) & (reach < due)).any():
        return values
    text = (
        f"There is no number for {listed(np.array(names)[short])} in periods that younger "
        "cohorts have reached. Had everyone left by then?"
    )
    if context.confirm("zeros_unreached", text, "No, it is not known", "Yes, everyone left", None):
        return values
    context.notes.append("Blanks in periods that younger cohorts have reached are read as 0.")
    is_due = np.arange(values.shape[1]) < np.where(reach > 0, np.maximum(reach, due), 0)[:, None]
    return np.where(blank & is_due, 0, values)


def without_padding(
    context: ReadingContext, names: list[str], values: Floats, order: Order, started: Bools
) -> Floats:
    """Trailing zeros that only fill up the table become NaN.

    `started` are the cohorts that had people before the first period, which may be padding too.
    """
    with_start = np.column_stack([started, values])
    return _without_padding(context, names, with_start, order)[:, 1:]


def _without_padding(
    context: ReadingContext, names: list[str], values: Floats, order: Order
) -> Floats:
    begin = length_before(values == 0)
    trailing = (np.arange(values.shape[1]) >= begin[:, None]) & (begin[:, None] > 0)
    if not trailing.any():
        return values
    edge = _edge(values == 0, np.isnan(values), order)
    is_sure = edge.is_staircase and not order.is_guess
    # Where blanks mark what is not reached, a zero was written on purpose.
    is_doubtful = not is_sure and edge.beyond.any() and not np.isnan(values[:, -1]).any()
    if is_doubtful:
        text = (
            f"The zeros that end {listed(np.array(names)[edge.beyond.any(axis=1)])}: has everyone "
            "left, or are those periods not reached yet?"
        )
        context.confirm("zeros_unreached", text, "Not reached yet", "Everyone left", None)
    if not context.choose("zeros_unreached", is_sure):
        return values
    context.pins["zeros_unreached"] = True
    context.notes.append("Zeros at the end of the younger cohorts are read as not reached yet.")
    return np.where(edge.beyond if is_sure or is_doubtful else trailing, np.nan, values)


def without_repeats(context: ReadingContext, table: Floats, order: Order) -> Floats:
    """A query that asks "not cancelled by then?" carries the last count on into the future."""
    if np.isnan(table[:, -1]).any():
        return table
    repeats = (np.diff(table, axis=1, prepend=np.nan) == 0) & (table > 0)
    edge = _edge(repeats, table == 0, order)
    if not edge.is_staircase or (order.is_guess and edge.beyond.any(axis=1).sum() < 3):
        return table
    text = (
        "Each younger cohort stops falling one period earlier and repeats its last number. "
        "Are those periods not reached yet?"
    )
    if context.confirm("repeats_unreached", text, "Not reached yet", "Nobody left then", True):
        return np.where(edge.beyond, np.nan, table)
    return table


def _front(reach: Ints) -> Ints:
    """Each rank has come at least as far as any younger one."""
    return np.maximum.accumulate(reach[::-1])[::-1]


def _edge(filling: Bools, blank: Bools, order: Order) -> _Edge:
    width = filling.shape[1]
    begin = length_before(filling | blank)
    has_people = begin > 0
    beyond = np.zeros_like(filling)
    if not has_people.any():
        return _Edge(beyond, False)
    rank = np.unique(order.rank[has_people], return_inverse=True)[1]
    reach = furthest(rank, begin[has_people])
    front = _front(reach)
    if front[-1] == front[0]:
        return _Edge(beyond, False)
    # Between an older and a younger cohort on one diagonal, every cohort has reached it.
    place = np.arange(len(front))
    older, younger = np.maximum.accumulate(front + place), _front(front + place)
    edge = np.where(older == younger, older - place, front)
    beyond[has_people] = np.arange(width) >= edge[rank][:, None]
    is_filled = furthest(rank, filling[has_people, -1].astype(int)) > 0
    is_on_edge = is_filled & (reach == front)
    steps = is_on_edge[:-1] & is_on_edge[1:] & (np.diff(front) == -1)
    is_regular = 3 * is_on_edge.sum() >= 2 * (is_filled & (front < width)).sum()
    return _Edge(beyond & filling, bool(steps.any() and is_regular))


def without_unfinished(
    context: ReadingContext, table: Floats, times: Ints, order: Order, starred: Bools
) -> Floats:
    """`table` has each cohort's start before its periods, and `starred` only the periods."""
    newest = (~np.isnan(table)).sum(axis=1) - 1
    is_starred = starred[np.arange(len(table)), np.maximum(newest - 1, 0)] & (newest > 0)
    is_running = is_starred if is_starred.any() else _still_running(newest, order.rank)
    running = np.flatnonzero(is_running & (newest > int(times[0] == 0)))
    if not len(running):
        return table
    lost, expected = _newest_losses(table, running, newest[running])
    telling = expected >= 5
    far_less = lost[telling] < 0.5 * expected[telling]
    if len(far_less) >= 2 and far_less.mean() >= 0.75:
        text = (
            "The newest period of nearly every cohort shows far fewer leaving than older "
            "cohorts had then. Was that period still running when the table was made?"
        )
        context.confirm("drop_last_period", text, "Yes, leave it out", "No, keep it", True)
    elif is_starred.any() and _differ(lost[telling].sum(), expected[telling].sum()):
        text = (
            "The starred cells show a very different loss from what older cohorts had then. "
            "Were those periods still running when the table was made?"
        )
        context.confirm("drop_last_period", text, "Yes, leave them out", "No, keep them", True)
    if context.choose("drop_last_period", False):
        table = table.copy()
        table[running, newest[running]] = np.nan
        context.notes.append(f"The newest period of {counted(len(running), 'cohort')} is left out.")
    elif is_starred.any():
        context.caution("Starred cells are counted as they stand, though they may be unfinished.")
    return table


def _differ(lost: float, expected: float) -> bool:
    return abs(lost - expected) > max(expected / 3, 3 * np.sqrt(expected))


def _still_running(newest: Ints, rank: Ints) -> Bools:
    """Cohorts whose newest cell is the present: the short ones, and the last that is not."""
    short = (newest < newest.max()) & (newest >= 0)
    of_next_rank = np.append(furthest(rank, newest), -1)[rank + 1]
    running: Bools = short | (of_next_rank == newest.max() - 1)
    return running


def _newest_losses(table: Floats, cohorts: Ints, newest: Ints) -> tuple[Floats, Floats]:
    """How many left in the cohorts' newest periods, and how many would at the others' rates."""
    lost = table[:, :-1] - table[:, 1:]
    finished = ~np.isnan(lost)
    finished[cohorts, newest - 1] = False
    exposed = np.where(finished, table[:, :-1], 0).sum(axis=0)
    usual_rate = np.where(finished, lost, 0).sum(axis=0) / np.maximum(exposed, 1)
    return lost[cohorts, newest - 1], usual_rate[newest - 1] * table[cohorts, newest - 1]
