"""The cohort triangle, and the rows that sum it up."""

import numpy as np

from kmcore import DataError
from kmcore.arrays import Floats
from kmcore.cohorts.triangle import Triangle, WrittenTable, triangle_of
from kmcore.compare import rate_edges
from kmcore.counts import Counts
from kmcore.lifetimes import Lifetimes
from kmdash.results.cohorts import are_in_order, start_cohorts
from kmdash.results.study import Study

_MOST_PERIODS = 60


def triangle(study: Study) -> Triangle:
    """A table whose rows rise is given as it is written, not as it was capped."""
    if written := written_table(study):
        return written.triangle
    cohorts = start_cohorts(study)
    if not cohorts:
        raise DataError("No cohort has a curve of its own.")
    reached = np.array([_reached(group.counts, study) for group in cohorts])
    if are_in_order(study):  # A cohort that has all left has still reached what younger ones have.
        reached = np.maximum.accumulate(reached[::-1])[::-1]
    names, curves = [group.label for group in cohorts], [group.curve() for group in cohorts]
    return triangle_of(names, curves, _times(study, float(reached.max())), reached)


def written_table(study: Study) -> WrittenTable | None:
    """With the cohorts that pass the filters, and in the unit in view."""
    written = study.reading.written
    if written is None or study.reading.lifetimes is None:
        return written
    kept = np.zeros(len(written.triangle.cohorts), bool)
    kept[written.cohort_of_row[study.groups.grouping.codes >= 0]] = True
    return written.part(kept, study.lifetimes.period_length, study.words.unit)


def overall_row(study: Study, times: Floats) -> Floats:
    """The Kaplan-Meier curve of all the cohorts together."""
    return study.everyone.group.curve().points(times).survival


def has_counts(study: Study) -> bool:
    """With late entry, a share times a size is nobody's head count."""
    if written := study.table_without_curve:
        return written.triangle.has_sizes
    return study.words.has_intervals and study.as_read.rows.entry is None


def shows_counts(study: Study) -> bool:
    return study.view.cohorts.counts and has_counts(study)


def _reached(counts: Counts, study: Study) -> float:
    """How far the whole cohort has come, so that a cell is a plain share of it."""
    censored = counts.time[counts.censored > 0]
    is_followed_to_one_day = study.as_read.from_dates and study.shared(_end_together, study.as_read)
    return float(censored[0]) if is_followed_to_one_day and len(censored) else counts.last_time


def _end_together(lifetimes: Lifetimes) -> bool:
    ends = (lifetimes.rows.duration + np.asarray(lifetimes.started))[~lifetimes.rows.event]
    return not len(ends) or bool(ends.min() == ends.max())


def _times(study: Study, last: float) -> Floats:
    counts = study.everyone.counts
    if study.as_read.whole_periods and len(counts.time) <= _MOST_PERIODS + 1:
        periods = round(last / counts.period_length)
        each = np.arange(periods + 1 if periods <= _MOST_PERIODS else 1) * counts.period_length
        return np.unique(np.append(each, counts.time[counts.time <= last]).round(12))
    if study.as_read.from_dates and 3 <= last <= _MOST_PERIODS:
        return np.arange(int(last) + 1, dtype=float)
    times = np.array(rate_edges(last, counts.has_whole_times or last > 2, study.words.unit))
    return times[times <= last]
