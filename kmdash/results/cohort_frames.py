"""The Cohorts page's results as tables of unrounded numbers, for downloads."""

import numpy as np
import pandas as pd

from kmcore.cohorts.triangle import Triangle
from kmdash.results.activity import activity_table, activity_triangle, silences_table
from kmdash.results.calendar import calendar_table, trend_of
from kmdash.results.cohorts import milestone_shares, start_cohorts
from kmdash.results.revenue import revenue_table, revenue_triangle
from kmdash.results.study import Study
from kmdash.results.triangle import overall_row, shows_counts, triangle


def triangle_frame(study: Study) -> pd.DataFrame:
    found = triangle(study)
    if shows_counts(study):
        return _measured(found.to_frame(counts=True).round(6), study)
    if study.reading.written:
        return pooled_frame(found)
    rows = {"Kaplan-Meier": overall_row(study, found.times), "Average of cohorts": found.average}
    return _measured(found.with_rows(rows).to_frame(), study)


def pooled_frame(found: Triangle) -> pd.DataFrame:
    return found.with_rows({"All cohorts": found.pooled}).to_frame()


def calendar_frame(study: Study) -> pd.DataFrame:
    """Everyone's periods, and then each drawn group's."""
    tables = {study.everyone.name: calendar_table(study)}
    if len(study.groups) > 1:
        tables |= {line.name: calendar_table(study, line.label) for line in study.drawn}
    frame = pd.concat(tables, names=["group"]).reset_index(0).reset_index(drop=True)
    return _measured(frame, study)


def trend_frame(study: Study) -> pd.DataFrame:
    frame = trend_of(study).to_frame(study.words.level)
    return frame if study.words.has_intervals else frame[["cohort", "ratio"]]


def milestones_frame(study: Study) -> pd.DataFrame:
    frame = pd.DataFrame({"cohort": [group.label for group in start_cohorts(study)]})
    for time, estimates in milestone_shares(study).items():
        name = f"retention_at_{time:g}"
        frame[[name, f"{name}_lower", f"{name}_upper"]] = np.array(estimates)
    return frame


def revenue_frame(study: Study) -> pd.DataFrame:
    written = study.table_without_curve
    return written.triangle.pooled_frame() if written else revenue_table(study)


def revenue_triangle_frame(study: Study) -> pd.DataFrame:
    return pooled_frame(revenue_triangle(study))


def activity_frame(study: Study) -> pd.DataFrame:
    return activity_table(study)


def activity_triangle_frame(study: Study) -> pd.DataFrame:
    return pooled_frame(activity_triangle(study))


def silences_frame(study: Study) -> pd.DataFrame:
    return silences_table(study)


def _measured(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A table in money says so, wherever it ends up."""
    return frame.assign(measured_in=study.words.amount) if study.amount else frame
