"""A page of findings: its questions, and the topics that answer the chosen one."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.topics import Topic, following, questions
from kmdash.results.study import Study
from kmdash.ui import cohort_controls, compare_controls, forecast_controls, show, state
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.league import league_table
from kmdash.ui.next_to_leave import people_list
from kmdash.ui.pins import pin_button
from kmdash.ui.ranking import ranking_cards

_CONTROLS: dict[str, Callable[[Study], None]] = {
    "comparison": compare_controls.comparison_controls,
    "reasons": compare_controls.reason_controls,
    **cohort_controls.CONTROLS,
    "projection": forecast_controls.projection_controls,
    "back-test": forecast_controls.cut_control,
    "value": forecast_controls.value_controls,
    "leavers": forecast_controls.losses_controls,
    "next": forecast_controls.losses_controls,
}
_OWN_LAYOUT: dict[str, Callable[[Topic, Study], None]] = {
    "league": league_table,
    "ranking": ranking_cards,
    "next": people_list,
}


def topic_page(page: str) -> None:
    study = ready_study(needs_curve=page != "cohorts")
    offered = {topic.key: topic for topic in questions(study, page)}
    leader = offered.get(study.view.question or "", next(iter(offered.values())))
    open_page(leader.title(study), None if leader.names_individuals else leader)
    if len(offered) > 1:
        st.segmented_control(
            "Question",
            offered,
            format_func=lambda key: offered[key].question(study),
            required=True,
            wrap=True,
            label_visibility="collapsed",
            **state.bind("question", leader.key, offered),
        )
    _answer(leader, study)
    for topic in following(study, leader):
        section(topic, study)
    downloads(leader, study)


def section(topic: Topic, study: Study) -> None:
    """A topic under its own heading. If it cannot be told, the rest of the page goes on."""
    if topic.is_detail:
        place = show.fold(topic.name, ":material/function:")
        if not place.open:
            return
    else:
        place = st.container()
        with place.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            st.html(markup.title(topic.title(study), 2))
            pin_button(topic)
    with place, show.refusals():
        _answer(topic, study)
        downloads(topic, study)
        if topic.is_detail:
            pin_button(topic)


def downloads(topic: Topic, study: Study) -> None:
    if topic.downloads:
        with st.container(horizontal=True):
            for label, frame in topic.downloads.items():
                show.download_csv(label, partial(frame, topic.view_of(study)), label.lower())


def _answer(topic: Topic, study: Study) -> None:
    if controls := _CONTROLS.get(topic.key):
        controls(study)
    if layout := _OWN_LAYOUT.get(topic.key):
        layout(topic, study)
    else:
        show.finding(topic.tell(study), topic.key)
