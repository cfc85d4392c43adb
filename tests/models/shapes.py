"""Synthetic cohorts of known shapes, for the tests and the benchmarks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

import kmcore

Survival = Callable[[Any], Any]

# Shares still there. None but the first is one of the models.
SHAPES: dict[str, Survival] = {
    "Weibull, shape 0.7": lambda t: np.exp(-((t / 12) ** 0.7)),
    "Two kinds of people, each at a steady rate": lambda t: (
        0.4 * np.exp(-t / 2) + 0.6 * np.exp(-t / 40)
    ),
    "Gamma, shape 0.5": lambda t: stats.gamma.sf(t, 0.5, scale=30),
    "A cliff after a trial, then steady": lambda t: np.exp(-0.04 * t) * np.where(t >= 1, 0.7, 1),
    "A cliff every 6 periods": lambda t: np.exp(-0.02 * t) * 0.88 ** np.floor(t / 6),
    "Churn that grows exponentially (Gompertz)": lambda t: np.exp(-np.expm1(0.12 * t) / 12),
    "Churn that falls, then rises from period 5 (bathtub)": lambda t: np.exp(
        0.25 * np.expm1(-t / 1.5) - (t / 24) ** 3
    ),
    "A bathtub that has barely turned by period 12": lambda t: np.exp(
        -0.08 * np.sqrt(t) - 0.004 / 0.17 * np.expm1(0.17 * t)
    ),
    "Steady churn that quadruples after the data ends": lambda t: np.exp(
        -0.03 * t - 0.09 * np.maximum(t - 12, 0)
    ),
}


def cohort(
    rng: np.random.Generator, survival: Survival, people: int, periods: int
) -> kmcore.Counts:
    """One cohort whose members leave by `survival`."""
    leavers = rng.multinomial(people, -np.diff(survival(np.arange(periods + 1.0)), append=0))
    return kmcore.from_cohorts([(people - np.append(0, np.cumsum(leavers[:-1]))).tolist()])
