"""The share active in each period, and what other lengths of silence would give."""

from dataclasses import replace

import pandas as pd

from kmcore import DataError, kaplan_meier
from kmcore.cohorts.activity import Visits
from kmcore.cohorts.triangle import Triangle
from kmcore.compare import enough_at_risk
from kmcore.grouping import Filter, passing
from kmcore.inputs import Choices, Table, read
from kmcore.lifetimes import Lifetimes
from kmdash.results.cohorts import cohort_split
from kmdash.results.study import Study
from kmdash.results.triangle import written_table

_SILENCES = (7, 14, 30, 60, 90, 180, 365)
_MOST_PERIODS = 25


def activity_table(study: Study) -> pd.DataFrame:
    """The share active in each period, beside the curve at that period's start."""
    if written := written_table(study):
        table = written.triangle.pooled_frame()
        if study.table_without_curve:
            return table
    else:
        table = study.memo(Visits.share_active, _visits(study), log_unit(study))
    if table.empty:
        raise DataError(
            f"Nobody has been there for a whole {log_unit(study)}. Choose a shorter unit."
        )
    return table.assign(kaplan_meier=study.everyone.curve.points(table["period"]).survival)


def activity_triangle(study: Study) -> Triangle:
    period = cohort_split(study).period or "month"
    return study.memo(Visits.triangle, _visits(study), log_unit(study), period, _MOST_PERIODS)


def silences_table(study: Study) -> pd.DataFrame:
    """For round lengths of silence and the chosen one: who would have left, and who came back."""
    chosen = study.reading.choices.inactive_after or 30
    return study.memo(_silences, _visits(study), chosen, log_unit(study), study.headline_time)


def _silences(visits: Visits, chosen: int, unit: str, time: float) -> pd.DataFrame:
    records, span = [], visits.as_of - int(visits.start.min())
    for days in sorted({chosen, *(days for days in _SILENCES if days <= span / 2)}):
        judged, rows, came_back = visits.until_silent(days)
        if not judged.any():
            continue
        counts = Lifetimes(rows, unit="day", started=visits.start[judged]).in_unit(unit).counts()
        curve = kaplan_meier(counts)
        records.append(
            {
                "days_of_silence": days,
                "people": int(counts.people),
                "left": int(counts.left),
                "came_back": came_back,
                "median": curve.quantile(0.5).value,
                "time": time,
                "share": curve.at(time).value if enough_at_risk(counts, time) else float("nan"),
            }
        )
    return pd.DataFrame(records)


def log_unit(study: Study) -> str:
    """A log is read by the day, so no period is shorter."""
    if study.words.unit == "hour":
        raise DataError("A log is read by the day. Choose days or a longer unit.")
    return study.words.unit or "day"


def whole_log(study: Study) -> Lifetimes:
    """Everyone in a log, also those who are too new to tell whether they have gone silent."""
    visits = study.as_read.visits
    if visits is None or visits.counted is None or visits.counted.all():
        return study.as_read
    return study.shared(_read_everyone, study.table, study.reading.choices)


def _read_everyone(table: Table, choices: Choices) -> Lifetimes:
    """Nobody is too new to be followed until they return."""
    reading = read(table, replace(choices, log_event="return"))
    if reading.lifetimes is None:
        raise DataError(reading.problem)
    return reading.lifetimes


def _visits(study: Study) -> Visits:
    filters = study.view.filters
    return study.memo(_visits_passing, whole_log(study) if filters else study.as_read, filters)


def _visits_passing(lifetimes: Lifetimes, filters: tuple[Filter, ...]) -> Visits:
    if lifetimes.visits is None:
        raise DataError("This needs an activity log.")
    if not (rows := passing(lifetimes, filters)).any():
        raise DataError("Nobody passes the filters. Remove one, or widen it.")
    return lifetimes.visits.of(rows) if filters else lifetimes.visits
