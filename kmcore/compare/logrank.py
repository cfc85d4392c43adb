"""The log-rank test: did some group lose more people than its share of those at risk?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Generic, NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.compare.risk_sets import (
    GroupKey,
    covariance_from,
    labels_of,
    overlaps,
    reachable,
    sum_from_end,
    timeline,
)
from kmcore.compare.significance import ChiSquare, holm
from kmcore.counts import Counts
from kmcore.errors import DataError

MAX_PAIRWISE_GROUPS = 50
_MAX_PAIRS_IN_STRATA = 20_000


class Pair(NamedTuple, Generic[GroupKey]):
    first: GroupKey
    second: GroupKey
    test: ChiSquare
    adjusted_p: float


def log_rank(groups: Mapping[GroupKey, Counts]) -> ChiSquare:
    """Whether the groups' curves differ by more than chance."""
    return stratified_log_rank([groups])


def stratified_log_rank(strata: Iterable[Mapping[GroupKey, Counts]]) -> ChiSquare:
    """The same, comparing people only within a stratum. A stratum may lack some groups."""
    strata = list(strata)
    place_of = labels_of(strata)
    excess, overlap = np.zeros(len(place_of)), np.zeros((len(place_of), len(place_of)))
    for groups in strata:
        if len(groups) > 1:
            places = [place_of[label] for label in groups]
            own_excess, own_overlap = _excess_and_overlap(list(groups.values()))
            excess[places] += own_excess
            overlap[np.ix_(places, places)] += own_overlap
    free = _free_groups(overlap)
    covariance = covariance_from(overlap)[np.ix_(free, free)]
    statistic = excess[free] @ np.linalg.solve(covariance, excess[free])
    return ChiSquare(max(float(statistic), 0.0), len(free))


def pairwise_log_rank(groups: Mapping[GroupKey, Counts]) -> list[Pair[GroupKey]]:
    """A test for each two groups, with Holm's correction."""
    return stratified_pairwise_log_rank([groups])


def stratified_pairwise_log_rank(
    strata: Iterable[Mapping[GroupKey, Counts]],
) -> list[Pair[GroupKey]]:
    strata = list(strata)
    labels = labels_of(strata)
    if len(labels) > MAX_PAIRWISE_GROUPS:
        raise DataError(
            f"There are {len(labels):,} groups, and pairs are tested for up to "
            f"{MAX_PAIRWISE_GROUPS}. Pick fewer groups."
        )
    if sum(math.comb(len(groups), 2) for groups in strata) > _MAX_PAIRS_IN_STRATA:
        raise DataError(
            f"Testing each pair of groups within {len(strata):,} strata is over the limit of "
            f"{_MAX_PAIRS_IN_STRATA:,} comparisons. Pick fewer groups, or adjust for a column "
            "with fewer values."
        )
    pairs = list(combinations(labels, 2))
    tests = [
        stratified_log_rank(
            {label: groups[label] for label in pair if label in groups} for groups in strata
        )
        for pair in pairs
    ]
    return [Pair(*pair, test, p) for pair, test, p in zip(pairs, tests, holm(tests), strict=True)]


def _excess_and_overlap(groups: Sequence[Counts]) -> tuple[Floats, Floats]:
    """Each group's leavers beyond those expected, and minus the covariances of these."""
    group, _, is_new_time, events, leaving = timeline(groups)
    size = len(groups)
    if not is_new_time.all():  # The first row of each time stands for all its events.
        firsts = np.flatnonzero(is_new_time)
        totals = np.add.reduceat(events, firsts)
        events[:] = 0
        events[firsts] = totals
    # In place, because with fractional times these arrays are as long as the file.
    at_risk = sum_from_end(leaving)
    np.maximum(at_risk, 1, out=at_risk)
    weight = at_risk - events
    hazard = np.divide(events, at_risk, out=events)
    weight *= hazard
    weight /= at_risk
    at_risk -= 1
    weight /= np.maximum(at_risk, 1, out=at_risk)
    for amount in (hazard, weight):
        np.cumsum(amount, out=amount)
        amount *= leaving

    excess = np.array([part.left for part in groups]) - np.bincount(group, hazard, size)
    overlap = overlaps(group, leaving, weight, size)
    if any(part.has_late_entry for part in groups):
        # Entries cancel exits, and what rounding leaves over must not link groups that never met.
        scale = np.outer(*(np.bincount(group, abs(column), size) for column in (weight, leaving)))
        overlap[overlap < 1e-14 * (scale + scale.T)] = 0
    return excess, overlap


def _free_groups(overlap: Floats) -> list[int]:
    """All but one of each set of groups that were at risk together: the rest determine that one."""
    linked, seen = overlap > 0, np.zeros(len(overlap), bool)
    free = []
    for place in np.argsort(-overlap.sum(axis=1)).tolist():
        if seen[place]:
            free.append(place)
        else:
            seen |= reachable(linked, place)
    return free
