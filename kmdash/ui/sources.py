"""Where data comes from: an upload, a sample, a paste or an empty table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kmcore import DataError
from kmcore.inputs import TEMPLATES
from kmdash.analysis import saved
from kmdash.analysis.samples import SAMPLES, empty_table, sample
from kmdash.analysis.settings import Analysis, Source
from kmdash.paths import DATA_PAGE
from kmdash.results.memo import Memo
from kmdash.results.study import ProgressListener, Study
from kmdash.ui import fields, show, state

Wanted = Callable[[], Analysis]

SHAPES = {
    "cohorts": "Cohort table",
    "durations": "Duration and event",
    "dates": "Start and end dates",
    "snapshots": "A row for each person and period",
    "activity": "Activity log",
    "life-table": "Life table",
}


def source_panel() -> Wanted | None:
    """The controls. What they ask for is opened by the caller, where progress can be seen."""
    uploader(
        "Your data",
        _from_file,
        help="CSV, Excel, .ods, JSON or Parquet, also zipped; or a saved analysis.",
    )
    fields.select(
        "Sample",
        list(SAMPLES),
        "sample",
        None,
        lambda name: want(partial(sample, name)),
        "Or try a sample",
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Paste", width="stretch"):
            _paste_dialog()
        if st.button("Type", width="stretch"):
            _typing_dialog()
        if st.button("Templates", width="stretch"):
            _templates_dialog()
    wanted: Wanted | None = st.session_state.get("wanted")
    return wanted


def uploader(label: str, make: Callable[[Source], Analysis], help: str | None = None) -> None:
    """A drop zone that hands its file over and is empty again."""
    key = f"upload {label} {st.session_state.get('uploads', 0)}"

    def take() -> None:
        file: UploadedFile | None = st.session_state[key]
        if file is None:
            return
        want(partial(make, Source(file.name, file.getvalue())))
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        if context := get_script_run_ctx():  # Streamlit would keep every file until the visit ends.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(label, key=key, on_change=take, help=help)


def want(make: Wanted) -> None:
    st.session_state["wanted"] = make


def open_analysis(make: Wanted) -> None:
    """Read the new data first, so that a file that cannot be read leaves the work untouched."""
    session, memo = state.session(), Memo()
    try:
        with show.progress() as report:
            study = Study(make(), memo, ProgressListener(report))
            _ = study.reading
    except DataError as error:
        session.refusal = f"{error} Your current work is unchanged."
    else:
        session.propose(study.analysis, memo)
    del st.session_state["wanted"]  # Only now, so that a click during a long read loses nothing.


def read_with_progress() -> None:
    with show.progress() as report:
        _ = replace(state.study(), progress=ProgressListener(report)).reading


def ask_and_explain() -> None:
    session = state.session()
    if session.refusal:
        show.problem(session.refusal)
        session.refusal = ""
    if session.proposed:
        _discard_dialog()


def download_edited(label: str) -> None:
    study = state.study()
    show.download_csv(
        label, lambda: study.table.frame(), "edited data", on_click=state.session().mark_saved
    )


def _from_file(source: Source) -> Analysis:
    return saved.load(source.data) if saved.is_saved(source) else Analysis.of(source)


@st.dialog("Discard your edits?", on_dismiss=lambda: state.session().decline())
def _discard_dialog() -> None:
    session = state.session()
    show.text(
        f"Your edits to “{session.analysis.data.source.name}” have not been downloaded or saved."
    )
    with st.container(horizontal=True):
        if st.button("Keep my edits", type="primary"):
            session.decline()
            st.rerun()
        download_edited("Download them")
        if st.button("Discard and continue"):
            session.accept()
            st.rerun()


@st.dialog("Paste from a spreadsheet", width="medium")
def _paste_dialog() -> None:
    with st.form("paste", border=False):
        text = st.text_area("Copy the cells with their headings, and paste them here.", height=260)
        if st.form_submit_button("Use this data", type="primary") and text.strip():
            want(partial(Analysis.of, Source("Pasted data", text.encode(errors="replace"))))
            st.rerun()


@st.dialog("Type into an empty table")
def _typing_dialog() -> None:
    kinds = {
        "cohorts": "A row for each cohort: how many were still there in each period",
        "durations": "A row for each person: how long, and 1 if they left or 0 if not",
    }
    for shape, description in kinds.items():
        if st.button(description, width="stretch", wrap=True):
            want(partial(empty_table, shape))
            st.switch_page(DATA_PAGE)


@st.dialog("Templates")
def _templates_dialog() -> None:
    st.write("Most exports work as they are. To start from scratch, fill in one of these.")
    for shape, template in TEMPLATES.items():
        show.download(
            SHAPES[shape],
            template.encode,
            f"{shape} template.csv",
            mime="text/csv",
            width="stretch",
        )
