"""Who is active on a day, and what was known on an earlier one. Days count from 1970."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Bools
from kmcore.lifetimes import Lifetimes


def last_day(in_days: Lifetimes) -> int | None:
    """The last day on which anyone was seen. An activity log can judge nobody up to its end."""
    if in_days.started is None:
        return None
    return int((in_days.started + in_days.rows.duration).max())


def active_on(in_days: Lifetimes, day: int | None) -> Bools:
    """Without dates, everyone who had not left. With them, not those lost sight of earlier."""
    active = ~in_days.rows.event
    if in_days.rows.count is not None:
        active &= in_days.rows.count > 0
    if in_days.started is not None:
        active &= in_days.started + in_days.rows.duration == day
    return active


def as_known_on(in_days: Lifetimes, kept: Bools, day: int) -> tuple[Lifetimes, Bools]:
    """The rows as an export of that day would show them, and which `kept` ones it would hold."""
    assert in_days.started is not None
    age, rows = day - in_days.started, in_days.rows
    known = kept & (age >= 0)
    if rows.entry is not None:
        known &= (rows.entry == 0) | (rows.entry < age)
    duration = np.clip(age, 0, rows.duration).astype(float)
    then = replace(rows, duration=duration, event=rows.event & (rows.duration <= age))
    return replace(in_days, rows=then, as_of=day), known
