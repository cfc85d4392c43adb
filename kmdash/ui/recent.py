"""Recent analyses, to reopen, rename or delete; where they are kept; and the choice not to."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

import streamlit as st

from kmcore import DataError
from kmdash.analysis.keeping.disk import BROWSER_LIMIT
from kmdash.analysis.keeping.keeper import Keeper, finish_writing
from kmdash.analysis.keeping.store import Store, Summary
from kmdash.ui import arrival, browser_cookie, keeping_status, show, sources, state

_ON_A_PAGE = 5
_MEANWHILE = (
    "You are asked before changed work is discarded, but it is gone two minutes after the "
    "connection is. To hold on to it, use Save analysis on the Share page."
)


def recent_panel() -> None:
    with st.container(
        key="keeping", horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False
    ):
        keeping_status.status_line()
        if store := state.session().store:
            if st.button("Recent", icon=":material/history:", type="tertiary"):
                state.session().screen.pop("deleting", None)
                _recent_dialog(store)
        elif st.button("Why?", type="tertiary"):
            _why_dialog()


@st.dialog("Work is not being kept")
def _why_dialog() -> None:
    if arrival.server_keeps_work():
        reason = "Work is kept by means of a cookie, which this browser did not send."
    else:
        reason = "This server writes nothing to disk until whoever runs it sets KMDASH_HOME."
    show.text(reason, _MEANWHILE)


@st.dialog("Recent analyses", width="medium", on_dismiss="rerun")
def _recent_dialog(store: Store) -> None:
    finish_writing(store)
    if refusal := state.session().screen.pop("recent refusal", ""):
        show.problem(refusal)
    ids, rows, first = store.ids(), st.container(gap="xsmall"), 0
    if len(ids) > _ON_A_PAGE:
        first = (st.pagination(-(-len(ids) // _ON_A_PAGE)) - 1) * _ON_A_PAGE
    with rows:
        for id in ids[first : first + _ON_A_PAGE]:
            _row(store, id)
        if not ids:
            show.text("Nothing is kept yet. Your own data, and samples you change, appear here.")
    st.toggle(
        "Keep my work as I go",
        **state.control("keep my work", store.is_keeping, partial(_apply, store.set_keeping)),
    )
    place = f"in {store.folder}" if browser_cookie.visitor_is_local() else "on the server"
    show.notes(
        f"Work is kept {place}, data included, and only this browser can open it. It takes "
        f"{_size(store.size())} of the {BROWSER_LIMIT >> 30} GB allowed."
    )
    if not store.is_keeping:
        show.notes(
            f"Nothing more is written, and what is listed stays until you delete it. {_MEANWHILE}"
        )


def _row(store: Store, id: str) -> None:
    session, summary = state.session(), store.summary(id)
    is_open = id == session.keeper.slot.id
    with st.container(key=f"recent-{id}", border=True, gap="xxsmall"):
        if session.screen.get("deleting") == id:
            _confirm_deleting(store, id, summary, is_open)
            return
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.text_input(
                show.plain(f"Name of {summary.name}"),
                label_visibility="collapsed",
                max_chars=300,
                icon=":material/edit:",
                disabled=bool(summary.problem),
                **state.control(f"name of {id}", summary.name, partial(_apply, store.rename, id)),
            )
            if st.button("Open", key=f"open {id}", disabled=is_open or bool(summary.problem)):
                sources.want_kept(partial(Keeper.reopen, store, id))
                st.rerun()
            st.button(
                "Delete",
                key=f"delete {id}",
                on_click=session.screen.update,
                args=[{"deleting": id}],
            )
        show.notes(summary.problem or _details(summary, is_open))


def _confirm_deleting(store: Store, id: str, summary: Summary, is_open: bool) -> None:
    session = state.session()
    show.text(f"Delete “{summary.name}”, with its edits and the kept copy of its data?")
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Delete for good", type="primary"):
            if is_open:
                session.start_afresh()
            _apply(store.delete, id)
            st.rerun(scope="app" if is_open else "fragment")
        st.button("Cancel", on_click=session.screen.pop, args=["deleting", None])


def _apply(change: Callable[..., None], *arguments: object) -> None:
    session = state.session()
    try:
        change(*arguments)
    except DataError as error:
        session.screen["recent refusal"] = str(error)
    session.keeper.keep(session.analysis)  # It may now be allowed, or have room.


def _details(summary: Summary, is_open: bool) -> str:
    behind = timedelta(minutes=st.context.timezone_offset or 0)
    used = datetime.fromtimestamp(summary.used, UTC) - behind
    details = ["Open in this tab" if is_open else f"{used.day} {used:%B %Y, %H:%M}"]
    if summary.file not in summary.name:
        details.append(summary.file)
    if summary.is_edited:
        details.append("with edits")
    return " · ".join([*details, _size(summary.size)])


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{-(-size // 2**10)} kB"
