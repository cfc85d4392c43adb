"""Hazard ratios from one Cox model of all the groups."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.compare.efron import Stratum
from kmcore.compare.risk_sets import GroupKey, covariance_from, labels_of, linked_sets
from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.errors import DataError
from kmcore.estimate import UNKNOWN, Estimate, z_score

_MAX_STEPS = 200
_SETTLED = 1e-7
_REFRESH_AFTER = 0.05
"""The information is costly, and steers well until the log ratios have moved this far."""

Placed = tuple[list[int], Stratum]
"""A stratum, and where its groups stand among all groups."""


def hazard_ratios(
    groups: Mapping[GroupKey, Counts], reference: GroupKey, level: float = 0.95
) -> dict[GroupKey, Estimate]:
    """How many times as fast as the reference each other group leaves, by one Cox model.

    Parameters
    ----------
    groups
        Each group's counts, by label.
    reference
        The label of the group that the others are compared with.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    For each other group, the hazard ratio and its interval. It is NaN where it is not finite.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> round(hazard_ratios(groups, reference="b")["a"].value, 3)
    2.562
    """
    return stratified_hazard_ratios([groups], reference, level)


def stratified_hazard_ratios(
    strata: Iterable[Mapping[GroupKey, Counts]], reference: GroupKey, level: float = 0.95
) -> dict[GroupKey, Estimate]:
    """Hazard ratios that compare people only with others of their own stratum.

    Parameters
    ----------
    strata
        For each stratum, its groups' counts by label. A stratum may lack some groups.
    reference
        The label of the group that the others are compared with.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    For each other group, the hazard ratio and its interval. It is NaN where it is not finite.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> round(stratified_hazard_ratios([groups, groups], reference="b")["a"].value, 3)
    2.562
    """
    z, strata = z_score(level), list(strata)
    labels = labels_of(strata)
    if reference not in labels:
        known = ", ".join(map(str, list(labels)[:30]))
        raise DataError(f"There is no group '{reference}' to compare with. Pick one of: {known}.")
    estimates = {label: UNKNOWN for label in labels if label != reference}
    if not (others := finite_against(strata, reference)):
        return estimates
    place_of = {label: place for place, label in enumerate([reference, *others])}
    placed = []
    for groups in strata:
        kept = {place_of[label]: part for label, part in groups.items() if label in place_of}
        if len(kept) > 1:
            placed.append((list(kept), Stratum(list(kept.values()))))
    log_ratios, covariance = fit_log_ratios(placed, len(place_of))
    margin = z * np.sqrt(np.diag(covariance))
    bounds = np.exp([log_ratios, log_ratios - margin, log_ratios + margin]).T.tolist()
    return estimates | {label: Estimate(*row) for label, row in zip(others, bounds, strict=True)}


def finite_against(
    strata: Sequence[Mapping[GroupKey, Counts]], reference: GroupKey
) -> list[GroupKey]:
    """The groups whose ratio to the reference is finite.

    A group's hazard is held above 0, relative to another's, by one of its people leaving while
    the other has someone at risk. A finite ratio needs a chain of that in both directions. The
    remaining groups run off to 0 or infinity, where they have no say in the ratios of these.
    """
    place_of = labels_of(strata)
    links = np.zeros((len(place_of), len(place_of)), bool)
    for groups in filter(None, strata):
        places = [place_of[label] for label in groups]
        links[np.ix_(places, places)] |= _event_while_at_risk(list(groups.values()))
    sets = linked_sets(links)
    finite = sets == sets[place_of[reference]]
    return [label for label, place in place_of.items() if finite[place] and label != reference]


def fit_log_ratios(strata: Sequence[Placed], size: int) -> tuple[Floats, Floats]:
    """Newton's method for the log ratios to group 0, known to be finite, and their covariance."""
    observed = np.zeros(size)
    for places, stratum in strata:
        rows = stratum.event_rows
        observed[places] += np.bincount(stratum.group[rows], stratum.net_exits[rows], stratum.size)
    log_ratios = np.log(observed / _terms(strata, np.zeros(size), False)[0])
    covariance: Floats = np.empty(0)
    moved = distance = math.inf
    for _ in range(_MAX_STEPS):
        refresh = moved > _REFRESH_AFTER or distance < 10 * _SETTLED
        expected, overlap = _terms(strata, log_ratios, refresh)
        if refresh:
            try:
                covariance = np.linalg.inv(covariance_from(overlap)[1:, 1:]).astype(float)
            except np.linalg.LinAlgError:
                break
            moved = 0
        step = np.append(0, covariance @ (observed - expected)[1:])
        distance = float(np.ptp(step))
        # Shortened so, a step cannot lower the likelihood, which therefore is never computed.
        log_ratios += step * math.log1p(distance) / distance if distance > 1 else step
        moved += distance
        if moved < _SETTLED:
            return log_ratios[1:] - log_ratios[0], covariance
    # Late entry with ratios in the millions exhausts the digits of a float.
    raise DataError(
        "The hazard ratios did not settle, because the groups are too far apart. "
        "Compare their retention or time gained instead."
    )


def _terms(
    strata: Sequence[Placed], log_ratios: Floats, with_overlap: bool
) -> tuple[Floats, Floats]:
    size = len(log_ratios)
    expected, overlap = np.zeros(size), np.zeros((size, size))
    for places, stratum in strata:
        ratios = np.exp(log_ratios[places])
        sums = stratum.tie_sums(ratios)
        expected[places] += stratum.expected(ratios, sums)
        if with_overlap:
            overlap[np.ix_(places, places)] += stratum.overlap(ratios, sums)
    return expected, overlap


def _event_while_at_risk(groups: Sequence[Counts]) -> Bools:
    """Whether someone of the row's group left while the column's group had someone at risk."""
    stretches = [_stretches_at_risk(part) for part in groups]
    owner = np.repeat(np.arange(len(groups)), [len(own) for own in stretches])
    edges = np.concatenate(stretches) * (1 + TIE_TOLERANCE)
    links = np.zeros((len(groups), len(groups)), bool)
    for row, part in zip(links, groups, strict=True):
        before, by_the_end = np.searchsorted(part.time[part.events > 0], edges, side="right").T
        row[owner[by_the_end > before]] = True
    return links


def _stretches_at_risk(counts: Counts) -> Floats:
    """Rows of (after, until): the stretches of time in which anyone was at risk."""
    if not counts.has_late_entry:
        return np.array([[-1, counts.last_time]])
    changes = np.flatnonzero(np.diff(counts.at_risk > 0, prepend=False, append=False))
    return np.append(-1, counts.time)[changes].reshape(-1, 2)
