"""The top of a results page."""

from functools import partial

import streamlit as st

from kmcore.units import DAYS_IN
from kmdash.findings import markup
from kmdash.findings.provenance import caveats, reading_line, source_text
from kmdash.findings.topics import Topic
from kmdash.paths import COHORTS_PAGE, DATA_PAGE
from kmdash.results.study import Study
from kmdash.ui import fields, question, reading, second_table, show, state
from kmdash.ui.money_switch import money_switch
from kmdash.ui.pins import pin_button
from kmdash.ui.presenting import present_button


class PageEnds(Exception):
    """Unlike st.stop(), this lets Streamlit finish the run and forget the widgets not shown."""


def ready_study(needs_curve: bool = True) -> Study:
    """The page ends here while the data needs an answer or a correction."""
    study = state.study()
    if study.reading.lifetimes is None and (needs_curve or not study.table_without_curve):
        show.heading(source_text(study), 1)
        if study.reading.written:
            st.page_link(
                COHORTS_PAGE,
                label="See this table as it is, on the Cohorts page",
                icon=":material/calendar_month:",
            )
        if study.reading.written and study.reading.written.is_money:
            show.text("This page counts people, and a table of revenue does not tell who stayed.")
        else:
            question.obstacle(study)
            second_table.offer(study)
        st.page_link(
            DATA_PAGE,
            label="See and edit the data, or change how it is read",
            icon=":material/table:",
        )
        st.dataframe(study.table.frame(0, 8), placeholder="")
        raise PageEnds
    return study


def open_page(title: str, topic: Topic | None = None) -> None:
    """The title, the reading and the caveats, and the buttons that pin and present `topic`."""
    study = state.study()
    heading = st.container(gap=None, key="heading")
    row = partial(heading.container, horizontal=True, vertical_alignment="center", gap="xsmall")
    with row():
        st.html(markup.title(title))
        money_switch(study, topic)
        if not study.table_without_curve:
            _unit_select(study)
        if topic:
            pin_button(topic)
            present_button(topic)
    with row():
        st.html(markup.chips(reading_line(study), []), width="content")
        reading.change_button(study)
    if texts := caveats(study):
        st.html(markup.chips("", texts))


def _unit_select(study: Study) -> None:
    timing = study.timing
    usual = [unit for unit in DAYS_IN if unit != "hour" or unit == timing.file_unit]

    def apply(new: str | None) -> None:
        unit = (new or "").strip().removesuffix("s") or None
        state.session().analysis = state.study().in_unit(unit).analysis

    fields.select(
        "Time unit",
        {name: f"In {name}s" for name in filter(None, [*usual, timing.unit])},
        "unit",
        timing.unit,
        apply,
        None if timing.unit else "Days, months…? Choose the unit",
        accept_new_options=not timing.converts,
        label_visibility="collapsed",
        width=135 if timing.unit else 265,
    )
