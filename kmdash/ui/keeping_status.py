"""Tells the page whether its work is kept.

Writes end after the script does, and fragments and downloads run without the shell. So the
script cannot know, and keeping.js asks instead.
"""

from urllib.parse import urlencode

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmdash.analysis.keeping.keeper import Status
from kmdash.ui import arrival, session_cleanup, show, state
from kmdash.ui.browser_cookie import visitor_is_local

_COPY = (
    "This analysis was changed in another tab, so your work here goes on as a copy. Both are "
    "under Recent in the side panel."
)


def connect_script() -> None:
    """What keeping.js needs: the session to ask about, and a button that runs the page again."""
    if context := get_script_run_ctx():
        st.html(f'<i id="km-session" data-id="{context.session_id}"></i>')
    st.button("Run again", key="run-again")


def status_line() -> None:
    """Every status is in the page, and keeping.css shows the one that holds."""
    texts: dict[Status, str] = {
        "ready": "Changes will be kept",
        "keeping": "Keeping…",
        "kept": "Kept on this computer" if visitor_is_local() else "Kept on the server",
        "unkept": "Not being kept",
    }
    spans = "".join(f'<span class="km-{status}">{text}</span>' for status, text in texts.items())
    st.html(f'<p class="km-keeping">{spans}</p>')


def show_warnings() -> None:
    session = state.session()

    def dismiss() -> None:
        session.notice, session.keeper.became_copy = "", False

    session.warnings_shown = problem, notice = _warnings(session)
    if problem:
        st.warning(show.plain(problem), icon=":material/warning:")
    if notice:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info(show.plain(notice), icon=":material/info:")
            st.button("Dismiss", type="tertiary", on_click=dismiss)


def _warnings(session: state.Session) -> tuple[str, str]:
    problem = session.keeper.problem
    if problem:
        problem = (
            f"This analysis is not being kept. {problem} You can save it as a file on the Share "
            "page, or delete others under Recent."
        )
    return problem, _COPY if session.keeper.became_copy else session.notice


def answer(request: Request) -> Response:
    """Only the tab itself knows its session's id."""
    id = request.headers.get("x-session", "")
    session = session_cleanup.find(id)
    status: dict[str, object] = {"ended": True}
    if session:
        status = {
            "isWriting": session.keeper.is_writing,  # First: what follows may depend on its end.
            "connected": runtime.get_instance().is_active_session(id),
            "status": session.keeper.status,
            "atRisk": session.keeper.is_at_risk,
            "address": urlencode(arrival.address_of(session)),
            "hasNews": _warnings(session) != session.warnings_shown,
        }
    return JSONResponse(status, headers={"cache-control": "no-store"})
