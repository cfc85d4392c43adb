"""People by when they started."""

from dataclasses import replace

import numpy as np

from kmcore import DataError, Estimate
from kmcore.compare import enough_at_risk
from kmcore.estimate import UNKNOWN
from kmcore.grouping import Split, natural_split
from kmcore.labels import MISSING
from kmcore.lifetimes import Lifetimes
from kmdash.results.groups import Group, Groups, is_chronological
from kmdash.results.study import Study


def has_cohorts(study: Study) -> bool:
    return study.as_read.cohort_column is not None


def has_trend(study: Study) -> bool:
    """Whether the data tells who started earlier and who later, and leaving is bad news."""
    return are_in_order(study) and not study.as_read.ends_in_return


def are_in_order(study: Study) -> bool:
    name = study.as_read.cohort_column
    return name is not None and is_chronological(study.as_read.columns[name])


def cohort_split(study: Study) -> Split:
    """Start dates are cut as the user asks or groups them, or else as suits their span."""
    name = study.as_read.cohort_column
    if name is None:
        raise DataError("This needs cohorts or start dates, and the data has neither.")
    if study.as_read.from_dates and (period := study.view.cohorts.period):
        return Split(name, period=period)
    chosen = [split for split in study.splits if split.column == name]
    return chosen[0] if chosen else study.shared(_usual_split, study.as_read, name)


def cohort_groups(study: Study) -> Groups:
    splits = (cohort_split(study),)
    if study.splits == splits:
        return study.groups
    return study.memo(Groups, study.lifetimes, splits, study.view.filters, slot="cohorts")


def start_cohorts(study: Study) -> list[Group]:
    """From old to new."""
    return [group for group in cohort_groups(study) if group.label != MISSING and not group.problem]


def milestone_shares(study: Study) -> dict[float, list[Estimate]]:
    """At each milestone, every start cohort's retention; unknown where too few are at risk."""
    cohorts, level = start_cohorts(study), study.words.level
    if not cohorts:
        raise DataError("No cohort has a curve of its own.")
    horizon = cohorts[len(cohorts) // 2].counts.last_time or study.usual_horizon
    return {
        time: [
            group.curve(level).at(time) if enough_at_risk(group.counts, time) else UNKNOWN
            for group in cohorts
        ]
        for time in sorted(study.display.milestones) or study.round_milestones(horizon)
    }


def _usual_split(lifetimes: Lifetimes, name: str) -> Split:
    """A triangle has room for more cohorts than a chart of curves."""
    split, dates = natural_split(lifetimes, name), lifetimes.columns[name].dates
    if split.period in ("quarter", "year") and dates is not None:
        years = np.ptp(dates[~np.isnat(dates)].astype("M8[D]").astype(int)) / 365
        return replace(
            split, period="month" if years <= 3.1 else "quarter" if years <= 7 else "year"
        )
    return split
