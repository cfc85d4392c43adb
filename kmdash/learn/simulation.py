"""Simulated customers with a known true curve, and four ways to draw a line through them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

import kmcore
from kmcore import Counts, DataError
from kmcore.arrays import Floats
from kmdash.results.memo import attempt

STRAIGHT, EXPONENTIAL, WEIBULL, DOTS = "Straight line", "Exponential", "Weibull", "Connect the dots"
METHODS = (STRAIGHT, EXPONENTIAL, WEIBULL, DOTS)
SIZES = (20, 40, 100, 200, 400, 1_000, 4_000, 20_000)
MONTHS = np.arange(25.0)
TRUTH = np.exp(-((MONTHS / 16) ** 0.55))
"""A Weibull curve: the longer customers have stayed, the less likely they are to leave."""
USUAL_DRAWS = 12
_COHORT_AGES = (24, 24, 18, 12)


@dataclass(frozen=True, eq=False)
class Draw:
    size: int
    dots: Floats
    """Kaplan-Meier at each month; NaN past the last that anyone was followed to."""
    lines: dict[str, Floats]
    """Each method's curve at each month. A shape that has no best fit is missing."""

    def miss(self, method: str) -> float:
        return self._gap(method, self.dots)

    def error(self, method: str) -> float:
        return self._gap(method, TRUTH)

    def _gap(self, method: str, target: Floats) -> float:
        """The average distance in percentage points, over the months after 0 that have a dot."""
        gaps = np.abs(self.lines[method] - target)[np.isfinite(self.dots)]
        return 100 * float(gaps[1:].mean())


def simulate(size: int, seed: int) -> Counts:
    """Four equal cohorts, followed for one to two years."""
    generator = np.random.default_rng([size, seed])
    luck = generator.random((len(_COHORT_AGES), size // len(_COHORT_AGES), 1))
    still_there = (luck < TRUTH).sum(axis=1)
    return kmcore.from_cohorts(
        cohort[: age + 1] for cohort, age in zip(still_there, _COHORT_AGES, strict=True)
    )


def draw_lines(counts: Counts) -> Draw:
    dots = kmcore.kaplan_meier(counts).points(MONTHS).survival
    known = np.isfinite(dots)
    slope = MONTHS[known] @ (1 - dots[known]) / (MONTHS[known] @ MONTHS[known])  # Least squares.
    lines = {STRAIGHT: np.maximum(1 - slope * MONTHS, 0)}
    for method in (EXPONENTIAL, WEIBULL):
        fit = attempt(kmcore.fit, counts, method.lower())
        if not isinstance(fit, DataError):
            lines[method] = fit.survival(MONTHS)
    return Draw(round(counts.people), dots, lines | {DOTS: dots})


def draw(size: int, seed: int) -> Draw:
    return draw_lines(simulate(size, seed))


@cache
def usual_errors() -> dict[str, list[float]]:
    """Each method's error at each of `SIZES`, averaged over a fixed set of draws."""
    draws = [[draw(size, seed) for seed in range(USUAL_DRAWS)] for size in SIZES]
    return {
        method: [
            float(np.mean([one.error(method) for one in alike if method in one.lines]))
            for alike in draws
        ]
        for method in METHODS
    }
