"""People by when they started: cohort by cohort, and before against after a turning point."""

from dataclasses import replace

import numpy as np

from kmcore import DataError, Estimate, pool
from kmcore.compare import default_horizon, enough_at_risk
from kmcore.estimate import UNKNOWN
from kmcore.grouping import Split, natural_split, passing
from kmcore.labels import MISSING
from kmcore.lifetimes import Lifetimes
from kmdash.palette import GROUP_COLOURS
from kmdash.results.comparison import Comparison, Contrast
from kmdash.results.groups import Group, Groups, is_chronological
from kmdash.results.study import ShownGroup, Study


def start_cohorts(study: Study) -> list[Group]:
    """From old to new. Start dates are cut as the user groups them, or else as suits their span."""
    name = study.lifetimes.cohort_column
    if name is None:
        raise DataError("This needs cohorts or start dates, and the data has neither.")
    chosen = [split for split in study.splits if split.column == name]
    split = chosen[0] if chosen else study.shared(_cohort_split, study.as_read, name)
    groups = study.groups if study.splits == (split,) else _regrouped(study, split, "cohorts")
    return [group for group in groups if group.label != MISSING and not group.problem]


def has_trend(study: Study) -> bool:
    """Whether the data tells who started earlier and who later."""
    name = study.lifetimes.cohort_column
    return name is not None and is_chronological(study.lifetimes.columns[name])


def has_start_dates(study: Study) -> bool:
    """Dates of people's own, rather than the labels of a cohort table."""
    return study.lifetimes.from_dates


def turning_point(study: Study) -> str:
    """The first date or cohort that counts as "after": the user's, or the middle one."""
    if not has_trend(study):
        raise DataError("This needs start dates, or cohorts named by when they started.")
    chosen = study.view.comparing.turning_point
    if has_start_dates(study):
        return chosen if chosen and _is_day(chosen) else study.memo(_middle_start, study.groups)
    labels = [group.label for group in start_cohorts(study)]
    if len(labels) < 2:
        raise DataError("There is only one cohort, so there is no earlier one to compare it with.")
    return chosen if chosen in labels[1:] else labels[len(labels) // 2]


def before_and_after(study: Study) -> Comparison:
    point = turning_point(study)
    if has_start_dates(study):
        edge = float(np.datetime64(point, "D").astype(int))
        split = Split(study.lifetimes.cohort_column or "", edges=(edge,))
        halves = [g for g in _regrouped(study, split, "halves") if g.label != MISSING]
    else:
        halves = study.memo(_pooled_halves, start_cohorts(study), point)
    if len(halves) < 2:
        raise DataError(f"Everyone started on one side of {point}. Choose another date.")
    if problem := halves[0].problem or halves[1].problem:
        raise DataError(problem)
    names = (f"before {point}", f"from {point} on")
    before, after = (
        ShownGroup(group, name, colour, study.words.level)
        for group, name, colour in zip(halves, names, GROUP_COLOURS, strict=False)
    )
    # The newer half sets the horizon, since it is what the question is about.
    horizon = min(default_horizon({0: line.counts}, study.words.unit) for line in (before, after))
    return Comparison(before, horizon, [Contrast(after, before, horizon)])


def milestone_shares(study: Study, horizon: float) -> dict[float, list[Estimate]]:
    """At each milestone, every start cohort's retention; unknown where too few are at risk."""
    milestones = sorted(study.display.milestones) or study.round_milestones(horizon)
    cohorts, level = start_cohorts(study), study.words.level
    return {
        time: [
            group.curve(level).at(time) if enough_at_risk(group.counts, time) else UNKNOWN
            for group in cohorts
        ]
        for time in milestones
    }


def _cohort_split(lifetimes: Lifetimes, name: str) -> Split:
    """A trend wants more cohorts than a chart of curves has room for."""
    split, dates = natural_split(lifetimes, name), lifetimes.columns[name].dates
    if split.period in ("quarter", "year") and dates is not None:
        years = np.ptp(dates[~np.isnat(dates)].astype("M8[D]").astype(int)) / 365
        return replace(split, period="month" if years <= 2 else "quarter" if years <= 7 else "year")
    return split


def _regrouped(study: Study, split: Split, slot: str) -> Groups:
    return study.memo(Groups, study.lifetimes, (split,), study.view.filters, slot=slot)


def _middle_start(groups: Groups) -> str:
    """The median start date; the first of its month, if people started on both sides of that."""
    lifetimes = groups.lifetimes
    column = lifetimes.columns[lifetimes.cohort_column or ""]
    assert column.dates is not None
    days = column.dates[column.codes[passing(lifetimes, groups.filters)]].astype("M8[D]")
    days = np.sort(days[~np.isnat(days)])
    if not len(days) or days[0] == days[-1]:
        raise DataError(
            "Everyone started on the same day, so there is nobody earlier to compare with."
        )
    middle = max(days[len(days) // 2], days[np.searchsorted(days, days[0], side="right")])
    first = middle.astype("M8[M]").astype("M8[D]")
    return str(first if first > days[len(days) // 4] else middle)


def _pooled_halves(cohorts: list[Group], point: str) -> list[Group]:
    place = [group.label for group in cohorts].index(point)
    return [
        Group("", pool(group.counts for group in half))
        for half in (cohorts[:place], cohorts[place:])
    ]


def _is_day(text: str) -> bool:
    try:
        return str(np.datetime64(text, "D")) == text != "NaT"
    except ValueError:
        return False
