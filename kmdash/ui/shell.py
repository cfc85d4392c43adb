"""What surrounds every page: styles, the side panel and the guards on unsaved edits."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from kmdash.findings import markup
from kmdash.ui import editor, groups_panel, naming_panel, session_cleanup, show, sources, state
from kmdash.ui.frame import PageEnds

_HERE = Path(__file__).parent
ICON = _HERE / "icon.svg"
_STYLE = markup.STYLE + (_HERE / "screen.css").read_text(encoding="utf-8")
_PRESENTING = (_HERE / "presenting.css").read_text(encoding="utf-8")
_GUARD = (_HERE / "guard.js").read_text(encoding="utf-8")


def run(page: st.Page) -> None:
    session = state.session()
    session_cleanup.watch(session)
    editor.collect_edits()
    session.presenting &= page.title in ("Curves", "Compare", "Forecast")
    st.html(f"<style>{_STYLE}{_PRESENTING * session.presenting}</style>")
    st.logo(str(ICON))
    flags = st.container(key="invisible")
    flags.html(f"<script>{_GUARD}</script>", unsafe_allow_javascript=True)
    with flags:
        editor.acknowledge_edits()

    with st.sidebar:
        wanted = sources.source_panel()
    with st.container():
        if wanted:
            sources.open_analysis(wanted)
        sources.read_with_progress()
        sources.ask_and_explain()
    flags.html(f'<i id="km-{"unsaved" if session.has_unsaved_edits else "saved"}"></i>')

    study = state.study()
    # One spinner for the whole page: it shows after half a second, however the work is divided.
    with st.container(key="working").spinner("Working it out…"):
        if study.reading.lifetimes is not None and not session.presenting:
            with st.sidebar:
                groups_panel.groups_panel(study)
                naming_panel.naming_panel(study)
        with show.refusals(), suppress(PageEnds):
            page.run()
