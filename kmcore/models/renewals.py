"""Dated stays that end only on a renewal are whole periods, as in a cohort table."""

from dataclasses import replace

import numpy as np

from kmcore.counts import Counts, sum_by

_PLACES = 9


def ends_on_renewals(counts: Counts, length: float) -> bool:
    """Whether everyone who left did so after a whole number of periods of this length."""
    periods = np.round(counts.time[counts.events > 0] / length, _PLACES)
    return bool(periods.any() and not (periods % 1).any())


def by_renewal(counts: Counts, length: float) -> Counts:
    """The same curve, with each person counted up to their last renewal.

    Nobody can leave between two renewals, so the time since the last is no evidence of staying.
    """
    periods, step = np.unique(
        np.floor(np.round(counts.time / length, _PLACES)), return_inverse=True
    )
    columns = (counts.entered, counts.events, counts.censored)
    sums = (sum_by(step, np.array(column), len(periods)) for column in columns)
    whole = counts.with_steps(periods * length, *sums)
    return replace(whole, whole_periods=True, period_length=length)
