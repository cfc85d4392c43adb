"""Curves: the step curves with their fits, the summary and the life table."""

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.topics import TOPICS, following
from kmdash.ui import curve_controls, show, state
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.life_table import life_table_section
from kmdash.ui.topic_page import downloads, section, topic_page

CURVES = TOPICS["curves"]


@st.fragment  # A display setting redraws this much and no more.
def results() -> None:
    study = state.study().measured
    with show.refusals():
        finding = CURVES.tell(study)
        st.html(markup.lead(finding))
        curve_controls.toolbar(study)
        curve_controls.zoomable_chart(finding)
        show.notes(*finding.notes)
        for topic in following(study, CURVES):
            section(topic, study)
        show.table(finding.table)
        life_table_section(study)
        downloads(CURVES, study)


if (written := state.study().table_without_curve) and written.is_money:
    topic_page("cohorts")  # No answer would make a curve of it, and uploads arrive here.
else:
    open_page(CURVES.title(ready_study()), CURVES)
    results()
