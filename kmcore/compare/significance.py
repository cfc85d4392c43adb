"""P-values, and their correction for the number of tests."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class ChiSquare(NamedTuple):
    """A test's result. With no degrees of freedom there was nothing to test, and p is 1."""

    statistic: float
    df: int

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc  # Here, to keep start-up quick.

        # Where groups are identical, rounding can leave the statistic just below 0.
        return float(chdtrc(self.df, max(self.statistic, 0))) if self.df else 1.0

    @property
    def log_p_value(self) -> float:
        """The natural logarithm, which stays exact where the p-value itself rounds to 0."""
        if (p_value := self.p_value) > 1e-300:
            return math.log(p_value)
        shape, x = self.df / 2, self.statistic / 2
        series = np.cumprod((shape - np.arange(1, shape + 10)) / x).sum()  # Of the far tail.
        return (shape - 1) * math.log(x) - x - math.lgamma(shape) + math.log1p(series)


def holm(tests: Sequence[ChiSquare]) -> list[float]:
    """Each test's p-value, corrected for the number that had something to test."""
    return holm_of([test.p_value for test in tests], sum(test.df > 0 for test in tests))


def holm_of(uncorrected: Sequence[float], tried: int) -> list[float]:
    p_values = np.array(uncorrected, float)
    order = np.argsort(p_values)
    remaining = np.maximum(tried - np.arange(len(p_values)), 1)
    p_values[order] = np.maximum.accumulate(p_values[order] * remaining)
    return [min(float(p_value), 1.0) for p_value in p_values]
