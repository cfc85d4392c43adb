"""All groups, ranked, in a table that sorts in the browser."""

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.league import whole_league_table
from kmdash.findings.topics import Topic
from kmdash.results.study import Study


def league_table(topic: Topic, study: Study) -> None:
    """Plain HTML, as Streamlit's own table takes the browser longer than the chart above it."""
    verdict = markup.paragraph(topic.tell(study).verdict, "verdict")
    st.html(verdict + markup.table(whole_league_table(study), sortable=True))
