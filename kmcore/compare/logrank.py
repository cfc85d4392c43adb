"""The log-rank test: did some group lose more people than its share of those at risk?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Generic, NamedTuple

import numpy as np

from kmcore.arrays import Floats, Ints, pieces
from kmcore.compare.risk_sets import (
    GroupKey,
    covariance_from,
    labels_of,
    linked_sets,
    overlaps,
    sum_from_end,
    timeline,
)
from kmcore.compare.significance import ChiSquare, holm
from kmcore.counts import Counts
from kmcore.errors import DataError

MAX_PAIRWISE_GROUPS = 50
_MAX_PAIRS_IN_STRATA = 20_000


class Pair(NamedTuple, Generic[GroupKey]):
    """The log-rank test of two groups, and its p-value after Holm's correction."""

    first: GroupKey
    second: GroupKey
    test: ChiSquare
    adjusted_p: float


def log_rank(groups: Mapping[GroupKey, Counts]) -> ChiSquare:
    """Test whether the groups' curves differ by more than chance.

    Parameters
    ----------
    groups
        Each group's counts, by label.

    Returns
    -------
    The statistic, its degrees of freedom and the p-value.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> test = log_rank(groups)
    >>> round(test.statistic, 3), test.df, round(test.p_value, 3)
    (0.615, 1, 0.433)
    """
    return stratified_log_rank([groups])


def stratified_log_rank(strata: Iterable[Mapping[GroupKey, Counts]]) -> ChiSquare:
    """The log-rank test, comparing people only with others of their own stratum.

    Parameters
    ----------
    strata
        For each stratum, its groups' counts by label. A stratum may lack some groups.

    Returns
    -------
    The statistic, its degrees of freedom and the p-value.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> round(stratified_log_rank([groups, groups]).statistic, 3)
    1.231
    """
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
    """A log-rank test for each two groups, with Holm's correction.

    Parameters
    ----------
    groups
        Each group's counts, by label.

    Returns
    -------
    A `Pair` for each two groups. It is a `DataError` above `MAX_PAIRWISE_GROUPS` groups.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> (pair,) = pairwise_log_rank(groups)
    >>> pair.first, pair.second, round(pair.adjusted_p, 3)
    ('a', 'b', 0.433)
    """
    return stratified_pairwise_log_rank([groups])


def stratified_pairwise_log_rank(
    strata: Iterable[Mapping[GroupKey, Counts]],
) -> list[Pair[GroupKey]]:
    """A stratified log-rank test for each two groups, with Holm's correction.

    Parameters
    ----------
    strata
        For each stratum, its groups' counts by label. A stratum may lack some groups.

    Returns
    -------
    A `Pair` for each two groups. It is a `DataError` above `MAX_PAIRWISE_GROUPS` groups.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> (pair,) = stratified_pairwise_log_rank([groups, groups])
    >>> round(pair.adjusted_p, 3)
    0.267
    """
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
    """Each group's observed less expected events, and minus the covariances of these.

    At a time with d events among n at risk, of whom n_g are in group g and n_h in group h:

        expected events in g  =  n_g * d / n
        covariance of g and h = -n_g * n_h * d (n - d) / (n² (n - 1))

    Both are summed over time. The variances follow from the covariances, in `covariance_from`.
    """
    group, net_exits, hazard, weight = _hazard_and_weight(groups)
    size = len(groups)
    observed = np.array([part.left for part in groups])
    expected = np.bincount(group, _accumulate_until_exit(hazard, net_exits), size)
    weighted = _accumulate_until_exit(weight, net_exits)
    overlap = overlaps(group, net_exits, weighted, size)
    if any(part.has_late_entry for part in groups):
        # Entries cancel exits, and what rounding leaves over must not link groups that never met.
        scale = np.outer(*(np.bincount(group, abs(part), size) for part in (weighted, net_exits)))
        overlap[overlap < 1e-14 * (scale + scale.T)] = 0
    return observed - expected, overlap


def _hazard_and_weight(groups: Sequence[Counts]) -> tuple[Ints, Floats, Floats, Floats]:
    """Each row's group and net exits, and the factors of n_g and of n_g * n_h at its time."""
    group, time, is_new_time, events, net_exits = timeline(groups)
    del time  # With fractional times, each of these is as long as the file.
    if not is_new_time.all():  # The first row of each time stands for all its events.
        firsts = np.flatnonzero(is_new_time)
        totals = np.add.reduceat(events, firsts)
        events[:] = 0
        events[firsts] = totals
        del firsts, totals
    at_risk = sum_from_end(net_exits)
    hazard, weight = np.empty(len(group)), np.empty(len(group))
    for rows in pieces(len(group)):
        n, d = np.maximum(at_risk[rows], 1), events[rows]
        hazard[rows] = d / n
        weight[rows] = d * (n - d) / (n**2 * np.maximum(n - 1, 1))
    return group, net_exits, hazard, weight


def _accumulate_until_exit(amount: Floats, net_exits: Floats) -> Floats:
    """Overwrite each time's amount with what that row's people gathered while at risk.

    Summed over a group's rows, this is the sum over time of the amount times its number at risk.
    """
    np.cumsum(amount, out=amount)
    amount *= net_exits
    return amount


def _free_groups(overlap: Floats) -> list[int]:
    """All but one of each set of groups that were at risk together: the rest determine that one."""
    sets = linked_sets(overlap > 0).tolist()
    free, seen = [], set()
    for place in np.argsort(-overlap.sum(axis=1)).tolist():
        if sets[place] in seen:
            free.append(place)
        seen.add(sets[place])
    return free
