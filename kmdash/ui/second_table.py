"""The second table: adding it, how it is matched, who did not match, and replacing it."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmcore.display import counted
from kmcore.inputs import JOIN_FIELDS, Choices, RowReport, Table
from kmdash.analysis.settings import SecondTable, Source
from kmdash.refresh.matching import Refresh
from kmdash.results.joining import with_second
from kmdash.results.memo import Memo, attempt
from kmdash.results.study import Study
from kmdash.results.tables import sheets_of
from kmdash.ui import fields, reading, show, sources, state

_MOST_BUTTONS = 4


def offer(study: Study) -> None:
    """Under a question or a problem, which may only be there because half the data is missing."""
    if study.data.second or study.table.question or study.reading.choices.shape == "cohorts":
        return
    label = "Is the rest in another file or sheet? Add a second table"
    with st.expander(label, bool(study.reading.problem), icon=":material/join_left:"):
        _ways_to_add(study)


def section(study: Study) -> None:
    """On the Data page."""
    if study.data.second:
        show.heading("The second table")
        _joined(study, study.data.second)
    elif study.reading.choices.shape not in ("cohorts", "life-table"):
        with st.expander("Add a second table", icon=":material/join_left:"):
            _ways_to_add(study)


def _ways_to_add(study: Study) -> None:
    show.text(
        "One table lists the people, and the other holds their cancellations, their activity or "
        "more about them. Both need a column that tells who is who, such as a customer number."
    )
    others = [name for name in sheets_of(study.original) if name != study.reading.choices.sheet]
    if len(others) > _MOST_BUTTONS:
        fields.select(
            "Another sheet", others, "second sheet", None, _add_sheet, "Choose", width=300
        )
    elif others:
        with st.container(horizontal=True):
            for place, name in enumerate(others):
                label = show.plain(f"Add the sheet “{name}”")
                st.button(label, key=f"add sheet {place}", on_click=_add_sheet, args=(name,))
    sources.uploader("Another file", lambda source: _open(SecondTable(source)))


def _joined(study: Study, second: SecondTable) -> None:
    joined = study.tables.joined
    with st.grid(min_column_width=220):
        for option in study.reading.options:
            if option.field in JOIN_FIELDS:
                apply = partial(reading.choose, option.field)
                reading.option_field(option, f"option {option.field}", option.value, apply)
    for place, (name, report) in enumerate(zip(study.tables.names, joined.unmatched, strict=False)):
        _unmatched(report, name, place)
    with st.expander("Replace or remove the second table", bool(joined.table.problem)):
        sources.uploader("A newer file", _replace)
        if isinstance(table := attempt(lambda: study.tables.second), Table):
            with st.grid(min_column_width=220):
                for option in table.options:
                    apply = partial(_choose_table, second, option.field)
                    reading.option_field(option, f"second {option.field}", option.value, apply)
        st.button("Remove the second table", icon=":material/close:", on_click=_open, args=(None,))


def _unmatched(report: RowReport, name: str, place: int) -> None:
    if not report.set_aside:
        return
    label = show.plain(f"{counted(report.set_aside, 'row')} of {name} without a match")
    with st.expander(label, key=f"unmatched {place}", on_change="rerun") as fold:
        if fold.open:
            reading.listed_rows(report, f"Unmatched rows of the {('first', 'second')[place]} table")


def _add_sheet(name: str) -> None:
    _open(SecondTable(choices=Choices(sheet=name)))


def _replace(source: Source) -> None:
    study = state.study()
    state.session().refresh = Refresh(study, study.data.source, second=source)


def _choose_table(second: SecondTable, field: str, value: Any) -> None:
    choices = replace(second.choices, **{field: value})
    _open(SecondTable(second.source, replace(choices, table=None) if field == "sheet" else choices))


def _open(second: SecondTable | None) -> None:
    study, memo = state.study(), Memo()
    make = partial(with_second, study, second, memo)
    sources.want_changed(make, memo, loses_nothing=study.data.second is None)
