"""Whether people leave faster in some periods than in the others, by more than chance."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.compare.rates import ChurnRates
from kmcore.counts import TIE_TOLERANCE, Counts


class Peak(NamedTuple):
    first: int
    last: int
    """The places of the periods in which it starts and ends."""
    rate: float
    other_rate: float
    """The average share who left per period: within the peak, and outside it."""


def average_rate(counts: Counts, rates: ChurnRates) -> float:
    left, exposed = _left_and_exposed(counts, rates)
    return float(left.sum() / exposed.sum())


def find_peak(counts: Counts, rates: ChurnRates, level: float) -> Peak | None:
    """Of the runs of periods that are clearly above the rest, that whose rate is surely highest.

    Half of the allowance for chance goes to the single periods, and half to the longer runs.
    """
    left, exposed = _left_and_exposed(counts, rates)
    known = np.flatnonzero(exposed > 0)
    if len(known) < 2:
        return None
    first, last = (known[ends] for ends in np.triu_indices(len(known)))

    def within(values: Floats) -> Floats:
        running = np.append(0, np.cumsum(values))
        return np.asarray(running[last + 1] - running[first])

    chances = exposed.copy()
    if counts.has_whole_times and counts.time[0] == 0 and counts.events[0]:
        # The first period holds one more whole time than the others do: 0 as well as 1 to its end.
        step = counts.period_length
        chances[0] *= 1 + step / (rates.end[0] - rates.start[0])
    own, own_chances = within(left), within(chances)
    rest, rest_chances = left.sum() - own, chances.sum() - own_chances
    deviance = 2 * (
        _log_likelihood(own, own_chances)
        + _log_likelihood(rest, rest_chances)
        - _log_likelihood(own + rest, own_chances + rest_chances)
    )
    singles, runs = len(known), len(first) - len(known)
    needed = [NormalDist().inv_cdf((1 - level) / 2 / tries) ** 2 for tries in (singles, runs)]
    is_clear = (own * rest_chances > rest * own_chances) & (
        deviance > np.where(first == last, *needed)
    )
    if not is_clear.any():
        return None
    surely = (own - np.sqrt(needed[0] * own * (1 - own / own_chances).clip(0))) / own_chances
    best = int(np.where(is_clear, surely, -np.inf).argmax())
    start, end = int(first[best]), int(last[best])
    height, floor = own[best] / own_chances[best], rest[best] / rest_chances[best]

    def is_as_high(period: int) -> bool:
        """Not clearly below the peak, and nearer to it than to the rest."""
        if period not in known:
            return False
        rate = left[period] / chances[period]
        variance = height * (1 - height) * (1 / chances[period] + 1 / own_chances[best])
        return bool(rate > (height + floor) / 2 and height - rate < 3 * variance**0.5)

    while end - start + 2 < len(known) and (is_as_high(start - 1) or is_as_high(end + 1)):
        start, end = (start - 1, end) if is_as_high(start - 1) else (start, end + 1)
    gone, there = left[start : end + 1].sum(), exposed[start : end + 1].sum()
    return Peak(
        start, end, float(gone / there), float((left.sum() - gone) / (exposed.sum() - there))
    )


def _left_and_exposed(counts: Counts, rates: ChurnRates) -> tuple[Floats, Floats]:
    """Each period's leavers, and how many people followed throughout would give its rate."""
    running = np.append(0, np.cumsum(counts.events))
    steps = np.searchsorted(counts.time, rates.end * (1 + TIE_TOLERANCE), side="right")
    left = np.where(np.isnan(rates.rate), 0, np.diff(running[steps], prepend=0))
    idle = np.where(np.isnan(rates.rate), 0, counts.at_risk_at(rates.end))
    return left, np.divide(left, rates.rate, out=idle, where=left > 0)


def _log_likelihood(left: Floats, chances: Floats) -> Floats:
    """Of a binomial at its own rate."""
    parts = np.array([left, chances - left]).clip(1e-300)
    return np.asarray((parts * np.log(parts / parts.sum(axis=0))).sum(axis=0))
