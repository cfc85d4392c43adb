"""The cards of the Share page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

import streamlit as st

from kmdash.analysis import saved
from kmdash.exports.contents import file_stem
from kmdash.exports.report import report
from kmdash.exports.snippet import data_files, snippet
from kmdash.findings import markup
from kmdash.refresh.settings_alone import settings_alone
from kmdash.results.life_tables import life_tables
from kmdash.results.study import Study
from kmdash.ui import refreshing, show, sources
from kmdash.ui.share_picture import picture_panel

_OFFICE = "application/vnd.openxmlformats-officedocument"


def documents(study: Study) -> None:
    # These two libraries are slow to import, and most visits need neither.
    def slides() -> bytes:
        from kmdash.exports.deck.presentation import deck

        return deck(study)

    def sheets() -> bytes:
        from kmdash.exports.workbook import workbook

        return workbook(study)

    name, (first, second, third) = file_stem(study), st.columns(3)
    with (
        first,
        _card(
            "Report",
            "Live charts and tables, in one file. Opens offline, and prints.",
            True,
        ),
    ):
        show.download(
            "HTML report", lambda: report(study), f"{name}.html", mime="text/html", type="primary"
        )
    with (
        second,
        _card("Slides", "A slide for each finding, with charts that you can edit.", True),
    ):
        kind = f"{_OFFICE}.presentationml.presentation"
        show.download("PowerPoint deck", slides, f"{name}.pptx", mime=kind, type="primary")
    with (
        third,
        _card("Numbers", "A sheet for each finding, unrounded.", True),
    ):
        kind = f"{_OFFICE}.spreadsheetml.sheet"
        show.download("Excel workbook", sheets, f"{name}.xlsx", mime=kind, type="primary")


def picture_card(study: Study) -> None:
    with _card("The chart as a picture", "PNG is 3,600 pixels wide. SVG stays sharp at any size."):
        picture_panel(study)


def save_card(study: Study) -> None:
    with _card("Save the analysis", "With your pins, edits and settings. Upload it to carry on."):
        show.text(saved.NOTICE)
        sources.download_analysis("Save analysis")
        show.notes("For a colleague or for git: the pins and settings, with no row or typed cell.")
        show.download(
            "Save without the data",
            lambda: saved.dump(settings_alone(study)),
            f"{study.data.source.name.rsplit('.', 1)[0]} settings{saved.SUFFIX}",
            mime="application/octet-stream",
            icon=":material/save:",
        )


def replace_card() -> None:
    with _card("Next month's export", "Refreshes every pin, says what changed, and can be undone."):
        sources.uploader("Replace the data, keep the settings", refreshing.refresh_with)
        refreshing.undo_button("undo on share")


def code_section(study: Study) -> None:
    with show.fold("Reproduce the numbers in Python", ":material/code:") as fold:
        if not fold.open:
            return
        code, files = snippet(study), data_files(study.data)
        st.code(
            code, language="python", height=420 if len(code) > 4000 else "content", wrap_lines=True
        )
        if study.data.is_edited:
            show.notes("The script contains the cells that you typed.")
        with st.container(horizontal=True):
            show.download("Python script", code.encode, "reproduce.py", mime="text/x-python")
            for (name, source), which in zip(files.items(), ("data", "second"), strict=False):
                show.download(f"The {which} file that it reads", partial(bytes, source.data), name)
            show.download_csv(
                "Life tables, every step", lambda: life_tables(study.measured), "life tables"
            )


@contextmanager
def _card(title: str, text: str, level: bool = False) -> Iterator[None]:
    """With `level`, cards side by side are as high as each other."""
    height: Literal["stretch", "content"] = "stretch" if level else "content"
    with st.container(border=True, height=height, vertical_alignment="distribute"):
        st.html(markup.title(title, 3) + markup.notes([text]))
        yield
