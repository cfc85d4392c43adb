"""The three lessons on the page, each with its controls."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from kmcore import DataError
from kmcore.display import number
from kmdash.analysis.samples import sample
from kmdash.findings import markup
from kmdash.findings.provenance import caveats, source_text
from kmdash.learn import shapes, shortcuts, simulation, steps, timelines, worksheet
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.ui import show, state
from kmdash.wording import capitalised

EXAMPLE, OWN = "TV show", "Your data"
_STYLE = Path(__file__).with_name("lessons.css").read_text(encoding="utf-8")


def open_lesson(title: str, source: str, *marks: str) -> None:
    st.html(f"<style>{_STYLE}</style>{markup.title(title)}{markup.chips(source, marks)}")


def chosen_study() -> Study:
    """The example, unless the user asked for their own data and it has a curve."""
    screen = state.session().screen
    if screen.get("lesson data") == OWN and not _obstacle():
        return state.study()
    if "lesson example" not in screen:
        screen["lesson example"] = Study(sample(EXAMPLE))
    example: Study = screen["lesson example"]
    return example


def about_data(study: Study) -> list[str]:
    """The data's name, then what must stay in screen."""
    if study.shared is state.session().memo:
        return [f"{source_text(study)}, everyone together", *caveats(study)]
    return [f"{EXAMPLE}, a made-up example", *filter(None, [_obstacle()])]


def _obstacle() -> str:
    outcome = attempt(lambda: state.study().everyone)
    problem = "Your data has no curve yet, so only the example is offered. Curves says why."
    return problem if isinstance(outcome, DataError) else ""


def data_control() -> None:
    if not _obstacle():
        st.segmented_control(
            "Data",
            [EXAMPLE, OWN],
            required=True,
            label_visibility="collapsed",
            **state.on_screen("lesson data", EXAMPLE),
        )


def _key(control: str, study: Study) -> str:
    """Each set of data keeps its own place in a lesson."""
    return f"lesson {control} {study.data.source.token}"


def young_cohorts(study: Study) -> None:
    times, time = shortcuts.times_to_try(study), shortcuts.first_time_to_try(study)
    text, control = st.columns([5, 2], gap="medium", vertical_alignment="center")
    if len(times) > 1:
        time = control.select_slider(
            show.plain(capitalised(f"{study.words.unit or 'time'} to ask about")),
            times,
            format_func=lambda time: number(time, 6),
            **state.on_screen(_key("time", study), time, times),
        )
    finding = shortcuts.shortcuts_finding(study, time)
    text.html(markup.paragraph(finding.verdict, "verdict"))
    st.container(key="shortcut-figures").html(markup.key_figures(finding.key_figures))
    people, curves = st.columns(2, gap="medium")
    with people:
        show.chart(timelines.timelines_figure(study, time), "timelines")
    with curves:
        show.chart(timelines.shortcuts_figure(study, time), "shortcuts")
    show.text(*finding.notes)


def product_of_ratios(study: Study) -> None:
    walk = steps.Walk(study)
    index = _step_control(_key("step", study), len(walk)) - 1
    sentence = markup.paragraph(steps.step_sentence(walk, index), "verdict")
    st.html(worksheet.sum_html(walk, index) + sentence)
    table, curve = st.columns(2, gap="medium")
    table.html(worksheet.table_html(walk, index))
    table.html(markup.notes(steps.step_notes(walk)))
    with curve:
        show.chart(steps.growing_figure(walk, index), "growing")


def _step_control(key: str, last: int) -> int:
    screen = state.session().screen
    screen[key] = now = min(int(screen.get(key, 1)), last)

    def move(by: int) -> Callable[[], None]:
        return lambda: screen.update({key: max(1, screen[key] + by)})

    with st.container(horizontal=True, vertical_alignment="center", key="stepper"):
        st.button("Back", icon=":material/arrow_back:", disabled=now == 1, on_click=move(-1))
        st.button(
            "Next step",
            type="primary",
            icon=":material/arrow_forward:",
            disabled=now == last,
            on_click=move(1),
        )
        if last > 1:
            st.slider(
                "Step",
                1,
                last,
                format="Step %d",
                label_visibility="collapsed",
                **state.on_screen(key, 1),
            )
    return now


def shape_or_no_shape() -> None:
    screen = state.session().screen
    seed = screen.get("lesson draw", 1)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        size = st.select_slider(
            "Simulated customers in the sample",
            simulation.SIZES,
            format_func="{:,}".format,
            **state.on_screen("lesson size", 100),
        )
        st.button(
            "Draw again",
            type="primary",
            icon=":material/casino:",
            on_click=lambda: screen.update({"lesson draw": seed + 1}),
        )
    draw = simulation.draw(size, seed)
    st.html(markup.paragraph(shapes.verdict(draw), "verdict"))
    for column, method in zip(st.columns(4), simulation.METHODS, strict=True):
        with column:
            assumption = markup.notes([shapes.ASSUMPTIONS[method]])
            st.html(f'<div class="km-method">{markup.title(method, 3)}{assumption}</div>')
            show.chart(shapes.method_figure(draw, method), method)
            st.html(markup.key_figures([shapes.score(draw, method)]))
    show.notes(shapes.NOTES[0])
    show.text(shapes.NOTES[1])
    show.heading("What more data mends, and what it does not")
    show.text(shapes.errors_sentence())
    show.chart(shapes.errors_figure(draw), "errors")
