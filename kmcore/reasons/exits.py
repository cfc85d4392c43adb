"""The kinds of exit in a status column, of which a reading may count only some."""

import re
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.counts import sum_by
from kmcore.lifetimes import Column, Lifetimes

_MOST_LABELS = 200
_OTHER_EXIT = re.compile(
    r"dismiss|fired|retire|laid.?off|lay.?off|redundan|volunt|refund|chargeback|default|"
    r"fraud|banned|withdr|transplant|graduat|discharg|repaid|prepaid|paid.?off|expel",
    re.I,
)
_NOT_YET = re.compile(r"pending|schedul|notice|request|period.?end|risk|will|soon|ing$", re.I)


class Exits(NamedTuple):
    """The kinds of exit in a status column."""

    counted: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """Those that the reading does not count as leaving."""


def exits_in(lifetimes: Lifetimes) -> Exits:
    column = lifetimes.columns.get(lifetimes.status_column or "")
    if column is None or not has_labels(column):
        return Exits()
    left, stayed = people_by_label(lifetimes, column, lifetimes.rows.event)
    texts = column.labels.to_pylist()
    counted = [texts[code] for code in np.flatnonzero(left) if texts[code]]
    rest = [texts[code] for code in np.flatnonzero((stayed > 0) & (left == 0)) if texts[code]]
    if all(text.isdecimal() for text in (*counted, *rest)):  # As in R: 0 is censored, and 1, 2...
        others = [text for text in rest if int(text)] if "0" in rest else []
    else:
        others = [text for text in rest if _is_exit(text)]
    return Exits(tuple(sorted(counted)), tuple(sorted(others))) if counted else Exits()


def left_in_any_way(lifetimes: Lifetimes) -> Bools:
    if not (others := exits_in(lifetimes).others):
        return lifetimes.rows.event
    status = lifetimes.columns[lifetimes.status_column or ""]
    went = np.isin(status.labels.to_pylist(), others)[status.codes]
    if lifetimes.started is not None and lifetimes.as_of is not None and lifetimes.unit == "day":
        # Whoever went after the as-of date was still there at it.
        went &= lifetimes.started + lifetimes.rows.duration < lifetimes.as_of
    return lifetimes.rows.event | went


def has_labels(column: Column) -> bool:
    return column.dates is None and len(column.labels) <= _MOST_LABELS


def people_by_label(lifetimes: Lifetimes, column: Column, left: Bools) -> tuple[Floats, Floats]:
    """How many with each label left, and how many did not."""
    slots = 2 * column.codes.astype(np.intp) + left
    stayed, gone = sum_by(slots, lifetimes.rows.count, 2 * len(column.labels)).reshape(-1, 2).T
    return gone, stayed


def _is_exit(text: str) -> bool:
    from kmcore.inputs.detect.statuses import says_left  # Here, to keep start-up quick.

    if _NOT_YET.search(text):
        return False
    meaning = says_left(text)
    return meaning or (meaning is None and bool(_OTHER_EXIT.search(text)))
