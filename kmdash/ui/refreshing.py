"""Next month's file: its questions, what it changed, and the way back."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmcore import DataError
from kmdash.analysis.keeping.keeper import Keeper
from kmdash.analysis.settings import Source
from kmdash.findings import markup
from kmdash.refresh.changes import Changes, changes
from kmdash.refresh.doubts import FewerLeavers, Renaming
from kmdash.refresh.matching import Match, Refresh
from kmdash.results.study import ProgressListener, Study
from kmdash.ui import fields, question, show, sources, state

_MOST_BUTTONS = 6
_SCROLL = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0);"


def refresh_with(source: Source, choices: Mapping[str, Any] | None = None) -> None:
    """Put new data under the open analysis, which stays as it is until all is settled."""
    state.session().refresh = Refresh(state.study(), source, choices or {})


def is_asking() -> bool:
    """Carries a refresh forward. While it needs an answer, that takes the place of the page."""
    session = state.session()
    if session.without_data and not session.refresh:
        _ask_for_data()
        return True
    if (refresh := session.refresh) is None:
        return False
    # A setting may have changed while the file was on its way.
    current = refresh if session.without_data else replace(refresh, earlier=state.study())
    try:
        with show.progress() as report:
            match = current.match(ProgressListener(report))
        # The bar is gone, so later stages must not report to it.
        match = replace(match, study=replace(match.study, progress=ProgressListener()))
        if match.question:
            _ask(refresh, match)
            return True
        found = changes(current.earlier, match)
        if session.refresh is refresh:  # A run that a click has overtaken must not finish it twice.
            _finish(match.study, found)
    except DataError as error:
        session.refresh, session.refusal = None, f"{error} Your current work is unchanged."
    st.rerun()
    return True


def changes_card() -> None:
    session = state.session()
    refreshed, page = session.refreshed, session.analysis.view.page
    if not refreshed or refreshed.is_dismissed or page != refreshed.analysis.view.page:
        return
    found = refreshed.changes
    with st.container(border=True, key="changes"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.title("What the new data changed", 3) + markup.paragraph(found.summary))
            undo_button("undo here")
            st.button(
                "Close", type="tertiary", on_click=setattr, args=(refreshed, "is_dismissed", True)
            )
        st.html(markup.bullets(found.notes or ["Every setting carried over."]))
        st.html("".join(map(markup.table, found.tables)))
    with st.container(key="invisible-scroll"):  # The upload may have been far down the page.
        st.html(f"<script>{_SCROLL} // {id(refreshed)}</script>", unsafe_allow_javascript=True)


def undo_button(key: str) -> None:
    session = state.session()

    def undo() -> None:
        if refreshed := session.refreshed:
            back = state.Proposal(refreshed.earlier)
            is_changed = not session.keeper.has_same_work(refreshed.analysis)
            (session.propose if is_changed else session.accept)(back)
        elif store:  # The page was loaded again since.
            sources.want_kept(partial(Keeper.reopen, store, earlier))

    store, earlier = session.store, session.analysis.data.refreshed_from
    if session.refreshed or (store and store.has(earlier)):
        st.button("Undo the refresh", key=key, icon=":material/undo:", on_click=undo)


def _finish(study: Study, found: Changes) -> None:
    session = state.session()
    analysis = study.analysis.set(
        "refreshed_from", "" if session.without_data else session.keeper.slot.id
    )
    refreshed = state.Refreshed(session.keeper, analysis, found)
    proposal = state.Proposal(Keeper(analysis, session.store), study.shared, refreshed=refreshed)
    # Every setting goes along, so only other work, or edits, can be lost.
    may_lose = session.without_data or session.analysis.data.is_edited
    session.refresh = session.without_data = None
    (session.propose if may_lose else session.accept)(proposal)


def _cancel() -> None:
    session = state.session()
    session.refresh = session.without_data = None


def _ask_for_data() -> None:
    session = state.session()
    assert session.without_data is not None
    settings, source = Study(session.without_data), session.analysis.data.source

    def use(source: Source) -> None:
        session.refresh = Refresh(settings, source)

    def use_second(source: Source) -> None:
        session.without_data = settings.analysis.set("second.source", source)

    show.heading("This analysis was saved without its data", 1)
    if (second := settings.data.sources.get("second.source")) and second.is_left_out:
        show.text(f"It needs two files. First give “{second.name}”, or a later export.")
        sources.uploader("The second table", use_second)
        st.button("Cancel", on_click=_cancel)
        return
    show.text(f"It was made on “{settings.data.source.name}”. Give that file, or a later export.")
    sources.uploader("The data", use)
    with st.container(horizontal=True):
        if not source.credit:
            st.button(
                show.plain(f"Use “{source.name}”, which is open"), on_click=use, args=(source,)
            )
        st.button("Cancel", on_click=_cancel)


def _ask(refresh: Refresh, match: Match) -> None:
    def answer(change: Callable[..., Refresh], *arguments: object) -> None:
        if state.session().refresh is refresh:
            state.session().refresh = change(*arguments)

    show.heading(f"Refreshing with {(refresh.second or refresh.source).name}", 1)
    if isinstance(doubt := match.question, Renaming):
        with question.box(doubt.text):
            _renaming(doubt, partial(answer, refresh.renaming, doubt.name))
    elif isinstance(doubt, FewerLeavers):
        with question.box(doubt.text):
            st.button(
                "Use it", on_click=answer, args=(partial(replace, refresh, fewer_leavers=True),)
            )
    elif doubt:
        question.ask(doubt, match.study, partial(answer, refresh.choosing))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Cancel", on_click=_cancel)
        show.notes("Nothing is replaced until this is settled.")
    st.dataframe(match.study.table.frame(0, 8), placeholder="")


def _renaming(doubt: Renaming, answer: Callable[[str], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(doubt.candidates) > _MOST_BUTTONS:
            key = f"renaming {doubt.name}"
            fields.select("It is now", doubt.candidates, key, None, answer, "Choose", width=300)
        else:
            for place, name in enumerate(doubt.candidates):
                key = f"renaming {place} {doubt.name}"
                st.button(show.plain(name), key=key, on_click=answer, args=(name,))
        st.button(doubt.gone, key=f"gone {doubt.name}", on_click=answer, args=("",))
