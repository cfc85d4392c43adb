"""The forecast: the curve as far as it goes, and then the mean of three ways to carry it on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, overload

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats, Ints
from kmcore.counts import TIE_TOLERANCE
from kmcore.curve import Curve
from kmcore.estimate import Band, z_score
from kmcore.immutable import Immutable
from kmcore.models.continuation import is_after
from kmcore.models.fitting import Fit, halfway_time
from kmcore.models.recent_churn import Trend, Window, last_part, sloping, steady

COMBINED = "combined"
_DRIFT = 0.3
"""The standard deviation of the log of churn, one length of the follow-up ahead. It was tuned."""

_RECENT, _TRENDING = 0.25, 0.5
_DISTANCES = np.append(0, np.geomspace(1e-4, 1e4, 200))


@dataclass(frozen=True, eq=False)
class Combined(Immutable):
    """It stands wherever a single model's `Fit` can."""

    name: ClassVar[str] = COMBINED
    title: ClassVar[str] = "Combined forecast"
    meaning: ClassVar[str] = "the mean of the fitted shapes, the recent churn rate and its trend"

    curve: Curve
    until: float
    """Where the forecast takes over from the curve."""
    shapes: list[Fit]
    recent: Trend
    trend: Trend
    calm: Trend
    """The recent rate or, if that is less, the rate just before it."""
    recent_leavers: float
    recent_exposure: float

    @property
    def follow_up(self) -> float:
        return self.until or self.curve.counts.last_time

    @property
    def parameters(self) -> dict[str, float]:
        length = self.follow_up
        return {"recent_rate": self.recent.rate / length, "trend": self.trend.slope / length}

    @overload
    def survival(self, times: float) -> float: ...
    @overload
    def survival(self, times: ArrayLike) -> Floats: ...
    def survival(self, times: ArrayLike) -> Floats | float:
        """The share still there just after each time."""
        time = np.asarray(times, float)
        share = self._observed(time) * np.exp(-self.hazard_beyond(time))
        return share if time.ndim else float(share)

    def band(self, times: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
        """The low and the high end of the range at each time."""
        _, low, high = self.projected(times, level)
        return low.reshape(np.shape(times)), high.reshape(np.shape(times))

    def median(self) -> float:
        """When the forecast gets down to a half, or NaN if it never does."""
        return halfway_time(self.survival)

    def log_staying(self, times: ArrayLike) -> Floats:
        time = np.asarray(times, float)
        return np.asarray(-self.hazard_within(time) - self.hazard_beyond(time))

    def projected(self, times: ArrayLike, level: float) -> Band:
        """The share still there, and its range. Within the data that is the curve's interval."""
        time = np.array(times, float, ndmin=1)
        seen = replace(self.curve, level=level).points(np.minimum(time, self.until))
        share = seen.survival
        staying, most, least = np.exp(-np.array(self.range_beyond(time, level)))
        # Shares of unknown size have no interval, but the doubt about the shape remains.
        down, up = np.nan_to_num([share - seen.lower, seen.upper - share])
        low = share * staying - np.hypot(down * staying, share * (staying - least))
        # The two doubts can also be added as a product, which keeps the low end from passing 0.
        low = np.maximum(low, (share - down) * least)
        high = share * staying + np.hypot(up * staying, share * (most - staying))
        return Band(share * staying, low, np.minimum(high, share + up))

    def hazard_within(self, time: Floats) -> Floats:
        """The churn that adds up to each time, as far as the curve shows it."""
        return np.asarray(-np.log(np.maximum(self._observed(time), 1e-300)))

    def variance_within(self, time: Floats) -> Floats:
        step = self._step(time)
        return np.where(step < 0, 0.0, np.nan_to_num(self.curve.greenwood[step], posinf=0))

    def hazard_beyond(self, time: Floats) -> Floats:
        """The churn that adds up from the curve's end to each time."""
        hazard, later = np.zeros(time.shape), is_after(time, self.until)
        hazard[later] = _mean_hazard(self._ways(self._distance(time[later])))
        return hazard

    def range_beyond(self, time: Floats, level: float) -> Band:
        """`hazard_beyond`, with the least and the most that the range allows."""
        lines, later = np.zeros((3, *time.shape)), is_after(time, self.until)
        distance = self._distance(time[later])
        value, _, most = self._range(distance, level)
        # The doubt can grow faster than churn adds up, but nobody comes back.
        floor = np.maximum.accumulate(self._range(_DISTANCES, level).lower)
        least = np.minimum(np.interp(distance, _DISTANCES, floor), value)
        lines[:, later] = value, least, most
        return Band(*lines)

    def _range(self, distance: Floats, level: float) -> Band:
        ways = self._ways(distance)
        value = _mean_hazard(ways)
        sampling = (self.recent_leavers + 1) ** -0.5 if self.curve.counts.sizes_known else 0.0
        factor = doubt(sampling, _DRIFT, distance, level)
        # A wave of renewals at the curve's end lifts the recent rate, but not the shapes or
        # the rate before it.
        least = np.minimum(value, ways[0]) / factor
        least = np.min([least, self.calm.hazard(distance), *ways], axis=0)
        half_a_leaver = 0.5 / self.recent_exposure * distance  # For when nobody has left lately.
        most = np.maximum(value, half_a_leaver) * factor
        return Band(value, least, np.max([most, self.trend.steepest_hazard(distance), *ways], 0))

    def _ways(self, distance: Floats) -> list[Floats]:
        time = self.until + distance * self.follow_up
        shapes = [fit.log_staying(self.until) - fit.log_staying(time) for fit in self.shapes]
        return [_mean_hazard(shapes), self.recent.hazard(distance), self.trend.hazard(distance)]

    def _distance(self, time: Floats) -> Floats:
        return np.minimum((time - self.until) / self.follow_up, 1e50)

    def _step(self, time: Floats) -> Ints:
        seen = np.minimum(time, self.until) * (1 + TIE_TOLERANCE)
        return np.searchsorted(self.curve.time, seen, side="right") - 1

    def _observed(self, time: Floats) -> Floats:
        step = self._step(time)
        return np.where(step < 0, 1.0, self.curve.survival[step])


def combine(curve: Curve, until: float, shapes: list[Fit]) -> Combined:
    counts = curve.counts
    end = until or counts.last_time
    recent, later = last_part(counts, end, _RECENT), last_part(counts, end, _TRENDING)
    return Combined(
        curve,
        until,
        shapes,
        steady(recent),
        sloping(later),
        _calm(recent, later),
        float(recent.leavers.sum()),
        float(recent.exposure.sum()),
    )


def doubt(sampling: float, drift: float, distance: Floats, level: float) -> Floats:
    """The factor by which churn may be off, so many lengths of the follow-up ahead."""
    spread = np.sqrt(sampling**2 + drift**2 * distance)
    return np.asarray(np.exp(np.minimum(z_score(level) * spread, 200)))


def _calm(recent: Window, later: Window) -> Trend:
    leavers = later.leavers.sum() - recent.leavers.sum() + 1  # One more, so that 0 is not trusted.
    exposure = later.exposure.sum() - recent.exposure.sum()
    return Trend(min(steady(recent).rate, float(leavers / max(exposure, 1e-12))))


def _mean_hazard(hazards: Sequence[Floats]) -> Floats:
    """Of the mean of the shares who stay, so that one wild member moves it by its share at most."""
    mean = math.log(len(hazards)) - np.logaddexp.reduce(-np.array(hazards), axis=0)
    return np.asarray(np.maximum(mean, 0))
