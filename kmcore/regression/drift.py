"""Whether a column's effect changes with time."""

import math
from typing import NamedTuple

import numpy as np

from kmcore.compare.proportional import is_plain_drift
from kmcore.compare.significance import ChiSquare
from kmcore.construct import Rows
from kmcore.counting import count_rows
from kmcore.regression.design import Design
from kmcore.regression.newton import Solution, independent


class Drift(NamedTuple):
    test: ChiSquare
    size: float
    """By what factor the ratio of two people who differ typically changes, from early to late."""

    @property
    def is_plain(self) -> bool:
        return is_plain_drift(self.test.p_value, self.size)


def drifts(found: Solution, design: Design, rows: Rows) -> list[Drift]:
    """For each term, Grambsch and Therneau's test on the clock of the pooled curve, as cox.zph."""
    counts = count_rows(rows.duration, rows.event, rows.entry, rows.count)
    gone_before = 1 - np.append(1, np.cumprod(1 - counts.events / counts.at_risk.clip(1e-300))[:-1])
    gone_before -= np.average(gone_before, weights=counts.events)
    span = math.sqrt(12 * np.average(gone_before**2, weights=counts.events))  # If evenly spread.
    score, mixed, late = np.zeros(design.width), *np.zeros((2, design.width, design.width))
    squares = np.zeros(design.width)
    for stratum in found.strata.values():
        clock = np.interp(stratum.sets.time, counts.time, gone_before)
        score += stratum.score(clock)
        mixed += stratum.information(clock)[0]
        information, own_squares = stratum.information(clock**2)
        late += information
        squares += own_squares
    variance = late - mixed @ found.covariance @ mixed
    results = []
    for term, place in zip(design.terms, design.places, strict=True):
        usable = independent(variance[place, place], 1000 * squares[place]) & found.estimated[place]
        slopes = np.zeros(len(usable))
        own = variance[place, place][np.ix_(usable, usable)]
        slopes[usable] = np.linalg.solve(own, score[place][usable])
        changes = term.times(slopes) * span
        changes -= np.average(changes, weights=rows.count)
        spread = 2 * math.sqrt(np.average(changes**2, weights=rows.count))
        test = ChiSquare(float(slopes @ score[place]), int(usable.sum()))
        results.append(Drift(test, math.exp(min(spread, 100))))
    return results
