"""Cohorts: the triangle, what happened when, whether it is getting worse, revenue and activity."""

from kmdash.findings.topics import questions
from kmdash.ui import show
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.topic_page import topic_page

if questions(ready_study(needs_curve=False), "cohorts"):
    topic_page("cohorts")
else:
    open_page("Cohorts")
    show.text(
        "This page follows people by when they started, and this data does not say when that was. "
        "It needs start and end dates, a cohort table, an activity log, or a row for each person "
        "and period."
    )
