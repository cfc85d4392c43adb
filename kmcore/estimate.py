"""A number with its confidence interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

from kmcore.arrays import Floats
from kmcore.errors import DataError


class Estimate(NamedTuple):
    """What is not known is NaN."""

    value: float
    lower: float = math.nan
    upper: float = math.nan

    @property
    def known(self) -> bool:
        return not math.isnan(self.value)

    @property
    def has_interval(self) -> bool:
        return not (math.isnan(self.lower) or math.isnan(self.upper))


UNKNOWN = Estimate(math.nan)


class Band(NamedTuple):
    """Values with pointwise intervals. What is not known is NaN."""

    value: Floats
    lower: Floats
    upper: Floats


def z_score(level: float) -> float:
    """Half the width of a normal interval at this level, in standard errors."""
    if not 0 < level < 1:
        raise DataError(
            f"The confidence level is {level}. Give a share between 0 and 1, like 0.95."
        )
    return NormalDist().inv_cdf(0.5 + level / 2)


def normal_interval(value: float, std_err: float, level: float) -> Estimate:
    margin = z_score(level) * std_err
    return Estimate(float(value), float(value - margin), float(value + margin))
