"""How well a list by risk ranks people who were left out of its fit."""

import math
from collections.abc import Collection
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.counts import TIE_TOLERANCE, sum_by
from kmcore.errors import DataError
from kmcore.lifetimes import Lifetimes
from kmcore.models.forecasting import forecast
from kmcore.models.risks import counts_of, risks_of

TOP = 0.1
FEWEST_TO_JUDGE = 20
"""Leavers among those left out."""

_TOO_FEW = "Too few have left to test the list on people left out of the fit."
_HELD_OUT = 1 / 3
_MOST_HELD_OUT = 20_000
_MOST_TAUGHT = 2_000_000
_MOST_AGES = 60
_FIRST_AGES = 24
_PARTS = np.array([0, 0.3, 0.5, 0.7, 0.8, 1 - TOP, 0.97, 1])
"""Of the list, from its safe end."""
_CLEAR_LEAD = NormalDist().inv_cdf(0.975)


class RankingTest(NamedTuple):
    top_share: float
    """Of those who left, the share who were in the top tenth of the list beforehand."""
    leavers: int
    beats_chance: bool


def ranking_test(
    lifetimes: Lifetimes, kept: Bools, today: Ints, ahead: float, ignored: Collection[str] = ()
) -> RankingTest:
    """Fit on two thirds of the people, and list the others anew after each time `ahead`.

    Earlier lists held more newcomers than the list of the rows that are active `today`. So each
    part of today's list is judged by the earlier listings that had the same forecast chances.
    """
    rng = np.random.default_rng(1)
    is_held = kept & (rng.random(len(kept)) < min(_HELD_OUT, _MOST_HELD_OUT / kept.sum()))
    held, taught = np.flatnonzero(is_held), kept & ~is_held
    if (number := np.count_nonzero(taught)) > _MOST_TAUGHT:
        taught &= rng.random(len(kept)) < _MOST_TAUGHT / number
    people = lifetimes.rows.take(held)

    longest = float(people.duration.max(initial=0))
    stride = max(1, math.ceil(longest / ahead / _MOST_AGES))
    # A list catches people at any tenure. Listing all at 0 would overweight the briefest stays.
    first = (rng.integers(_FIRST_AGES, size=len(held)) + 0.5) / _FIRST_AGES * stride * ahead
    if lifetimes.whole_periods:
        first -= first % lifetimes.period_length
    ages = np.arange(0, longest, stride * ahead)[:, None] + first
    today = today[:: len(today) // _MOST_HELD_OUT + 1]
    tenures = np.asarray(lifetimes.rows.duration[today], float)
    is_there = people.duration > ages * (1 + TIE_TOLERANCE)
    if people.entry is not None:
        is_there &= people.entry <= ages * (1 + TIE_TOLERANCE)
    listing, person = np.nonzero(is_there)
    age, duration = ages[listing, person], people.duration[person]
    left = people.event[person] & (duration <= (age + ahead) * (1 + TIE_TOLERANCE))
    if left.sum() < FEWEST_TO_JUDGE:
        raise DataError(_TOO_FEW)

    counts = counts_of(lifetimes, taught)
    risks = risks_of(lifetimes, taught, counts, forecast(counts).combined, ignored)

    def chances(rows: Ints, age: Floats) -> Floats:
        """Ties are broken at random."""
        chance = 1e-12 - np.expm1(-risks.hazards(rows, age, ahead))
        return chance * rng.uniform(1, 1 + 1e-6, len(rows))

    now, earlier = chances(today, tenures), chances(held[person], age)
    edges = np.quantile(now, _PARTS[1:-1])
    part, parts = np.searchsorted(edges, earlier), len(edges) + 1
    typical = np.array(
        [np.quantile(now, np.linspace(*ends, 50)).mean() for ends in pairwise(_PARTS)]
    )
    # A listing counts for more if it was riskier than today's are in its part, and for less if its
    # record stops within the time ahead.
    weight = earlier / typical[part] * np.where(left, 1, np.minimum((duration - age) / ahead, 1))
    return _judged(sum_by(part, weight, parts), sum_by(part, 1.0 * left, parts))


def _judged(listed: Floats, gone: Floats) -> RankingTest:
    """From the earlier listings in each part of today's list, and their leavers."""
    widths, is_top, is_known = np.diff(_PARTS), _PARTS[:-1] >= 1 - TOP, listed > 0
    if not is_known[is_top].any():
        raise DataError(_TOO_FEW)
    known = np.flatnonzero(is_known)
    leaving = widths * np.interp(np.arange(len(widths)), known, gone[known] / listed[known])
    share = float(leaving[is_top].sum() / leaving.sum())
    # What one more leaver in each part would add to the share, if the list told nothing.
    rate = gone.sum() / listed.sum()
    effect = (widths * (is_top - TOP))[known] / listed[known] / rate
    margin = _CLEAR_LEAD * math.sqrt(rate * listed[known] @ effect**2) + effect.max() / 2
    return RankingTest(share, int(gone.sum()), bool(share > TOP + margin))
