"""How the file is read: every choice, and the account of the rows."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from kmcore import DataError
from kmcore.display import counted
from kmcore.inputs import FILE_FIELDS, JOIN_FIELDS, Edits, Option, RowReport
from kmcore.units import DAYS_IN
from kmdash.analysis.typed import typed_sizes
from kmdash.paths import DATA_PAGE
from kmdash.results.joining import OF_ANY_JOIN
from kmdash.results.study import Study
from kmdash.ui import fields, show, sources, state

ROWS_SHOWN = 500


def choices_section(study: Study) -> None:
    _options(study, advanced=False)
    with show.fold("Rarely needed") as fold:
        if not fold.open:
            return
        _options(study, advanced=True)
        if (
            study.reading.lifetimes is not None
            and study.timing.converts
            and not study.as_read.from_dates
        ):
            units = {unit: f"{unit.title()}s" for unit in DAYS_IN}
            label = "The file's times are in"
            fields.choice(label, "file_unit", units, study.timing.file_unit, width=220)


def change_button(study: Study) -> None:
    """The main choices, beside the line that says how the file was read."""
    with st.popover("Change", type="tertiary", key="reading", on_change="rerun") as box:
        if box.open:
            with st.container(width=480):
                show.text(f"{study.reading.sentence} {study.tables.joined.sentence}".strip())
                _options(study, advanced=False, with_answered=True)
                st.page_link(
                    DATA_PAGE,
                    label="Every choice, the rows set aside, or a second table",
                    icon=":material/table:",
                )


def _options(study: Study, advanced: bool, with_answered: bool = False) -> None:
    with st.grid(min_column_width=220):
        for option in study.reading.options:
            is_answered = with_answered and getattr(study.data.choices, option.field) is not None
            if (option.advanced == advanced or is_answered) and option.field not in JOIN_FIELDS:
                key = f"option {option.field}"
                option_field(option, key, option.value, partial(choose, option.field))


def rows_section(study: Study) -> None:
    report = study.reading.report
    show.text(
        f"{counted(report.read, 'row')} read: {report.used:,} used, {report.set_aside:,} set aside."
    )
    if report.set_aside:
        listed_rows(report, "Rows set aside")


def listed_rows(report: RowReport, label: str) -> None:
    show.notes(*(f"{counted(rows, 'row')}: {reason}" for reason, rows in report.reasons.items()))
    st.dataframe(report.frame(ROWS_SHOWN), hide_index=True, height="auto")
    if report.set_aside > ROWS_SHOWN:
        show.notes(f"The first {ROWS_SHOWN} are shown. The download has them all.")
    show.download_csv(label, report.frame, label.lower())


def choose(field: str, value: Any) -> None:
    analysis = state.analysis()
    file_choices = analysis.data.choices.only(FILE_FIELDS)
    if field in ("shape", "duration"):
        state.change("file_unit", None)
    if field in FILE_FIELDS:
        # Another sheet or separator is another table, to which the old edits do not belong.
        choices = replace(file_choices, **{field: value})
        choices = replace(choices, table=None) if field == "sheet" else choices
        sources.want(lambda: analysis.set("choices", choices).set("edits", Edits()))
    elif field == "shape":
        of_table = analysis.data.choices.only((*FILE_FIELDS, *JOIN_FIELDS))
        state.change("choices", replace(of_table, shape=value))
    elif field in ("join_as", "people_from"):  # Other columns then play the parts.
        kept = analysis.data.choices.only((*OF_ANY_JOIN, "match", "match_second", "people_from"))
        state.change("choices", replace(kept, **{field: value}))
    else:
        state.change(f"choices.{field}", value)
        if field == "event":
            state.change("choices.left", None)


def option_field(option: Option, key: str, value: Any, apply: Callable[[Any], None]) -> None:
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
        with st.popover(label, icon=":material/groups:", width="stretch"):
            sizes_form(option, key, apply)


def sizes_form(option: Option, key: str, apply: Callable[[Any], None]) -> None:
    known = dict(option.value or ())
    cohorts = [name for name, _ in option.values]
    lines = "\n".join(f"{name} = {known.get(name, '')}" for name in cohorts)
    with st.form(key, border=False):
        show.notes(option.help, "Type each size, or paste a column of them over these lines.")
        typed = st.text_area("Sizes", lines, height=260, label_visibility="collapsed")
        if st.form_submit_button("Use these sizes", type="primary"):
            try:
                apply(typed_sizes(typed, cohorts))
            except DataError as error:
                show.problem(str(error))
            else:
                st.rerun()
