"""Where the data cannot tell two groups apart: what it could have shown, and what would."""

from statistics import NormalDist
from typing import NamedTuple

from kmcore.compare.differences import retention_difference
from kmcore.curve import Curve
from kmcore.estimate import z_score

_POWER = 0.8
_WORTH_KNOWING = 0.05


class Sensitivity(NamedTuple):
    """Gaps are shares: 0.05 is 5 points. What is not known is NaN."""

    detectable_gap: float
    """A true gap of this size would have been clear four times in five."""
    gap_to_settle: float
    """The observed gap, but at least the smaller of 5 points and half of the detectable one."""
    people_needed: float
    """In both groups together, for `gap_to_settle` to be clear four times in five."""


def sensitivity(curve: Curve, reference_curve: Curve, time: float) -> Sensitivity:
    """The gap in retention that these groups could have shown, and the people for a smaller one.

    Parameters
    ----------
    curve
        A group's Kaplan-Meier curve.
    reference_curve
        The curve to compare with, made at the same confidence level.
    time
        A time, in the counts' unit.

    Returns
    -------
    The detectable gap, the gap to settle, and how many would settle it if they were divided and
    followed as these were.

    Examples
    --------
    >>> from kmcore import from_cohorts, kaplan_meier
    >>> annual = kaplan_meier(from_cohorts([[200, 120]]))
    >>> monthly = kaplan_meier(from_cohorts([[200, 108]]))
    >>> found = sensitivity(annual, monthly, 1)
    >>> [round(gap, 2) for gap in found[:2]], round(found.people_needed, -2)
    ([0.14, 0.06], 2100.0)
    """
    gap, z = retention_difference(curve, reference_curve, time), z_score(curve.level)
    std_err = (gap.upper - gap.lower) / (2 * z)
    detectable = (z + NormalDist().inv_cdf(_POWER)) * std_err
    to_settle = max(abs(gap.value), min(detectable / 2, _WORTH_KNOWING))
    people = curve.counts.people + reference_curve.counts.people
    needed = people * (detectable / to_settle) ** 2 if to_settle else float("nan")
    return Sensitivity(detectable, to_settle, needed)
