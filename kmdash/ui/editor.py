"""The table editor, a page of rows at a time."""

from dataclasses import replace

import numpy as np
import streamlit as st

from kmcore.inputs import Edits, next_period_name
from kmdash.analysis.editing import EditorPage, rows_a_page
from kmdash.results.study import Study
from kmdash.ui import sources, state


def collect_edits() -> None:
    """Take in what was typed. This runs first on every page, and twice does no harm."""
    page: EditorPage | None = state.session().screen.get("editor")
    if page is not None and page.key in st.session_state:
        _set_edits(page.edits_after(st.session_state[page.key]))


def close() -> None:
    """The next editor starts from the edits so far. The browser forgets a hidden grid."""
    state.session().screen.pop("editor", None)


def editor(study: Study) -> None:
    screen, table = state.session().screen, study.table
    page: EditorPage | None = screen.get("editor")
    if page is None or page.key not in st.session_state:
        last_page = max(0, len(table) - 1) // rows_a_page(table)
        screen["page"] = min(screen.get("page", 0), last_page)
        page = screen["editor"] = EditorPage.of(table, study.data.edits, screen["page"])

    # Text columns: typed ones would turn a pasted 1,5 into 15.
    column = st.column_config.TextColumn
    columns = {str(place): column(name) for place, name in enumerate(page.names)}
    columns["row"] = column("Row", disabled=True, pinned=True)
    cells = page.cells.reset_index(drop=True)
    cells.insert(0, "row", page.cells.index.astype(str))
    with st.container(key="editor"):
        st.data_editor(
            cells,
            key=page.key,
            num_rows="dynamic",
            hide_index=True,
            column_config=columns,
            placeholder="",
            height=min(388, 35 * len(cells) + 178),
        )
    _actions(study)


def _actions(study: Study) -> None:
    table, screen = study.table, state.session().screen
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if name := next_period_name(table):
            st.button("Add a period", icon=":material/add:", on_click=_add_column, args=(name,))
        sources.download_edited("Download")
        with st.popover("Reset", icon=":material/undo:", disabled=not study.data.is_edited):
            st.button("Discard all my edits", type="primary", on_click=_reopen, args=(Edits(),))
    size = rows_a_page(table)
    if len(table) <= size and not screen["page"]:
        return

    def go_to(page: int) -> None:
        collect_edits()
        screen["page"] = page
        close()

    def find(row: int | None) -> None:
        if row is not None:
            go_to(int(np.searchsorted(table.row_numbers, row)) // size)

    with st.container(horizontal=True, vertical_alignment="center"):
        pages = max(-(-len(table) // size), screen["page"] + 1)
        st.pagination(
            pages,
            max_visible_pages=5,
            **state.control("editor page", screen["page"] + 1, lambda n: go_to(n - 1)),
        )
        st.number_input(
            "Go to row",
            min_value=1,
            value=None,
            placeholder="Go to row",
            label_visibility="collapsed",
            width=150,
            **state.control("editor row", None, find),
        )


def _add_column(name: str) -> None:
    collect_edits()
    edits = state.analysis().data.edits
    _reopen(replace(edits, columns=tuple(dict.fromkeys([*edits.columns, name]))))


def _reopen(edits: Edits) -> None:
    _set_edits(edits)
    close()


def _set_edits(edits: Edits) -> None:
    if edits == state.analysis().data.edits:
        return
    # From the first edit on, a slip of the finger must not change which columns are read.
    state.change("choices", state.study().reading.pinned())
    state.change("edits", edits)
