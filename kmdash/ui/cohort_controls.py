"""The controls of the Cohorts page."""

from collections.abc import Callable
from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from kmcore.inputs.choices import SPECS
from kmdash.results.calendar import calendar_period, has_calendar, marked_day, offered_periods
from kmdash.results.cohorts import cohort_split, start_cohorts
from kmdash.results.study import Study
from kmdash.results.triangle import has_counts
from kmdash.ui import fields, state

_MARK = "comparing.turning_point"
_WIDTH = 170


def _triangle_controls(study: Study) -> None:
    period = None if study.table_without_curve else cohort_split(study).period
    with st.container(horizontal=True, vertical_alignment="center"):
        if period and study.as_read.from_dates:
            _period_select(study, period)
        if has_counts(study):
            label = "Amounts" if study.measured.words.amount else "Counts"
            st.toggle(label, **state.bind("cohorts.counts"))
        if study.table_without_curve:  # It has no Curves page to set them on.
            with st.container(width=_WIDTH):
                change = partial(fields.change_time, "display.milestones")
                fields.numbers("Milestones", "milestones", study.view.display.milestones, change, 0)


def _calendar_controls(study: Study) -> None:
    with st.container(horizontal=True):
        _period_select(study, calendar_period(study))
        if len(study.lines) > 1:
            names = {line.label: line.name for line in study.lines}
            fields.choice(
                "Group",
                "cohorts.group",
                names,
                placeholder="Everyone",
                label_visibility="collapsed",
                width=220,
            )
        _mark_control(study)


def _trend_controls(study: Study) -> None:
    with st.container(horizontal=True):
        if has_calendar(study):
            _period_select(study, calendar_period(study))
        _mark_control(study)


def _activity_controls(study: Study) -> None:
    if study.table_without_curve or study.as_read.visits is None:
        return
    chosen, spec = study.reading.choices, SPECS["log_event"]
    with st.container(horizontal=True):
        events = {value: label for label, value in spec.values}
        fields.choice(spec.label, "choices.log_event", events, chosen.log_event, width=260)
        if not study.as_read.ends_in_return:
            bound = state.bind("choices.inactive_after", chosen.inactive_after)
            st.number_input("Days of silence", 1, 36_500, width=_WIDTH, **bound)


def _period_select(study: Study, current: str) -> None:
    names = {period: f"By {period}" for period in offered_periods(study)}
    fields.choice(
        "Period", "cohorts.period", names, current, label_visibility="collapsed", width=_WIDTH
    )


def _mark_control(study: Study) -> None:
    with st.popover("Mark a date", icon=":material/flag:", key="mark", on_change="rerun") as box:
        if not box.open:
            return
        if has_calendar(study):
            day = marked_day(study)
            shown = None if day is None else date.fromisoformat(str(np.datetime64(day, "D")))
            fields.day("Date", **state.control("marked day", shown, _set_marked_day))
        else:
            labels = [group.label for group in start_cohorts(study)[1:]]
            fields.choice("First cohort after it", _MARK, labels, placeholder="None")
        st.text_input("What happened", max_chars=60, **state.bind("cohorts.marked_as"))


def _set_marked_day(day: date | None) -> None:
    state.change(_MARK, day and day.isoformat())


CONTROLS: dict[str, Callable[[Study], None]] = {
    "triangle": _triangle_controls,
    "calendar": _calendar_controls,
    "trend": _trend_controls,
    "activity": _activity_controls,
}
