"""Find the peak of a smooth function of a few numbers, or find that it has none."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats

STEP = 3e-4
"""Of finite differences. Balances rounding in the curvature against bias in the slope."""

_FLAT = 1e-6
_SETTLED = 1e-3


class Local(NamedTuple):
    """The function around one point, upside down: scipy minimises."""

    depth: float
    slope: Floats
    curvature: Floats


class Peak(NamedTuple):
    theta: Floats
    height: float
    curvature: Floats


def maximise(function: Callable[[Floats], Floats], start: list[float]) -> Peak | None:
    """`function` takes many points at once, and varies by about 1 over a step of 1."""
    from scipy.optimize import minimize  # Here, because scipy is slow to load.

    @lru_cache(maxsize=4)
    def around(*theta: float) -> Local:
        return _differentiate(function, np.array(theta))

    theta: Floats = minimize(  # type: ignore[call-overload]  # The stubs refuse these lambdas.
        lambda theta: around(*theta).depth,
        np.array(start),
        method="trust-exact",
        jac=lambda theta: around(*theta).slope,
        hess=lambda theta: around(*theta).curvature,
        options={"gtol": 1e-5, "maxiter": 60},
    ).x
    # The slope also fades on a rise that never ends. Only at a peak do Newton's steps shrink.
    for _ in range(4):
        depth, slope, curvature = around(*theta)
        if not np.isfinite(depth) or np.linalg.eigvalsh(curvature)[0] < _FLAT:
            break
        step = np.linalg.solve(curvature, -slope)
        theta = theta + step
        if np.abs(step).max() < _SETTLED:
            return Peak(theta, -depth - float(slope @ step) / 2, curvature)
    return None


def _differentiate(function: Callable[[Floats], Floats], theta: Floats) -> Local:
    size = len(theta)
    offsets, to_slope, to_curvature = _stencil(size)
    depths = -function((theta + offsets).T[..., None])
    if not np.abs(depths).max() < 1e100:  # Too far out: a wall that turns the search back.
        return Local(np.inf, np.zeros(size), np.eye(size))
    changes = depths - depths[0]
    return Local(float(depths[0]), to_slope @ changes, to_curvature @ changes)


@cache
def _stencil(size: int) -> tuple[Floats, Floats, Floats]:
    """Offsets from a point, and the central differences that give slope and curvature there."""
    axes = np.eye(size)
    ahead = np.array([*axes, *(one + other for one, other in combinations(axes, 2))])
    offsets = np.vstack([np.zeros(size), ahead, -ahead])
    forward, backward = np.split(np.eye(len(offsets))[1:], 2)
    bend = forward + backward
    curvature = np.zeros((size, size, len(offsets)))
    curvature[range(size), range(size)] = bend[:size]
    for diagonal, (i, j) in zip(bend[size:], combinations(range(size), 2), strict=True):
        curvature[i, j] = curvature[j, i] = (diagonal - bend[i] - bend[j]) / 2
    return offsets * STEP, (forward - backward)[:size] / (2 * STEP), curvature / STEP**2
