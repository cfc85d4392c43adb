"""Cohorts: the triangle, what happened when, whether it is getting worse, revenue and activity."""

from kmdash.findings.topics import questions
from kmdash.ui import show, state
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.topic_page import topic_page
from kmdash.ui.written_table import written_table_page

reading = state.study().reading
if reading.lifetimes is None and reading.written:
    written_table_page(state.study())
elif questions(ready_study(), "cohorts"):
    topic_page("cohorts")
else:
    open_page("Cohorts")
    show.text(
        "This page follows people by when they started, and this data does not say when that was. "
        "It needs start and end dates, a cohort table, an activity log, or a row for each person "
        "and period."
    )
