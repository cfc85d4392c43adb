"""Bills dated on each person's own day of the month become numbered periods."""

import numpy as np

from kmcore.arrays import Ints
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.as_of import last_day
from kmcore.inputs.detect.calendar import MOST_DAYS_LATE, months_later, whole_months
from kmcore.inputs.shapes.presence import changes
from kmcore.units import months_after


def billing_months(context: ReadingContext, name: str, owner: Ints, days: Ints) -> tuple[Ints, int]:
    """For each row, how many more bills were due by the file's last day; and that day.

    Counting back from that day keeps those whose bill is not yet due from seeming to have left.
    """
    as_of = last_day(days[context.kept]).ordinary
    context.set_aside(days > as_of, f"'{name}' is long after the other rows", name)
    context.require_rows()
    rows = np.flatnonzero(context.kept)
    since = days[rows] - days[rows].min()
    rows = rows[np.argsort(owner[rows] * (since.max() + 1) + since, kind="stable")]
    when, is_first = days[rows], changes(owner[rows])
    steps = np.where(is_first, 0, whole_months(np.diff(when, prepend=when[0]))).astype(np.int64)
    grace = _days_of_grace(when, steps)
    lasts = np.append(np.flatnonzero(is_first)[1:], len(rows)) - 1
    waited = np.maximum(as_of - grace - when[lasts], 0)
    missed = np.floor(months_after(when[lasts], waited.astype(float))).astype(np.int64)
    elapsed = np.cumsum(steps)
    due = np.zeros(len(days), np.int64)
    due[rows] = (elapsed[lasts] + missed)[np.cumsum(is_first) - 1] - elapsed
    return due, as_of


def _days_of_grace(when: Ints, steps: Ints) -> int:
    """How late nearly all bills come at most."""
    late = (when[1:] - months_later(when[:-1], steps[1:]))[steps[1:] > 0]
    return int(np.clip(np.quantile(late, 0.95), 0, MOST_DAYS_LATE)) if len(late) else 0
