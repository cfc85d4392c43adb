"""What surrounds every page: styles, scripts, the side panel and word of what is kept."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from kmdash.figures.screen.layout import POINTING_SCRIPT
from kmdash.findings import markup
from kmdash.ui import (
    arrival,
    database,
    editor,
    groups_panel,
    keeping_status,
    naming_panel,
    presenting,
    recent,
    refreshing,
    session_cleanup,
    show,
    sources,
    state,
    window,
)
from kmdash.ui.frame import PageEnds

_HERE = Path(__file__).parent
ICON = _HERE / "icon.svg"


def _text_of(*names: str) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


_STYLE = markup.STYLE + _text_of("screen.css", "keeping.css")
_SCRIPTS = [
    _text_of(name)
    for name in ("keeping.js", "downloads.js", "sorting.js", "escape.js", "window.js")
]


def run(page: st.Page, pages: dict[str, st.Page]) -> None:
    """Show `page`, which is one of `pages` or another address of the first."""
    if "session" not in st.session_state:
        st.session_state["session"] = arrival.new_session(at_front_page=not page.url_path)
    session = state.session()
    session_cleanup.watch(session)
    editor.collect_edits()
    if session.analysis.view.page != (name := page.url_path or next(iter(pages))):
        session.presenting = None  # The browser's Back button leaves too.
    st.html(f"<style>{_STYLE}</style>")
    st.logo(str(ICON))
    with st.container(key="invisible"):
        for script in (*_SCRIPTS, POINTING_SCRIPT, presenting.SCRIPT):
            st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        keeping_status.connect_script()
        window.connect_script()
        editor.acknowledge_edits()

    with st.sidebar:
        ways_in = st.container()  # Filled once it is known which data is open.
        recent.recent_panel()
    with st.container():
        sources.open_wanted()
        _follow_page(name, pages)
        sources.read_with_progress()
        with ways_in:
            database.refresh_button(refreshing.refresh_with)
            sources.source_panel()
        sources.ask_and_explain()
        keeping_status.show_warnings()
        if not session.presenting:
            refreshing.changes_card()

    study = state.study()
    # One spinner for the whole page: it shows after half a second, however the work is divided.
    with st.container(key="working").spinner("Working it out…"):
        if refreshing.is_asking():
            return
        if study.reading.lifetimes is None and not study.table_without_curve:
            session.presenting = None
        if session.presenting:
            presenting.presentation(session.presenting, study)
            return
        if study.reading.lifetimes is not None:
            with st.sidebar:
                groups_panel.groups_panel(study)
                naming_panel.naming_panel(study)
        with show.refusals(), suppress(PageEnds):
            page.run()


def _follow_page(name: str, pages: dict[str, st.Page]) -> None:
    """Go to the page of a reopened analysis, or else note the page in the analysis."""
    session = state.session()
    destination, session.destination = session.destination, None
    if destination in pages and destination != name:
        st.switch_page(pages[destination], query_params=arrival.address_of(session))
    if session.analysis.view.page != name:
        state.change("page", name)
