"""How well a list by risk ranks people who were left out of its fit."""

import math
from collections.abc import Collection
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools
from kmcore.counts import TIE_TOLERANCE
from kmcore.errors import DataError
from kmcore.lifetimes import Lifetimes
from kmcore.models.forecasting import forecast
from kmcore.models.risks import counts_of, risks_of

TOP = 0.1
FEWEST_TO_JUDGE = 20
"""Leavers among those left out."""

_HELD_OUT = 1 / 3
_MOST_HELD_OUT = 20_000
_MOST_AGES = 60
_FIRST_AGES = 24
_CLEAR_LEAD = NormalDist().inv_cdf(0.975)


class RankingTest(NamedTuple):
    top_share: float
    """Of those who left, the share who were in the top tenth of the list beforehand."""
    leavers: int
    beats_chance: bool


def ranking_test(
    lifetimes: Lifetimes, kept: Bools, ahead: float, ignored: Collection[str] = ()
) -> RankingTest:
    """Fit on two thirds of the people, and list the others anew after each time `ahead`."""
    rng = np.random.default_rng(1)
    is_held = kept & (rng.random(len(kept)) < min(_HELD_OUT, _MOST_HELD_OUT / kept.sum()))
    held, taught = np.flatnonzero(is_held), kept & ~is_held
    people = lifetimes.rows.take(held)

    longest = float(people.duration.max(initial=0))
    stride = max(1, math.ceil(longest / ahead / _MOST_AGES))
    # A list catches people at any tenure. Listing all at 0 would overweight the briefest stays.
    first = (rng.integers(_FIRST_AGES, size=len(held)) + 0.5) / _FIRST_AGES * stride * ahead
    if lifetimes.whole_periods:
        first -= first % lifetimes.period_length
    ages = np.arange(0, longest, stride * ahead)[:, None] + first
    is_there = people.duration > ages * (1 + TIE_TOLERANCE)
    if people.entry is not None:
        is_there &= people.entry <= ages * (1 + TIE_TOLERANCE)
    listing, person = np.nonzero(is_there)
    age, duration = ages[listing, person], people.duration[person]
    left = people.event[person] & (duration <= (age + ahead) * (1 + TIE_TOLERANCE))
    if (leavers := int(left.sum())) < FEWEST_TO_JUDGE:
        raise DataError("Too few have left to test the list on people left out of the fit.")

    counts = counts_of(lifetimes, taught)
    risks = risks_of(lifetimes, taught, counts, forecast(counts).combined, ignored)
    order = np.lexsort((rng.random(len(age)), -risks.hazards(held[person], age, ahead)))
    top = order[: math.ceil(TOP * len(order))]
    # Those who were followed for longer had more time to leave, even if the list tells nothing.
    followed = np.minimum(duration - age, ahead)
    by_chance = max(TOP, followed[top].sum() / followed.sum())
    caught = int(left[top].sum())
    lead = (caught - 0.5 - leavers * by_chance) / math.sqrt(leavers * by_chance * (1 - by_chance))
    return RankingTest(caught / leavers, leavers, lead > _CLEAR_LEAD)
