"""Several groups on one time axis, and sums over who was at risk together."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kmcore.arrays import Bools, Floats, Ints
from kmcore.counts import Counts, starts_new_time, sum_by
from kmcore.errors import DataError

GroupKey = TypeVar("GroupKey", bound=Hashable)

_CELLS_AT_ONCE = 500_000
"""Few, large products: each waits for its threads, which is slow when the cores are busy."""


class Timeline(NamedTuple):
    """The steps of all groups as rows, in order of time."""

    group: Ints
    time: Floats
    is_new_time: Bools
    events: Floats
    net_exits: Floats
    """Events and censored, less entered. Summed from the end, this is the number at risk."""


def timeline(groups: Sequence[Counts]) -> Timeline:
    time = np.concatenate([part.time for part in groups])
    order = np.argsort(time, kind="stable")  # Merges runs that are already sorted.
    time = time.take(order)
    codes = np.arange(len(groups), dtype=np.min_scalar_type(-len(groups)))
    group = np.repeat(codes, [len(part.time) for part in groups]).take(order)
    events = np.concatenate([part.events for part in groups]).take(order)
    net_exits = np.concatenate(
        [part.censored - part.entered if part.has_late_entry else part.censored for part in groups]
    ).take(order)
    net_exits += events
    return Timeline(group, time, starts_new_time(time), events, net_exits)


def labels_of(strata: Iterable[Mapping[GroupKey, Counts]]) -> dict[GroupKey, int]:
    """Number the groups, having checked that they can be compared."""
    places: dict[GroupKey, int] = {}
    for groups in strata:
        for label, counts in groups.items():
            counts.require_sizes(
                "The table gives shares but not how many people each cohort had, so a "
                "difference cannot be told from chance. Give the cohorts' sizes."
            )
            places.setdefault(label, len(places))
    if len(places) < 2:
        raise DataError("A comparison needs at least two groups. Choose a column to group by.")
    return places


def sum_from_end(values: Floats) -> Floats:
    return np.cumsum(values[::-1], axis=0)[::-1]


def overlaps(group: Ints, net_exits: Floats, weighted: Floats, size: int) -> Floats:
    """For each two different groups, the sum over time of weight * at risk * at risk.

    Two people share the weight accumulated until the first of them goes. `weighted` is that
    amount times `net_exits`, so the sum is of weighted[i] * net_exits[j] over the rows i < j.
    Pairs within a short block are listed, and pairs across blocks are one product of the blocks'
    totals. No table of groups by times is ever built.
    """
    width = size // 8 + math.isqrt(size) + 1  # Balances the work of the two parts.
    sums, beyond = np.zeros((size, size)), np.zeros(size)
    chunk = width * (_CELLS_AT_ONCE // (size + width))
    for start in reversed(range(0, len(group), chunk)):
        rows = np.s_[start : start + chunk]
        codes = _blocks(group[rows], width, np.intp)
        firsts, seconds = (_blocks(part[rows], width, float) for part in (weighted, net_exits))
        for row in range(1, width):
            pairs = codes[:row] * size + codes[row]
            np.add.at(sums.ravel(), pairs.ravel(), (firsts[:row] * seconds[row]).ravel())

        blocks = codes.shape[1]
        cells = (codes + np.arange(blocks) * size).ravel()
        totals = sum_by(cells, seconds.ravel(), (blocks + 1) * size).reshape(-1, size)
        totals[-1] = beyond
        at_risk = sum_from_end(totals)
        weights = sum_by(cells, firsts.ravel(), blocks * size).reshape(-1, size)
        sums += weights.T @ np.ascontiguousarray(at_risk[1:])
        beyond = at_risk[0]
    np.fill_diagonal(sums, 0)
    return sums + sums.T


def covariance_from(overlap: Floats) -> Floats:
    """One group's extra leaver is another's missing one, so each row sums to 0."""
    covariance: Floats = np.diag(overlap.sum(axis=1)) - overlap
    return covariance


def linked_sets(links: Bools) -> Ints:
    """A number for each group, shared by those that chains of links join in both directions."""
    if (links | np.eye(len(links), dtype=bool)).all():  # As is usual; it spares loading scipy.
        return np.zeros(len(links), np.intp)
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(links.astype(float), connection="strong")[1])


def _blocks(values: NDArray[Any], width: int, dtype: type) -> NDArray[Any]:
    """A column for each block of consecutive rows; the last is filled up with zeros."""
    if len(values) % width:
        values = np.concatenate([values, np.zeros(-len(values) % width, values.dtype)])
    return np.ascontiguousarray(values.reshape(-1, width).T, dtype)
