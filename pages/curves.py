"""Curves: the step curves with their fits, the summary and the life table."""

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.curves import curves_story, curves_title
from kmdash.ui import curve_controls, show, state
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.life_table import life_table_section


@st.fragment  # A display setting redraws this much and no more.
def results() -> None:
    study = state.study()
    with show.refusals():
        story = curves_story(study)
        st.html(markup.lead(story))
        curve_controls.toolbar(study)
        curve_controls.zoomable_chart(story)
        show.notes(*story.notes)
        show.table(story.table)
        life_table_section(study)


open_page(curves_title(ready_study()), curves_story)
results()
