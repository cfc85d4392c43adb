"""What the cohort heat map shows: each cohort's own retention, period by period."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.compare import rate_edges
from kmcore.display import number
from kmdash.results.cohorts import start_cohorts
from kmdash.results.study import Study
from kmdash.wording import Wording

MOST_COHORTS = 60


def heat_map_values(study: Study) -> tuple[list[str], Floats, Floats, Wording, int]:
    """The arguments of `heat_map_figure`."""
    words, every = study.words, start_cohorts(study)
    cohorts = every[-MOST_COHORTS:]
    last = max((group.counts.last_time for group in cohorts), default=0.0)
    if study.lifetimes.whole_periods and len(periods := study.everyone.counts.time) <= 60:
        times = np.union1d(np.arange(last + 1) if last <= 60 else [0], periods[periods <= last])
    else:
        times = np.array(rate_edges(last, study.clock.unit_length == 1 or last > 6, words.unit))
        times = times[times <= last]
    shares = np.array([group.curve().points(times).survival for group in cohorts])
    names = [
        f"{group.label} ({number(group.counts.people)})"
        if group.counts.sizes_known
        else group.label
        for group in cohorts
    ]
    return names, times, shares, words, len(every)
