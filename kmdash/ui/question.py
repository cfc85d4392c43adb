"""What stands between a file and its chart: one question, with what each answer gives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from kmcore.compare import round_times
from kmcore.display import counted, number
from kmcore.inputs import Outcome, Question
from kmdash.analysis.settings import Naming
from kmdash.figures.thumbnail import thumbnail
from kmdash.findings import markup
from kmdash.results.study import Study
from kmdash.ui import show, state
from kmdash.ui.reading import choose, option_field, sizes_form

Answer = Callable[[str, Any], None]
"""Takes the name of a reading choice, and its value."""


def obstacle(study: Study) -> None:
    """The question or the problem that stands between the file and the chart."""
    reading = study.reading
    if reading.question:
        ask(reading.question, study, choose)
    elif reading.problem and not reading.report.used and not any(study.table.frame(0, 50).any()):
        st.info("Type or paste into the table on the Data page, and the curve appears.")
    elif reading.problem:
        show.problem(reading.problem)


@contextmanager
def box(text: str) -> Iterator[None]:
    with st.container(border=True, key="question"):
        show.heading("One question first", 3)
        show.text(text)
        yield


def ask(question: Question, study: Study, answer: Answer) -> None:
    with box(question.text):
        if question.answers:
            _answers(question, study.data.naming, answer)
        else:
            _open_answer(question, study, answer)


def _answers(question: Question, naming: Naming, answer: Answer) -> None:
    outcomes = question.outcomes or (None,) * len(question.answers)
    problems = question.problems or ("",) * len(question.answers)
    known = [outcome for outcome in outcomes if outcome]
    with st.container(horizontal=True):
        for place, (label, value) in enumerate(question.answers):
            is_suggested = value == question.suggested
            with st.container(border=bool(known), width=250 if known else "content"):
                st.button(
                    show.plain(label),
                    key=f"answer {place}",
                    type="primary" if is_suggested else "secondary",
                    width="stretch",
                    wrap=True,
                    on_click=answer,
                    args=(question.field, value),
                )
                if known:
                    st.html(_outcome_html(outcomes[place], problems[place], known, naming))
                    show.notes(*(["Suggested"] if is_suggested else []))


def _outcome_html(
    outcome: Outcome | None, problem: str, all_known: list[Outcome], naming: Naming
) -> str:
    if outcome is None:
        return markup.notes(
            [f"No curve: {problem}." if problem else "This takes a further answer."]
        )
    ends = [float(other.times[-1]) for other in all_known if other.unit == outcome.unit]
    people = (
        f"{number(outcome.people)} {naming.people}, of whom {number(outcome.left)} {naming.left}"
    )
    texts = [f"About {people}" if outcome.approximate else people] if outcome.sizes_known else []
    for time in round_times(min(ends), outcome.unit)[-1:]:
        share = outcome.survival[np.searchsorted(outcome.times, time, side="right") - 1]
        at = counted(time, outcome.unit) if outcome.unit else f"time {number(time)}"
        texts.append(f"About {share:.0%} {naming.stayed} at {at}")
    return thumbnail({"": (outcome.times, outcome.survival)}, max(ends)) + markup.notes(texts)


def _open_answer(question: Question, study: Study, answer: Answer) -> None:
    option = next(option for option in study.reading.options if option.field == question.field)
    screen, key = state.session().screen, f"answer {question.text}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if option.kind == "sizes":
            sizes_form(option, "answer", partial(answer, option.field))
            st.button("Go on without sizes", on_click=answer, args=(option.field, ()))
            return
        option_field(
            option, "answer", screen.get(key, question.suggested), partial(screen.__setitem__, key)
        )
        st.button(
            "Continue",
            type="primary",
            on_click=lambda: answer(question.field, screen.get(key, question.suggested)),
        )
