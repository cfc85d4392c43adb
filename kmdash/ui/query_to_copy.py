"""For those who cannot connect: the reducing query with their own names in it. It is never run."""

import streamlit as st

from kmcore.database.sql import SPELLINGS, Reduction, reducing_query, repeats_query
from kmcore.inputs.table import unique_names
from kmdash.results.study import Study
from kmdash.ui import fields, show, state

_KINDS = {"dates": "Start and end dates", "activity": "An activity log"}


def query_section(study: Study) -> None:
    show.text(
        "Give your own names, run the query in your database, and upload its small result. It "
        "gives the same curves, tests and fits as the full table."
    )
    read = study.reading.choices
    groups = [] if study.reading.lifetimes is None else [split.column for split in study.splits]
    is_own = read.shape in _KINDS and not study.data.source.credit
    with st.grid(min_column_width=220):
        engines = {name: spelling.title for name, spelling in SPELLINGS.items()}
        spelling = SPELLINGS[_picked("Database", engines, "postgresql")]
        kind = _picked("The table holds", _KINDS, read.shape if is_own else None)
        table = _typed("Table", "events" if kind == "activity" else "subscriptions")
        if kind == "activity":
            days = [_typed("Column of times", (is_own and read.timestamp) or "event_at")]
        else:
            days = [
                _typed("Column of starts", (is_own and read.start) or "started_at"),
                _typed("Column of ends", (is_own and read.end) or "ended_at"),
            ]
        person = _typed("Column of people", (is_own and read.customer) or "customer_id")
        kept = [name for name in (read.event, *groups) if name in study.original.names]
        others = _typed(
            "Other columns, with commas between",
            ", ".join(filter(None, kept)) if is_own else "plan",
            "Those to group or filter by, and the status if there is one. Leave a log's amounts "
            "out, since equal payments on one day would become one.",
        )
    first = [person] if kind == "activity" else []
    if not all([table, *first, *days]):
        show.notes("Fill in the names of the table and its columns.")
        return
    columns = dict.fromkeys([*first, *days, *filter(None, map(str.strip, others.split(",")))])
    count = "" if first else unique_names([*map(str.lower, columns), "count"])[-1]
    with show.refusals():
        reduction = Reduction(tuple(columns), tuple(days), count)
        st.code(reducing_query(spelling, table, reduction), "sql")
        if person and count:
            show.text(
                "That counts each row as one person, so a renewal would look like leaving. If this "
                "second query gives any rows, join those people's renewals in a view first."
            )
            st.code(repeats_query(spelling, table, person), "sql")


def _picked(label: str, options: dict[str, str], default: str | None) -> str:
    screen, key = state.session().screen, f"query {label}"
    value: str = screen.get(key) or default or next(iter(options))
    fields.select(label, options, key, value, lambda new: screen.update({key: new}))
    return value


def _typed(label: str, default: str, help: str | None = None) -> str:
    text: str = st.text_input(label, help=help, **state.on_screen(f"query {label}", default))
    return text.strip()
