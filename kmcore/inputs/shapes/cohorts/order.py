"""The cohorts from oldest to newest: by what their labels mean, and how far each has come."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.inputs.shapes.cohorts import start_times, words
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.shapes.cohorts.start_times import IN_A_YEAR, Start
from kmcore.inputs.text import vocabulary
from kmcore.labels import natural_key


class Order(NamedTuple):
    rank: Ints
    """Each cohort's place from 0, the oldest. Cohorts that started together share theirs."""
    labels_are_times: bool = False
    is_dated: bool = False
    """The labels are times of the calendar, so that no cohort can overtake an older one."""
    is_guess: bool = False
    """Only the cohorts' lengths put them in this order."""


def order_of(layout: Layout, values: Floats, day_first: bool | None) -> Order:
    reach = _reach(values)
    readings = start_times.readings_of(layout.labels, day_first)
    found = [order for starts in readings if (order := _by_time(layout, starts, reach))]
    if found:
        return min(found, key=lambda pair: (_overtaking(pair[0].rank, reach), pair[1]))[0]
    by_label = {text: n for n, text in enumerate(sorted(set(layout.labels), key=natural_key))}
    natural, rows = np.array([by_label[text] for text in layout.labels]), np.arange(len(reach))
    for rank in (natural, natural.max() - natural, rows, rows[::-1]):
        if _is_staircase(rank, reach):
            return Order(rank)
    return Order(_ranks(-reach), is_guess=True)


def furthest(rank: Ints, reach: Ints) -> Ints:
    """How far the cohorts of each rank have come."""
    most = np.zeros(rank.max() + 1, int)
    np.maximum.at(most, rank, reach)
    return most


def length_before(ending: np.ndarray) -> Ints:
    """How many cells each row has before those that `ending` marks at its end."""
    return np.asarray(np.logical_or.accumulate(~ending[:, ::-1], axis=1).sum(axis=1))


def _reach(values: Floats) -> Ints:
    """Periods before the blanks at each cohort's end; without any, before zeros or repeats."""
    repeats = np.diff(values, axis=1, prepend=np.nan) == 0
    for ending in (np.isnan(values), values == 0):
        if ending[:, -1].any():
            return length_before(ending)
    return length_before(repeats)


def _ranks(keys: np.ndarray) -> Ints:
    return np.unique(keys, return_inverse=True)[1]


def _overtaking(rank: Ints, reach: Ints) -> int:
    return int((np.diff(furthest(rank, reach)) > 0).sum())


def _is_staircase(rank: Ints, reach: Ints) -> bool:
    steps = np.diff(furthest(rank, reach))
    return bool((steps <= 0).all() and steps.any())


def _by_time(layout: Layout, starts: list[Start | None], reach: Ints) -> tuple[Order, float] | None:
    """The order, and how unevenly it spaces the cohorts; None if the labels give none."""
    is_main = np.array(start_times.of_main_kind(starts))
    main = starts[int(is_main.argmax())]
    if main is None or 2 * starts.count(None) > len(starts):
        return None
    is_earlier = np.array(
        [s is None and says_earlier(t) for s, t in zip(starts, layout.labels, strict=True)]
    )
    is_known = is_main | [s is not None and s.has_year and main.has_year for s in starts]
    at = np.array([start.at if start else 0 for start in starts])[is_known]
    is_numbering = main.grain in ("cohort", "number")
    if is_numbering:
        is_plain = main.grain == "cohort" or vocabulary.COHORT.match(layout.named_by)
        if _is_staircase(_ranks(-at), reach[is_known]) and len(set(reach)) > 2:
            at = -at
        elif not (is_plain or _is_staircase(_ranks(at), reach[is_known])):
            return None
    elif not main.has_year:
        if len(set(layout.identities)) < len(starts):
            return None  # Two Januaries are of different years.
        at = _across_year_end(at, IN_A_YEAR.get(main.grain, 0), reach[is_known])
    keys = np.full(len(starts), at.min() - 1)
    keys[is_known] = at
    gaps = np.diff(np.unique(at))
    is_complete = bool((is_known | is_earlier).all())
    order = Order(_ranks(keys), is_complete, is_dated=is_complete and not is_numbering)
    unevenness = gaps.sum() / gaps.min() if len(gaps) else 0
    # Days that lie months apart, like Jun 22 and Jan 23, are more likely years.
    is_sparse = main.kind == ("day", False) and gaps.min(initial=15) > 14
    return order, unevenness + 3 if is_sparse else unevenness


def says_earlier(label: str) -> bool:
    return label.startswith(("<", "≤")) or words.EARLIER.within(label)


def _across_year_end(at: Ints, length: int, reach: Ints) -> Ints:
    """Times without a year begin where the staircase does, or else after their longest gap."""
    distinct = np.unique(at)
    if distinct[-1] > length + 1:
        return at
    length = max(length, distinct[-1] - distinct[0] + 1)
    gaps = np.diff(distinct, prepend=distinct[-1] - length)
    firsts = distinct[2 * gaps > gaps.max()]
    for first in firsts:
        if len(firsts) > 1 and _is_staircase(_ranks((at - first) % length), reach):
            return np.asarray((at - first) % length)
    return np.asarray((at - firsts[0]) % length)
