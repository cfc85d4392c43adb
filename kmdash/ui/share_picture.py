"""The chart as PNG and SVG. The visitor's browser draws them, so the server needs none."""

from pathlib import Path

import streamlit as st

from kmdash.exports.contents import file_stem
from kmdash.exports.picture import picture
from kmdash.figures.screen.layout import figure
from kmdash.figures.screen.traces import line
from kmdash.palette import NEUTRAL
from kmdash.results.study import Study
from kmdash.ui import show

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_MARKUP = """
<button value="png">Download PNG</button><button value="svg">Download SVG</button>
<img alt="Preview of the chart as a picture" hidden>
"""


def picture_panel(study: Study) -> None:
    panel = st.components.v2.component("picture", html=_MARKUP, css=_STYLE, js=_SCRIPT)
    answered = st.session_state.get("picture", {}).get("request") or 0
    data = {"figure": picture(study), "name": file_stem(study), "answered": answered}
    panel(data=data, key="picture", on_request_change=lambda: None)
    with st.container(key="plotly-loader"):  # Hidden: it is here to make the page load plotly.js.
        show.chart(figure([line([0], [0], "", NEUTRAL)], 100), "loader", static=True)
