"""Many groups' shares at a few times, and how far two shares lie beyond chance."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare import enough_at_risk, needed_at_risk
from kmcore.counts import TIE_TOLERANCE
from kmcore.estimate import z_score
from kmcore.follow_up import HANDFUL
from kmdash.results.groups import Group


class Shares(NamedTuple):
    """Each has a row for each group and a column for each time."""

    share: Floats
    """NaN past a group's last observation."""
    size: Floats
    """How many people, all followed to that time, would tell as much. NaN for shares alone."""
    enough: Bools
    """Whether enough are at risk for a figure."""

    def rankable(self, column: int) -> Ints:
        """The rows whose share at that time tells at least as much as a handful of people would."""
        is_known = ~np.isnan(self.share[:, column])
        return np.flatnonzero(is_known & (self.size[:, column] >= HANDFUL - 1e-9))


def shares_at(groups: tuple[Group, ...], times: tuple[float, ...]) -> Shares:
    """It asks little of each curve, since there may be a thousand."""
    time = np.array(times)
    share, greenwood, at_risk = np.empty((3, len(groups), len(time)))
    enough = np.empty(share.shape, bool)
    for row, group in enumerate(groups):
        curve, counts = group.curve(), group.counts
        step = curve.time.searchsorted(time * (1 + TIE_TOLERANCE), side="right") - 1
        share[row] = np.where(step < 0, 1.0, curve.survival[step])
        share[row, time * (1 - TIE_TOLERANCE) > curve.known_until] = np.nan
        greenwood[row], at_risk[row] = curve.greenwood[step], counts.at_risk_at(time)
        enough[row] = at_risk[row] >= needed_at_risk(counts)
        if curve.survival[-1] == 0:  # Then the size is that before the last step.
            gone = share[row] == 0
            before = curve.survival[-2] if len(curve.time) > 1 else 1.0
            at_risk[row, gone] = min(counts.at_risk[-1] / before, counts.people)
            enough[row, gone] = enough_at_risk(counts, counts.last_time)
        at_risk[row] = curve.effective_at_risk(time, at_risk[row])
    if not groups[0].counts.sizes_known:
        return Shares(share, np.full_like(share, np.nan), ~np.isnan(share))
    with np.errstate(divide="ignore", invalid="ignore"):
        # Greenwood's variance alone overlooks those who were censored since the last leaver.
        between = np.minimum((1 - share) / (share * greenwood), at_risk / share)
    return Shares(share, np.where((share > 0) & (share < 1), between, at_risk), enough)


def lead_in_errors(share: Floats, size: Floats, other: Floats, other_size: Floats) -> Floats:
    """By how many standard errors `share` is ahead of `other`; 0 if it is not ahead.

    This is the root of the likelihood ratio statistic, with Yates's correction. Unlike a gap over
    its standard error, it holds far out in the tail, where the widest of many gaps is judged.
    """
    stayed, other_stayed = share * size - 0.5, other * other_size + 0.5
    pooled = (stayed + other_stayed) / (size + other_size)
    with np.errstate(divide="ignore", invalid="ignore"):
        deviance = _deviance(stayed, size, pooled) + _deviance(other_stayed, other_size, pooled)
        return np.where(stayed / size > other_stayed / other_size, np.sqrt(abs(deviance)), 0.0)


def lead_over_the_rest(share: Floats, size: Floats, level: float) -> Floats:
    """Each group's lead in standard errors, negative if it trails; 0 where chance could explain
    that among so many groups."""
    rest_size = size.sum() - size
    rest = (size @ share - size * share) / rest_size
    lead = lead_in_errors(share, size, rest, rest_size) - lead_in_errors(
        rest, rest_size, share, size
    )
    return np.where(abs(lead) > z_score(1 - (1 - level) / len(share)), lead, 0.0)


def _deviance(stayed: Floats, size: Floats, expected_share: Floats) -> Floats:
    left, expected = size - stayed, size * expected_share
    return 2 * (stayed * np.log(stayed / expected) + left * np.log(left / (size - expected)))
