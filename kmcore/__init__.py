"""Kaplan-Meier curves, comparisons and parametric fits, all computed from counts."""

from kmcore.cohorts.calendar import by_calendar
from kmcore.compare import hazard_ratios, log_rank
from kmcore.construct import by_group, from_cohorts, from_durations
from kmcore.counts import Counts, pool
from kmcore.curve import Curve, kaplan_meier
from kmcore.errors import DataError
from kmcore.estimate import Estimate
from kmcore.models import fit
from kmcore.reasons import cumulative_incidence
from kmcore.regression import cox

__all__ = [
    "Counts",
    "Curve",
    "DataError",
    "Estimate",
    "by_calendar",
    "by_group",
    "cox",
    "cumulative_incidence",
    "fit",
    "from_cohorts",
    "from_durations",
    "hazard_ratios",
    "kaplan_meier",
    "log_rank",
    "pool",
]
