"""Whether the window is narrow, so that each chart is drawn once, in the form that fits."""

import streamlit as st

_KEY = "window is narrow"


def is_narrow() -> bool:
    """Until window.js says otherwise, a phone's browser is taken to have a narrow one."""
    return bool(st.session_state.get(_KEY, "Mobi" in st.context.headers.get("User-Agent", "")))


def connect_script() -> None:
    """A button that names the other width. window.js presses it if that is the true one."""
    other = "wide" if is_narrow() else "narrow"
    change = {_KEY: other == "narrow"}
    st.button(other, key=f"window-{other}", on_click=st.session_state.update, args=(change,))
