"""The controls of the Compare page."""

from datetime import date

import streamlit as st

from kmdash.results.cohorts import has_start_dates, start_cohorts, turning_point
from kmdash.results.comparison import compare
from kmdash.results.significance import adjustable_columns
from kmdash.results.study import Study
from kmdash.ui import fields, state


def comparison_controls(study: Study) -> None:
    comparison, words = compare(study), study.words
    with st.container(horizontal=True):
        names = {line.label: line.name for line in study.drawn}
        fields.choice(
            "Compare against", "comparing.reference", names, comparison.reference.label, width=240
        )
        fields.time(
            f"Horizon, in {words.units}", "comparing.horizon", f"{study.usual_horizon:g}", width=180
        )
        if columns := adjustable_columns(study):
            fields.choice(
                "Adjust for",
                "comparing.adjust_for",
                columns,
                placeholder="Nothing",
                help="Compares only those who are alike in this column (a stratified test).",
                width=240,
            )


def turning_point_control(study: Study) -> None:
    path, point = "comparing.turning_point", turning_point(study)
    if has_start_dates(study):
        bound = state.control(
            "turning day",
            date.fromisoformat(point),
            lambda day: state.change(path, day and day.isoformat()),
        )
        fields.day("Split starters at", width=200, **bound)
    else:
        labels = {group.label: group.label for group in start_cohorts(study)[1:]}
        fields.choice("Split cohorts at", path, labels, point, width=280)
