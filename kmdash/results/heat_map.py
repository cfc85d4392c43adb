"""What the cohort heat map shows: each cohort's own retention, period by period."""

import math
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.compare import rate_edges
from kmcore.counts import TIE_TOLERANCE
from kmcore.display import number
from kmdash.results.cohorts import has_trend, start_cohorts
from kmdash.results.study import Study

MOST_COHORTS = 60
_MOST_PERIODS = 60


class HeatMap(NamedTuple):
    cohorts: list[str]
    times: Floats
    shares: Floats
    """A row for each cohort. NaN where it has not reached that time."""
    cohorts_in_all: int


def heat_map(study: Study) -> HeatMap:
    every = start_cohorts(study)
    cohorts = every[-MOST_COHORTS:]
    reached = np.array([group.counts.last_time for group in cohorts])
    if has_trend(study):  # A cohort that has all left has still reached what younger ones have.
        reached = np.maximum.accumulate(reached[::-1])[::-1]
    times = _times(study, float(reached.max(initial=0)))
    shares = np.array([group.curve().points(times).survival for group in cohorts]).reshape(
        -1, len(times)
    )
    shares[times * (1 - TIE_TOLERANCE) > reached[:, None]] = np.nan
    names = [
        group.label if math.isnan(group.people) else f"{group.label} ({number(group.people)})"
        for group in cohorts
    ]
    return HeatMap(names, times, shares, len(every))


def _times(study: Study, last: float) -> Floats:
    counts = study.everyone.counts
    if study.as_read.whole_periods and len(counts.time) <= _MOST_PERIODS:
        periods = round(last / counts.period_length)
        each = np.arange(periods + 1 if periods <= _MOST_PERIODS else 1) * counts.period_length
        return np.unique(np.append(each, counts.time[counts.time <= last]).round(12))
    times = np.array(rate_edges(last, counts.has_whole_times or last > 2, study.words.unit))
    return times[times <= last]
