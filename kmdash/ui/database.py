"""Open and refresh the tables that Streamlit's secrets list. Visitors choose, and type nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from kmcore import DataError
from kmcore.database import Database, Fetched
from kmcore.database.fetching import RemoteTable
from kmcore.database.planning import ROLES, first_reading, money_columns, usual_group
from kmcore.inputs import Choices
from kmcore.inputs.choices import NO_CHOICES, SPECS
from kmdash.analysis.settings import Analysis, Data, Origin, Source
from kmdash.refresh.from_database import choices_changed, choices_to_carry, columns_to_keep
from kmdash.ui import fields, show, state

_Use = Callable[[Source, Fetched], None]
_DRAFT = "database table"


@dataclass
class _Draft:
    """What has been chosen in the dialog."""

    origin: Origin | None = None
    large: RemoteTable | None = None
    """The table, once it has proved too large to fetch."""
    choices: Choices = NO_CHOICES
    columns: tuple[str, ...] | None = None


def open_button(want: Callable[[Callable[[], Analysis]], None]) -> None:
    """It shows only where some connection lists a table."""
    listed = _listed()
    if listed and st.button("From a database", icon=":material/database:", width="stretch"):
        st.session_state[_DRAFT] = _Draft(next(iter(listed)) if len(listed) == 1 else None)
        _dialog(lambda source, fetched: want(partial(Analysis, Data(source, fetched.choices))))


def refresh_button(refresh_with: Callable[[Source, Mapping[str, Any]], None]) -> None:
    """A saved file may name any table, so only one that is listed here can be fetched again."""
    study = state.study()
    origin = study.data.source.origin
    if origin is None or (listed := replace(origin, is_reduced=False)) not in _listed():
        return
    if not st.button("Refresh", icon=":material/refresh:", width="stretch"):
        return

    def use(source: Source, fetched: Fetched) -> None:
        refresh_with(source, choices_changed(study, fetched))

    table = RemoteTable(_listed()[listed], origin.table)
    draft = _Draft(listed, None, choices_to_carry(study), tuple(columns_to_keep(study)))
    try:
        if origin.is_reduced or not _must_be_reduced(table):
            _fetch(table, draft, use)
        else:
            st.session_state[_DRAFT] = replace(draft, large=table)
            _dialog(use, may_choose_table=False)
    except DataError as error:
        state.session().refusal = f"{error} Your current work is unchanged."


def _listed() -> dict[Origin, Database]:
    """Connections without `tables` are not offered: they may be there for another app."""
    connections = st.secrets.get("connections") if st.secrets.load_if_toml_exists() else None
    listed = {}
    for name, settings in connections.items() if isinstance(connections, Mapping) else ():
        tables = settings.get("tables", []) if isinstance(settings, Mapping) else []
        for table in tables if isinstance(tables, list) else [tables]:
            listed[Origin(name, str(table))] = Database(settings.to_dict())
    return listed


def _title(origin: Origin) -> str:
    return f"{origin.table} ({origin.connection})"


@st.dialog("Read a table from a database", width="medium")
def _dialog(use: _Use, may_choose_table: bool = True) -> None:
    listed, draft = _listed(), st.session_state[_DRAFT]
    titles = {_title(origin): origin for origin in listed}
    fields.select(
        "Table or view",
        list(titles),
        "database origin",
        draft.origin and _title(draft.origin),
        lambda title: st.session_state.update({_DRAFT: _Draft(titles.get(title))}),
        disabled=not may_choose_table,
    )
    try:
        is_ready = draft.origin in listed and (draft.large is None or _reduction_fields(draft))
        if not st.button("Read it", type="primary", disabled=not is_ready):
            return
        table = draft.large or RemoteTable(listed[draft.origin], draft.origin.table)
        if draft.large is None and _must_be_reduced(table):
            draft.large = table
            st.rerun(scope="fragment")
        _fetch(table, draft, use)
    except DataError as error:
        show.problem(str(error))


def _must_be_reduced(table: RemoteTable) -> bool:
    with st.spinner("Asking the database…"):
        return table.is_large and len(table.sample) > 0  # The dialog needs those rows next.


def _fetch(table: RemoteTable, draft: _Draft, use: _Use) -> None:
    assert draft.origin
    with show.progress() as report:
        fetched = table.fetch(draft.choices, draft.columns or (), report)
    origin = replace(draft.origin, is_reduced=bool(fetched.note))
    name = f"{origin.table.rpartition('.')[2]} ({origin.connection})"
    use(Source(name, fetched.data, origin=origin), fetched)
    st.rerun()


def _reduction_fields(draft: _Draft) -> bool:
    """What the engine is to reduce the table to. Gives whether nothing is left to answer."""
    assert draft.large
    sample = draft.large.sample
    reading = first_reading(sample, draft.choices)
    shape, question = reading.choices.shape or "", reading.question
    show.text(
        f"This table has over {draft.large.most_rows:,} rows, so the database will "
        + ("keep one row for each person and day." if shape == "activity" else "count it first.")
    )

    def choose(field: str, value: Any) -> None:
        draft.choices = replace(NO_CHOICES if field == "shape" else draft.choices, **{field: value})

    shown = {"shape", *ROLES.get(shape, ()), "left_by", question and question.field}
    options = [option for option in reading.options if option.field in shown]
    with st.grid(min_column_width=220):
        for option in options:
            is_asked = question is not None and option.field == question.field
            (fields.select_many if option.kind == "many" else fields.select)(
                question.text if question and is_asked else SPECS[option.field].label,
                {value: name for name, value in option.values},
                f"database {option.field}",
                option.value or () if option.kind == "many" else option.value,
                partial(choose, option.field),
            )
    if shape not in ROLES:
        return bool(shape)
    if draft.columns is None and (group := usual_group(sample)):
        draft.columns = (group,)
    taken = [option.value for option in options]
    if shape == "activity":
        taken += money_columns(sample)
    others = [name for name in sample.names if name not in taken]
    draft.columns = tuple(name for name in draft.columns or () if name in others)
    fields.select_many(
        "Columns to group or filter by",
        others,
        "database columns",
        draft.columns,
        partial(setattr, draft, "columns"),
        help="Other columns stay in the database. Each one that you add makes the result larger.",
        placeholder="None: everyone together",
        select_all=False,
    )
    return question is None
