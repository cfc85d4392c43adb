"""Where data comes from: an upload, a sample, a paste or an empty table."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kmcore import DataError
from kmcore.inputs import FILE_FIELDS, TEMPLATES
from kmdash.analysis import saved
from kmdash.analysis.keeping.keeper import Keeper
from kmdash.analysis.samples import SAMPLES, empty_table, sample
from kmdash.analysis.settings import Analysis, Data, Source
from kmdash.paths import DATA_PAGE
from kmdash.results.memo import Memo
from kmdash.results.study import ProgressListener, Study
from kmdash.ui import database, fields, show, state

SHAPES = {
    "cohorts": "Cohort table",
    "durations": "Duration and event",
    "dates": "Start and end dates",
    "snapshots": "A row for each person and period",
    "activity": "Activity log",
    "life-table": "Life table",
}
_EARLIER_WORK = (
    "This is another table, so it is a new analysis. The earlier one, with its edits and "
    "choices, is under Recent in the side panel."
)


@dataclass(frozen=True, eq=False)
class Wanted:
    """An analysis to open. It holds what is done so far, since any click restarts the script."""

    make: Callable[[], Keeper]
    may_be_empty: bool
    loses_nothing: bool = False
    """It holds all the work of the open analysis."""
    made: Memo = field(default_factory=Memo)
    memo: Memo = field(default_factory=Memo)


def source_panel() -> None:
    """The controls. What they ask for is opened by `open_wanted`, where progress can be seen."""
    source = state.analysis().data.source
    if source.credit and not state.analysis().data.second:  # A sample.
        _ways_in()
        return
    # Each source has its own fold, so that it closes once other data is open.
    with st.expander("Open other data", icon=":material/folder_open:", key=f"ways {source.token}"):
        _ways_in()


def _ways_in() -> None:
    uploader(
        "Your data",
        _want_file,
        help="CSV, Excel, .ods, JSON or Parquet, also zipped; or a saved analysis.",
    )
    fields.select(
        "Sample",
        list(SAMPLES),
        "sample",
        None,
        lambda name: want(partial(sample, name), has_copy=True),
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
    database.open_button(want)


def uploader(label: str, use: Callable[[Source], None], help: str | None = None) -> None:
    """A drop zone that hands its file over and is empty again."""
    key = f"upload {label} {st.session_state.get('uploads', 0)}"

    def take() -> None:
        file = st.session_state[key]
        if not isinstance(file, UploadedFile):  # A click during the read sends the taken one again.
            return
        use(Source(file.name, file.getvalue()))
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        if context := get_script_run_ctx():  # Streamlit would keep every file until the visit ends.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(label, key=key, on_change=take, help=help)


def want(make: Callable[[], Analysis], has_copy: bool = False, may_be_empty: bool = False) -> None:
    """Open a new analysis. With `has_copy`, nothing is lost with it until it is changed."""
    store = state.session().store
    st.session_state["wanted"] = Wanted(lambda: Keeper(make(), store, has_copy), may_be_empty)


def want_changed(make: Callable[[], Analysis], memo: Memo, loses_nothing: bool) -> None:
    """Open the analysis with other tables. `make` may leave what it works out in `memo`."""
    store = state.session().store
    st.session_state["wanted"] = Wanted(
        lambda: Keeper(make(), store), True, loses_nothing, memo=memo
    )


def want_kept(reopen: Callable[[], Keeper]) -> None:
    st.session_state["wanted"] = Wanted(reopen, may_be_empty=True)


def open_wanted() -> None:
    """Read the new data first, so that a file that cannot be read leaves the work untouched."""
    wanted: Wanted | None = st.session_state.get("wanted")
    if wanted is None:
        return
    session = state.session()
    try:
        keeper = wanted.made(wanted.make)
        if has_data := not keeper.analysis.data.source.is_left_out:
            _read(keeper, wanted)
    except DataError as error:
        session.refusal = f"{error} Your current work is unchanged."
    else:
        if not has_data:
            session.without_data, session.refresh = keeper.analysis, None
        # A run that a click has overtaken stops at its next look at the session state.
        elif "wanted" in st.session_state and session.memo is not wanted.memo:
            _move_to(keeper, wanted)
    st.session_state.pop("wanted", None)


def read_with_progress() -> None:
    try:
        with show.progress() as report:
            _ = replace(state.study(), progress=ProgressListener(report)).reading
    except DataError as error:  # Kept work is the only kind that is opened before it is read.
        session, name = state.session(), state.analysis().data.source.name
        session.start_afresh()
        session.notice = f"“{name}” is still kept, but cannot be read. {error}"


def ask_and_explain() -> None:
    session = state.session()
    if session.refusal:
        show.problem(session.refusal)
        session.refusal = ""
    if session.proposed:
        _discard_dialog(session.proposed)


def download_analysis(label: str) -> None:
    study, keeper = state.study(), state.session().keeper

    def make() -> bytes:
        file = saved.dump(study.settled)
        keeper.copy = study.analysis
        return file

    name = study.data.source.name.rsplit(".", 1)[0] + saved.SUFFIX
    show.download(label, make, name, mime="application/octet-stream", icon=":material/save:")


def _want_file(source: Source) -> None:
    if saved.is_saved(source):
        want(partial(saved.load, source.data), has_copy=True, may_be_empty=True)
    else:
        want(partial(Analysis.of, source), has_copy=True)


def _read(keeper: Keeper, wanted: Wanted) -> None:
    with show.progress() as report:
        study = Study(keeper.analysis, wanted.memo, ProgressListener(report))
        _ = study.reading
    if not (len(study.table) or study.table.question or wanted.may_be_empty):
        raise DataError(
            f"“{study.data.source.name}” has headings but no rows. To fill in a table here, "
            "choose Type where you open data in the side panel."
        )


def _move_to(keeper: Keeper, wanted: Wanted) -> None:
    session, data, memo = state.session(), state.analysis().data, wanted.memo
    if wanted.loses_nothing:
        session.accept(state.Proposal(keeper, memo))
    elif (keeper.analysis.data.source, keeper.analysis.data.second) != (data.source, data.second):
        session.propose(state.Proposal(keeper, memo))
    elif _has_work_on_its_table(data):  # Another sheet or separator of the same file.
        session.keeper.wait()
        notice = _EARLIER_WORK if session.keeper.status == "kept" else ""
        session.propose(state.Proposal(keeper, memo, notice))
    else:
        state.change("choices", keeper.analysis.data.choices)
        session.memo, session.screen = memo, {}


def _has_work_on_its_table(data: Data) -> bool:
    return data.is_edited or data.choices != data.choices.only(FILE_FIELDS)


@st.dialog("Discard your work?", on_dismiss=lambda: state.session().decline())
def _discard_dialog(proposal: state.Proposal) -> None:
    session = state.session()
    show.text(
        f"Your work on “{session.analysis.data.source.name}” is not being kept. Unless you save "
        "it as a file, it is lost when you continue."
    )
    with st.container(horizontal=True):
        if st.button("Go back", type="primary"):
            session.decline()
            st.rerun()
        download_analysis("Save it")
        if st.button("Discard and continue"):
            session.accept(proposal)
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
            want(partial(empty_table, shape), has_copy=True)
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
