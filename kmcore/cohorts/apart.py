"""The cohorts of a triangle that lie apart from the rest, judged by how much cohorts vary."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.triangle import Triangle
from kmcore.estimate import z_score

FEWEST_TO_NAME = 20
"""People in a cohort."""

_FEWEST_OTHERS = 4
_VISIBLE_GAP = 0.02
_RISK = 0.03
_WORTH_OF_ONE = 0.65
_MOST_COHORTS = 400


class Apart(NamedTuple):
    rows: Ints
    """Oldest first: one cohort, or all since some cohort."""
    own: Triangle
    others: Triangle
    column: int
    """The latest age that half of them, and enough of the others, have reached."""

    def has_reached(self, column: int) -> bool:
        return bool(self.own.cohorts_reaching[column] and self.others.cohorts_reaching[column])


def cohorts_apart(found: Triangle) -> Apart | None:
    """The clearest of each single cohort and each run of the newest, if it is beyond chance.

    Cohorts are compared at the same age, at ages 1, 2, 4 and so on, so that the newest count.
    """
    order, is_by_age = _oldest_first(found)
    if found.people is not None:
        order = order[found.people[order] >= FEWEST_TO_NAME]
    order = order[-_MOST_COHORTS:]
    shares, count = found.shares[order], len(order)
    sizes = found.sizes[order] if found.has_sizes else np.ones(count)
    choices = np.eye(count, dtype=bool)
    if is_by_age:  # Runs come first, so that one which ties with its oldest cohort is named.
        choices = np.vstack([np.triu(np.ones_like(choices))[1:-1], choices])
    ages = np.flatnonzero((np.isfinite(shares).sum(axis=0) > _FEWEST_OTHERS) & (found.times > 0))
    if not len(ages):
        return None
    tried = ages[2 ** np.arange(len(ages).bit_length()) - 1]
    leads = np.array([_wary_leads(shares[:, age], sizes, choices) for age in tried])
    tests = int(np.isfinite(leads).sum())
    leads = np.nan_to_num(leads)
    is_clear = leads.max(axis=0) > z_score(1 - _RISK / max(tests, 1))
    if not is_clear.any():
        return None
    chosen = choices[np.where(is_clear, (leads**2).sum(axis=0), 0).argmax()]
    own, others = found.take(order[chosen]), found.take(order[~chosen])
    reaching = np.where(others.cohorts_reaching >= _FEWEST_OTHERS, own.cohorts_reaching, 0)[ages]
    firm = ages[2 * reaching >= reaching.max()]
    gaps = np.nan_to_num(own.pooled - others.pooled)
    column = firm[abs(gaps[firm]) >= abs(gaps[firm]).max() / 2][-1]  # A gap may close again.
    return (
        Apart(order[chosen], own, others, int(column))
        if abs(gaps[column]) >= _VISIBLE_GAP
        else None
    )


def _oldest_first(found: Triangle) -> tuple[Ints, bool]:
    """The rows, and whether their lengths show them to be in the order of their starts."""
    rows = np.arange(len(found.cohorts))
    steps = np.diff((np.isfinite(found.shares) * found.times).max(axis=1, initial=0))
    if (steps >= 0).all() and steps.any():
        return rows[::-1], True
    return rows, bool((steps <= 0).all() and steps.any())


def _wary_leads(shares: Floats, sizes: Floats, choices: Bools) -> Floats:
    def either_way(values: Floats) -> Floats:
        """Small cohorts may or may not vary more than large ones."""
        alike = np.ones(len(sizes))
        return np.minimum(_leads(values, sizes, choices), _leads(values, alike, choices))

    # One large account can move its cohort far, so a lead that rests on one cohort counts for less.
    ranked = np.sort(shares[np.isfinite(shares)])
    pulled_in = either_way(shares.clip(ranked[1], ranked[-2]))
    as_they_are = either_way(shares)
    return np.maximum(np.minimum(pulled_in, as_they_are), _WORTH_OF_ONE * as_they_are)


def _leads(shares: Floats, weights: Floats, choices: Bools) -> Floats:
    """For each choice of cohorts, its t statistic against the rest, as a normal deviate."""
    known = np.isfinite(shares)
    shares, weights, choices = shares[known], weights[known], choices[:, known]
    shares = shares - np.average(shares, weights=weights)
    own, inside, freedom = choices @ weights, choices.sum(axis=1), len(shares) - 2
    usable = (inside > 0) & (len(shares) - inside >= _FEWEST_OTHERS)
    with np.errstate(divide="ignore", invalid="ignore"):
        between = (choices @ (weights * shares)) ** 2 / (own * (1 - own / weights.sum()))
        # Shares are often rounded to whole points, which can make cohorts look exactly alike.
        within = np.maximum(weights @ shares**2 - between, weights.sum() * 0.01**2 / 12)
        deviate = np.sqrt(freedom * np.log1p(between / within))
    # Wallace's approximation to Student's distribution.
    return np.where(usable, deviate * (8 * freedom + 1) / (8 * freedom + 3), np.nan)
