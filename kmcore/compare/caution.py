"""The log-rank test overstates what a few people show. A verdict goes by a warier one."""

from collections.abc import Mapping

import numpy as np

from kmcore.compare.logrank import log_rank
from kmcore.compare.risk_sets import GroupKey
from kmcore.compare.significance import ChiSquare
from kmcore.counts import TIE_TOLERANCE, Counts, pool
from kmcore.follow_up import HANDFUL

_PLENTY_OF_LEAVERS = 30
_ENOUGH_EXPECTED = 10


def cautious(test: ChiSquare, groups: Mapping[GroupKey, Counts]) -> ChiSquare:
    """The groups' log-rank test or, where some expect few leavers, the deviance if that is less.

    A group that expects 0.1 leavers and has 1 adds 8 to the first, and under 3 to the second.
    """
    if not test.df or all(counts.left >= _PLENTY_OF_LEAVERS for counts in groups.values()):
        return test
    if min(counts.people for counts in groups.values()) < HANDFUL:
        groups = {label: part for label, part in groups.items() if part.people >= HANDFUL}
        return cautious(log_rank(groups), groups) if len(groups) > 1 else ChiSquare(0, 0)
    everyone = pool(groups.values())
    hazard = np.cumsum(everyone.events / everyone.at_risk.clip(1e-300))
    observed, expected = np.array([part.left for part in groups.values()]), np.zeros(len(groups))
    for place, part in enumerate(groups.values()):
        reached = hazard[
            np.searchsorted(everyone.time, part.time * (1 + TIE_TOLERANCE), "right") - 1
        ]
        expected[place] = (part.events + part.censored - part.entered) @ reached
    if expected.min() >= _ENOUGH_EXPECTED:
        return test
    some = observed > 0
    deviance = 2 * observed[some] @ np.log(observed[some] / expected[some])
    pearson = np.sum((observed - expected)[expected > 0] ** 2 / expected[expected > 0])
    # Scaling the test keeps its allowance for ties, which the two sums lack.
    return test._replace(statistic=test.statistic * min(1, float(deviance / (pearson or 1))))
