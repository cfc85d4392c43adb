"""Gives the grid the rows that it asks for, the edits so far and the cells at fault."""

from codecs import BOM_UTF8
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit import runtime

from kmcore.inputs import next_period_name
from kmcore.inputs.files.limits import MAX_COLUMNS
from kmcore.inputs.text.periods import period_headers
from kmcore.safe_csv import to_csv
from kmdash.analysis.editing import Mark, Span, marks_within, spans_of, texts_within
from kmdash.results.study import Study
from kmdash.ui import show, state
from kmdash.ui.editor.component import message_from, mount
from kmdash.ui.editor.inbox import collect_edits, inbox, note_reading
from kmdash.ui.editor.tables import Editable, editable_tables

CELLS_AT_ONCE = 6000
FEWEST_ROWS_AT_ONCE = 60


@st.fragment  # Scrolling fetches rows without running the whole page.
def grid() -> None:
    if collect_edits():  # They came along with a request for rows, or their table is open again.
        st.rerun()
    study, screen = state.study(), state.session().screen
    table = _chosen_table(study)
    _, key, original, edits = table
    note_reading(study)
    # Another opening starts the cursor and the undo history afresh.
    opening = screen.setdefault("editor opening", uuid4().hex) + key
    asked = message_from("grid")
    if asked.get("opening") != opening:
        asked = {}
    rows_at_once = max(FEWEST_ROWS_AT_ONCE, CELLS_AT_ONCE // max(1, len(original.names)))
    first = int(original.row_numbers[0]) if len(original) else 0
    window = asked.get("window", [[first, first + rows_at_once]])
    mount(
        "grid",
        {
            "address": inbox().address,
            "opening": opening,
            "table": key,
            "names": original.names,
            "spans": spans_of(original),
            "periods": None if table.place else _periods(study),
            "edits": {
                "cells": [[row, list(texts.items())] for row, texts in edits.cells.items()],
                "added": edits.added,
                "deleted": edits.deleted,
                "columns": edits.columns,
            },
            "applied": inbox().applied.get(key, 0),
            "rowsAtOnce": rows_at_once,
            "window": window,
            "texts": texts_within(original, window),
            "marks": _marks(study, table, window),
            "download": _download(table, asked.get("download")),
        },
    )


def _chosen_table(study: Study) -> Editable:
    tables = editable_tables(study)
    if len(tables) == 1:
        return tables[0]
    place = st.segmented_control(
        "Table to edit",
        [0, 1],
        format_func=lambda place: show.plain(study.tables.names[place]),
        required=True,
        label_visibility="collapsed",
        **state.on_screen("table to edit", 0, [0, 1]),
    )
    return tables[place or 0]


def _marks(study: Study, table: Editable, window: list[Span]) -> list[Mark]:
    """The reader's marks, by the table's own row numbers, and those of rows without a match."""
    joined, marks = study.tables.joined, list[Mark]()
    if (offset := joined.row_offsets[table.place]) is not None:
        shifted = [[first + offset, last + offset] for first, last in window]
        marks = [
            (number - offset, name, why)
            for number, name, why in marks_within(study.reading.report, shifted)
        ]
    if joined.unmatched and offset != 0:  # The people's own rows count without a match.
        marks += marks_within(joined.unmatched[table.place], window)
    names = {*table.original.names, *table.edits.columns}
    return [(number, name if name in names else None, why) for number, name, why in marks]


def _periods(study: Study) -> dict[str, Any] | None:
    """Where a cohort table's periods begin, and how they go on."""
    table, choices = study.original, study.reading.choices
    following = next_period_name(table)
    if following is None:
        if table.has_header or (choices.shape, choices.layout) != ("cohorts", "wide"):
            return None
        following = f"Column {len(table.names) + 1}"
        return {
            "first": int(bool(choices.cohort)),
            "next": following,
            "step": 1,
            "mostColumns": MAX_COLUMNS,
        }
    periods = period_headers([*table.names, following])
    *_, last, after = periods.values()
    return {
        "first": table.names.index(next(iter(periods))),
        "next": following,
        "step": max(1, after.number - last.number),
        "mostColumns": MAX_COLUMNS,
    }


def _download(table: Editable, request: str | None) -> dict[str, str] | None:
    """The grid asks once its edits have arrived. A download button would not wait for them."""
    screen = state.session().screen
    if request is None:
        return None
    if screen.get("editor download", {}).get("request") != request:
        # Without the byte-order mark, Excel garbles names like 東京.
        content = BOM_UTF8 + to_csv(table.original.edited(table.edits).frame())
        path = runtime.get_instance().media_file_mgr.add(
            content, "text/csv", "editor", "edited data.csv", is_for_static_download=True
        )
        screen["editor download"] = {"request": request, "path": path}
    ready: dict[str, str] = screen["editor download"]
    return ready
