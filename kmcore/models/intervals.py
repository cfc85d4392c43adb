"""Intervals for shares, and for sums of estimates whose own intervals are lopsided."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.estimate import z_score


def log_log_limits(log_share: Floats, std_err: Floats, level: float) -> tuple[Floats, Floats]:
    """Limits for the log of a share, on the scale that the Kaplan-Meier interval uses."""
    with np.errstate(all="ignore"):
        stretch = np.exp(z_score(level) * std_err / -log_share)
        is_certain = ((log_share == 0) | np.isinf(log_share)) & ~np.isnan(std_err)
        stretch = np.where(is_certain, 1.0, stretch)
        return log_share * stretch, log_share / stretch


def joint_margin(one: Floats | float, other: Floats | float, correlation: Floats | float) -> Floats:
    """A sum's margin of error on one side, from its two parts' margins on that side."""
    with np.errstate(all="ignore"):
        square = np.square(one + correlation * other) + (1 - correlation**2) * np.square(other)
        return np.where(np.isinf(one) | np.isinf(other), np.inf, np.sqrt(square))
