"""How the file is read: the one open question, every choice, and the account of the rows."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from kmcore import DataError
from kmcore.display import counted
from kmcore.inputs import FILE_FIELDS, Choices, Edits, Option, Question
from kmdash.analysis.typed import typed_sizes
from kmdash.results.study import Study
from kmdash.ui import fields, show, sources, state

ROWS_SHOWN = 500


def obstacle(study: Study) -> None:
    """The question or the problem that stands between the file and the chart."""
    reading = study.reading
    if reading.question:
        _ask(reading.question, study)
    elif reading.problem and not reading.report.used and not any(study.table.frame(0, 50).any()):
        st.info("Type or paste into the table on the Data page, and the curve appears.")
    elif reading.problem:
        show.problem(reading.problem)


def choices_section(study: Study) -> None:
    for rare in (False, True):
        if chosen := [option for option in study.reading.options if option.advanced == rare]:
            with (
                st.expander("Rarely needed") if rare else st.container(),
                st.grid(min_column_width=220),
            ):
                for option in chosen:
                    _option_field(
                        option,
                        f"option {option.field}",
                        option.value,
                        partial(choose, option.field),
                    )


def rows_section(study: Study) -> None:
    report = study.reading.report
    show.text(
        f"{counted(report.read, 'row')} read: {report.used:,} used, {report.set_aside:,} set aside."
    )
    if report.set_aside:
        show.notes(
            *(f"{counted(rows, 'row')}: {reason}" for reason, rows in report.reasons.items())
        )
        st.dataframe(report.frame(ROWS_SHOWN), hide_index=True, height="auto")
        if report.set_aside > ROWS_SHOWN:
            show.notes(f"The first {ROWS_SHOWN} are shown. The download has them all.")
        show.download_csv("Rows set aside", report.frame, "rows set aside")


def choose(field: str, value: Any) -> None:
    analysis = state.analysis()
    file_choices = Choices(**{name: getattr(analysis.data.choices, name) for name in FILE_FIELDS})
    if field in FILE_FIELDS:
        # Another sheet or separator is another table, to which the old edits do not belong.
        choices = replace(file_choices, **{field: value})
        choices = replace(choices, table=None) if field == "sheet" else choices
        sources.want(lambda: analysis.set("choices", choices).set("edits", Edits()))
    elif field == "shape":
        state.change("choices", replace(file_choices, shape=value))
    else:
        state.change(f"choices.{field}", value)
        if field == "event":
            state.change("choices.left", None)


def _ask(question: Question, study: Study) -> None:
    with st.container(border=True, key="question"):
        show.heading("One question first", 3)
        show.text(question.text)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for place, (label, value) in enumerate(question.answers):
                kind: Any = "primary" if value == question.suggested else "secondary"
                st.button(
                    show.plain(label),
                    key=f"answer {place}",
                    type=kind,
                    on_click=choose,
                    args=(question.field, value),
                )
            options = study.reading.options
            option = next((option for option in options if option.field == question.field), None)
            if option and not question.answers:
                screen, key = state.session().screen, f"answer {question.text}"
                draft = screen.get(key, question.suggested)
                _option_field(option, "answer", draft, partial(screen.__setitem__, key))
                st.button(
                    "Continue",
                    type="primary",
                    on_click=lambda: choose(question.field, screen.get(key, question.suggested)),
                )


def _option_field(option: Option, key: str, value: Any, apply: Callable[[Any], None]) -> None:
    label, help = show.plain(option.label), show.plain(option.help)
    names = {value: name for name, value in option.values}
    if option.kind == "one":
        fields.select(option.label, names, key, value, apply, help=help)
    elif option.kind == "many":
        fields.select_many(
            option.label,
            names,
            key,
            value or (),
            lambda new: apply(new or None),
            help=help,
            select_all=False,
        )
    elif option.kind == "flag":
        st.toggle(label, help=help, **state.control(key, bool(value), apply))
    elif option.kind == "date":
        day = date.fromisoformat(value) if value else None
        fields.day(
            option.label, help=help, **state.control(key, day, lambda d: apply(d and d.isoformat()))
        )
    elif option.kind == "integer":
        st.number_input(
            label,
            min_value=1,
            max_value=100_000,
            value=None,
            help=help,
            **state.control(key, value, apply),
        )
    else:
        _sizes_field(option, key, apply)


def _sizes_field(option: Option, key: str, apply: Callable[[Any], None]) -> None:
    known = dict(option.value or ())
    cohorts = [name for name, _ in option.values]
    lines = "\n".join(f"{name} = {known.get(name, '')}" for name in cohorts)
    with (
        st.popover(show.plain(option.label), icon=":material/groups:", width="stretch"),
        st.form(key, border=False),
    ):
        show.notes(option.help, "Type each size, or paste a column of them over these lines.")
        typed = st.text_area("Sizes", lines, height=260, label_visibility="collapsed")
        if st.form_submit_button("Use these sizes", type="primary"):
            try:
                apply(typed_sizes(typed, cohorts))
            except DataError as error:
                show.problem(str(error))
            else:
                st.rerun()
