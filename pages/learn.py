"""Learn: why young cohorts count, how the curve is built, and what assuming a shape costs."""

import streamlit as st

from kmdash.ui import lessons, state

YOUNG, STEPS, SHAPES = "1 · Young cohorts", "2 · Step by step", "3 · Shapes"
TITLES = {
    YOUNG: "Why young cohorts count",
    STEPS: "Build the curve, a step at a time",
    SHAPES: "Assume a shape, or follow the dots?",
}

lesson, study = state.session().screen.get("lesson", YOUNG), lessons.chosen_study()
about = ["Simulated data"] if lesson == SHAPES else lessons.about_data(study)
lessons.open_lesson(TITLES[lesson], *about)
with st.container(horizontal=True, horizontal_alignment="distribute"):
    st.segmented_control(
        "Lesson",
        list(TITLES),
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **state.on_screen("lesson", YOUNG),
    )
    if lesson != SHAPES:
        lessons.data_control()

if lesson == YOUNG:
    lessons.young_cohorts(study)
elif lesson == STEPS:
    lessons.product_of_ratios(study)
else:
    lessons.shape_or_no_shape()
