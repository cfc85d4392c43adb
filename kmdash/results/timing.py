"""How the file's times become the times on screen: their unit, and whether they are periods."""

from dataclasses import dataclass, replace

import numpy as np

from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN
from kmdash.analysis.settings import Data

MOST_COARSE_STEPS = 120
"""Whole-number times that go no further than this are too coarse to pass for exact ones."""
_LONGEST_STAY_IN = {"day": 120, "month": 8 * 365}


@dataclass(frozen=True)
class Timing:
    file_unit: str | None
    unit: str | None
    converts: bool
    """Choosing another unit converts the times. Otherwise it only says what they count."""
    whole_periods: bool | None


def timing_of(data: Data, lifetimes: Lifetimes) -> Timing:
    chosen = data.naming.unit
    if lifetimes.from_dates:
        usual = _unit_that_suits(lifetimes) if data.unit_suits_dates else "day"
        return Timing("day", chosen if chosen in DAYS_IN else usual, True, data.whole_periods)
    told = lifetimes.unit and (data.file_unit or lifetimes.unit)
    if told in DAYS_IN:
        return Timing(told, chosen if chosen in DAYS_IN else told, True, data.whole_periods)
    return Timing(chosen or told, chosen or told, False, data.whole_periods)


def timed(lifetimes: Lifetimes, timing: Timing) -> Lifetimes:
    lifetimes, whole = replace(lifetimes, unit=timing.file_unit), timing.whole_periods
    if whole is None and lifetimes.from_dates:
        whole = timing.unit == "year" and _has_only_years(lifetimes)
    if lifetimes.from_dates and timing.unit:
        lifetimes = lifetimes.in_unit(timing.unit)
    if whole is None:
        whole = _is_coarse(lifetimes)
    if whole and lifetimes.has_whole_times:
        lifetimes = replace(lifetimes, whole_periods=True)
    return lifetimes.in_unit(timing.unit) if timing.unit else lifetimes


def _is_coarse(lifetimes: Lifetimes) -> bool:
    has_long_unit = DAYS_IN.get(lifetimes.unit or "", 0) > 1
    return has_long_unit or bool(lifetimes.rows.duration.max() <= MOST_COARSE_STEPS)


def _unit_that_suits(lifetimes: Lifetimes) -> str:
    """By the longest stays, short of the very longest few."""
    if _has_only_years(lifetimes):
        return "year"
    days = lifetimes.rows.duration
    long_stay = np.quantile(days[:: max(1, len(days) // 2000)], 0.98, method="higher")
    return next((unit for unit, most in _LONGEST_STAY_IN.items() if long_stay <= most), "year")


def _has_only_years(lifetimes: Lifetimes) -> bool:
    """Whether people start in several years, and every start and end is a first of January."""
    if lifetimes.started is None:
        return False
    step = max(1, len(lifetimes.started) // 2000)
    starts = lifetimes.started[::step]
    days = np.append(starts, starts + lifetimes.rows.duration[::step].astype(int)).astype("M8[D]")
    return bool(np.ptp(starts) > 0 and (days == days.astype("M8[Y]")).all())
