"""Compare: who stays longer, what separates them, whether it is getting worse, and when."""

from functools import partial

import streamlit as st

from kmdash.figures.compare import gap_figure
from kmdash.findings.compare import compare_story, compare_title, comparison_frame, pairs_table
from kmdash.findings.rates import rates_story
from kmdash.findings.trend import trend_story
from kmdash.results.cohorts import has_trend
from kmdash.results.comparison import compare
from kmdash.ui import show, state
from kmdash.ui.compare_controls import comparison_controls, turning_point_control
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.ranking import ranking_section

WHO, WHAT, TREND, WHEN = (
    "Who stays longer?",
    "What separates them?",
    "Is churn getting worse?",
    "When do they leave?",
)

study, view = ready_study(), state.session().screen
questions = [WHO, WHAT, *([TREND] if has_trend(study) else []), WHEN]
usual = WHO if len(study.groups) > 1 else WHAT
question = view["question"] if view.get("question") in questions else usual
stories = {WHO: compare_story, TREND: trend_story, WHEN: rates_story}

open_page(compare_title(study) if question == WHO else question, stories.get(question))
st.segmented_control(
    "Question",
    questions,
    required=True,
    wrap=True,
    label_visibility="collapsed",
    **state.on_screen("question", usual, questions),
)

if question == WHAT:
    ranking_section(study, partial(view.update, question=WHO))
elif question == TREND:
    turning_point_control(study)
    show.story(trend_story(study), "trend")
elif question == WHEN:
    show.story(rates_story(study), "rates")
else:
    comparison_controls(study)
    show.story(compare_story(study), "forest")
    show.heading("The gap over time")
    show.chart(gap_figure(compare(study), study.words), "gap")
    if study.lifetimes.sizes_known:
        show.notes(f"Shaded: the {study.words.interval} at each time on its own.")
        with show.fold("Tests of each pair", ":material/function:") as fold, show.refusals():
            if fold.open:
                show.table(pairs_table(study))
    show.download_csv("Comparison", lambda: comparison_frame(study), "comparison")
