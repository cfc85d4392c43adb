"""Put findings, charts and messages on the page, with users' text kept as text."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kmcore import DataError
from kmcore.safe_csv import to_csv
from kmdash.figures.chart import Chart, Key
from kmdash.figures.narrow import narrowed
from kmdash.figures.screen.layout import chart_config
from kmdash.figures.screen.legend import legend_html
from kmdash.figures.screen.render import to_plotly
from kmdash.findings import markup
from kmdash.findings.finding import Finding, TextTable
from kmdash.ui import window

MANY_ROWS = 200_000
"""Beyond this, fitting a model of several columns takes long enough to need a progress bar."""
TYPING_PAUSE = "600ms"
"""Text is taken after this pause in typing, so that a reload without Enter does not lose it."""

# Markdown reads these marks in pairs, and only a backslash stops that.
_PAIRED = re.compile(r"[*`~$]|(?<![^\W_])_|_(?![^\W_])")
_DIRECTIVE = re.compile(r":(?=\S*[\[{])")  # As in :red[text].
# These are markup only in one piece: links, tags, entities, icons, arrows, and a line's opening.
_JOINTS = re.compile(
    r"(?<=[:<&\]\[])(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[->~])(?=[-=>])|^(?=[-+*#>_\[]|\d+[.)])", re.I
)


def plain(text: str) -> str:
    """Text that shows as typed in a label, caption or alert, all of which read Markdown.

    A screen reader is given a label as it is, so backslashes are a last resort.
    """
    text = _JOINTS.sub("\N{WORD JOINER}", " ".join(text.split())).replace("\\", "\\\\")
    marks = Counter(_PAIRED.findall(text))
    text = _DIRECTIVE.sub(r"\\:", text)
    return _PAIRED.sub(lambda mark: f"\\{mark[0]}" if marks[mark[0]] > 1 else mark[0], text)


def problem(message: str) -> None:
    st.error(plain(message), icon=":material/error:")


@contextmanager
def refusals() -> Iterator[None]:
    """What the data does not allow becomes a sentence, and the rest of the page goes on."""
    try:
        yield
    except DataError as error:
        st.info(plain(str(error)), icon=":material/info:")


def heading(text: str, level: int = 2) -> None:
    st.html(markup.title(text, level))


def text(*paragraphs: str) -> None:
    st.html("".join(map(markup.paragraph, paragraphs)))


def notes(*texts: str) -> None:
    if texts:
        st.html(markup.notes(texts))


def table(content: TextTable | None) -> None:
    if content:
        st.html(markup.table(content))


def legend(keys: list[Key]) -> None:
    if keys:
        st.html(legend_html(keys))


def chart(
    figure: Chart | go.Figure | None,
    key: str,
    static: bool = False,
    projector_height: float | None = None,
    **settings: Any,
) -> None:
    """In a narrow window a chart is rearranged, has its own height and cannot be dragged on."""
    if isinstance(figure, Chart) and window.is_narrow():
        figure, keys = narrowed(figure)
        legend(keys)
        projector_height, settings = None, {}
    if isinstance(figure, Chart):
        figure = to_plotly(figure, projector_height)
    if figure is not None:
        config = chart_config() | {"staticPlot": static}
        st.plotly_chart(figure, key=key, config=config, **settings)


def finding(content: Finding, key: str) -> None:
    st.html(markup.lead(content))
    chart(content.chart, key)
    notes(*content.notes)
    table(content.table)


def download(label: str, make: Callable[[], bytes], file_name: str, **settings: Any) -> None:
    """`make` runs outside the session, so it must close over plain values.

    A click may also commit a field, and the run that follows replaces `make`. So downloads.js
    presses a hidden button first, and passes the click on once its count has come back.
    Two downloads with one label on a page need a `key` each.
    """
    key = "download-" + settings.pop("key", label).encode().hex()
    clicks = st.session_state.setdefault("download clicks", Counter())
    settings = {"on_click": "ignore", "icon": ":material/download:", **settings}
    st.download_button(label, make, file_name, key=key, **settings)
    st.button(str(clicks[key]), key=f"before-{key}", on_click=clicks.update, args=([key],))


def download_csv(label: str, make: Callable[[], pd.DataFrame], name: str, **settings: Any) -> None:
    # Without the byte-order mark, Excel garbles names like 東京.
    download(label, lambda: to_csv(make(), BOM_UTF8), f"{name}.csv", mime="text/csv", **settings)


@contextmanager
def progress() -> Iterator[Callable[[float, str], None]]:
    """A bar that appears once the work first reports, and is gone afterwards."""
    place = st.empty()

    def report(share: float, doing: str) -> None:
        place.progress(min(1.0, max(0.0, share)), plain(doing))

    try:
        yield report
    finally:
        place.empty()


def fold(label: str, icon: str | None = None) -> Any:
    """An expander whose content is made only while it is open: check `.open`."""
    return st.expander(label, icon=icon, key=f"fold {label}", on_change="rerun")
