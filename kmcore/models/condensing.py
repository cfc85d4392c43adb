"""A few hundred weighted times that stand in for any number of them in a smooth sum."""

from itertools import pairwise

import numpy as np

from kmcore.arrays import Floats, Ints

EXACT_UP_TO = 600
"""So many distinct times are used as they are."""

_BINS = 24
_POINTS = np.polynomial.legendre.leggauss(6)[0]
_WEIGHTS_FROM_MOMENTS = np.linalg.inv(np.vander(_POINTS, increasing=True).T)
_LONGEST_BIN = 100_000  # Bounds the working memory.


def condensed(time: Floats, columns: list[Floats]) -> tuple[Floats, Floats]:
    """Nodes, and a row of weights for each column of people at ascending, positive times.

    Within each bin the nodes have the same first six moments of log time as the people, so a
    sum is as exact as a polynomial of degree five is there. A weight can be negative.
    """
    if len(time) <= EXACT_UP_TO:
        return time, np.array(columns)
    bins = [
        _condensed_bin(time[first:end], np.array([column[first:end] for column in columns]))
        for first, end in pairwise(_edges(time, columns[0]))
    ]
    return np.concatenate([nodes for nodes, _ in bins]), np.hstack([weights for _, weights in bins])


def _edges(time: Floats, people: Floats) -> Ints:
    """Bins are narrow in log time, and narrower where the first column's people crowd."""
    crowd = np.flatnonzero(people > 0)
    edges = [
        np.searchsorted(time, np.geomspace(time[0], time[-1], _BINS, endpoint=False)),
        crowd[:: len(crowd) // _BINS + 1],
        crowd[-1:] + 1,
        np.arange(0, len(time), _LONGEST_BIN),
        np.array([len(time)]),
    ]
    return np.unique(np.concatenate(edges))


def _condensed_bin(time: Floats, people: Floats) -> tuple[Floats, Floats]:
    if len(time) <= len(_POINTS):
        return time, people
    place = np.log(time / time[0])
    half_width = place[-1] / 2
    place /= half_width
    place -= 1
    powers = np.empty((len(_POINTS), len(time)))
    powers[0] = 1
    for lower, higher in pairwise(powers):
        np.multiply(lower, place, out=higher)
    moments = np.einsum("pt,ct->pc", powers, people)
    return time[0] * np.exp((_POINTS + 1) * half_width), (_WEIGHTS_FROM_MOMENTS @ moments).T
