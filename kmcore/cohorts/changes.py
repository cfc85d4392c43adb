"""Lasting changes in the rate of leaving, along cohorts or along calendar periods."""

import math
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.cohorts.excess import Excess, excess
from kmcore.cohorts.exposure import Exposure
from kmcore.estimate import Estimate, z_score

LEAST_VARIANCE = 2
"""A comparison with less rests on a handful of leavers."""
_LEAST_RATIO = 1.05
_FEWEST_STEPS = 6


class Change(NamedTuple):
    """The rows from `first` on, against those from `since` up to it."""

    first: int
    since: int
    ratio: float
    log_std_err: float
    z: float

    def estimate(self, level: float) -> Estimate:
        """How many times as fast they leave."""
        stretch = math.exp(min(z_score(level) * self.log_std_err, 700))
        return Estimate(self.ratio, self.ratio / stretch, self.ratio * stretch)


def latest_change(
    exposure: Exposure, false_alarms: float, shocks: Floats | None = None, since: int = 0
) -> Change | None:
    """The clearest split into earlier and later rows; or a later one that undoes or outdoes it.

    `shocks` has each row's leavers by period, times the standard deviation of a period's log rate.
    """
    rows = exposure.rows(np.s_[since:])
    if len(rows.left) < 2:
        return None
    found = splits(rows)
    is_possible = (found.variance >= LEAST_VARIANCE) & ~np.isnan(found.ratio)
    if not is_possible.any():
        return None
    z = found.extra / np.sqrt(found.variance.clip(1e-9))
    best = int(np.where(is_possible, np.abs(z), -1).argmax())
    change = change_at(found, best, since)
    left = rows.left.sum(axis=1)
    before, after = left[: best + 1], left[best + 1 :]
    weights = np.append(
        np.full(len(before), -1 / max(before.sum(), 1)),
        np.full(len(after), 1 / max(after.sum(), 1)),
    )
    variation = ups_and_downs(rows, best + 1) * ((weights * left) ** 2).sum()
    if shocks is not None:
        variation += ((weights @ shocks[since:]) ** 2).sum()
    p_value = found.chance(best, variation, len(left) / 2)
    if p_value * is_possible.sum() >= false_alarms or _size(change) < math.log(_LEAST_RATIO):
        return None
    later = latest_change(exposure, false_alarms, shocks, change.first)
    return later if later and (later.z * change.z < 0 or _size(later) > _size(change)) else change


def ups_and_downs(exposure: Exposure, split: int = 0) -> float:
    """The variance of a single row's true log rate, or 0 if there are too few rows to tell.

    It is judged from neighbours, so that neither a drift nor the step at `split` counts.
    """
    steps = excess(exposure.rows(np.s_[1:]), exposure.rows(np.s_[:-1]))
    used = (steps.variance >= LEAST_VARIANCE) & (np.arange(len(steps.variance)) != split - 1)
    if used.sum() < _FEWEST_STEPS:
        return 0.0
    squares = steps.extra[used] ** 2 / steps.variance[used]
    squares = squares.clip(max=20 * max(np.median(squares), 0.45))  # Another change is no noise.
    beyond_chance = (squares - 1).sum() + math.sqrt(used.sum() / 2)  # Erring on the high side.
    return max(float(beyond_chance / steps.variance[used].sum()), 0) / 2


def splits(exposure: Exposure) -> Excess:
    """After each row but the last, the later rows against the others."""
    earlier = Exposure(*(np.cumsum(table, axis=0)[:-1] for table in exposure))
    return excess(Exposure(*(table.sum(axis=0) for table in exposure)).less(earlier), earlier)


def change_at(found: Excess, place: int, since: int) -> Change:
    z = found.extra[place] / math.sqrt(max(found.variance[place], 1e-9))
    spread = math.sqrt(found.log_ratio_variance[place])
    return Change(since + place + 1, since, float(found.ratio[place]), spread, float(z))


def _size(change: Change) -> float:
    return abs(math.log(change.ratio)) if change.ratio else math.inf
