"""One visitor's state. The analysis is the single truth; widgets only show and change it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmcore.inputs import Edits
from kmdash.analysis.samples import sample
from kmdash.analysis.settings import Analysis
from kmdash.results.memo import Memo
from kmdash.results.study import Study


@dataclass(eq=False)
class Session:
    analysis: Analysis = field(default_factory=lambda: sample("TV show"))
    memo: Memo = field(default_factory=Memo)
    saved_edits: Edits = field(default_factory=Edits)
    """The edits as they were when last downloaded or opened."""
    proposed: tuple[Analysis, Memo] | None = None
    """What would replace unsaved edits, while the user is being asked."""
    refusal: str = ""
    """Why the last file was not opened."""
    presenting: bool = False
    screen: dict[str, Any] = field(default_factory=dict)
    """Open lessons and the like, which are no part of the analysis and go when the data does."""

    @property
    def has_unsaved_edits(self) -> bool:
        edits = self.analysis.data.edits
        typed_or_deleted = bool(edits.cells or edits.deleted)
        return typed_or_deleted and edits != self.saved_edits

    def propose(self, analysis: Analysis, memo: Memo) -> None:
        """Move to another analysis, once the user agrees if that costs edits."""
        self.proposed = (analysis, memo)
        if not self.has_unsaved_edits:
            self.accept()

    def accept(self) -> None:
        if self.proposed:
            (self.analysis, self.memo), self.proposed = self.proposed, None
            self.saved_edits, self.refusal, self.screen = self.analysis.data.edits, "", {}

    def decline(self) -> None:
        self.proposed = None

    def mark_saved(self) -> None:
        self.saved_edits = self.analysis.data.edits


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    current: Session = st.session_state["session"]
    return current


def analysis() -> Analysis:
    return session().analysis


def study() -> Study:
    return Study(session().analysis, session().memo)


def change(path: str, value: Any) -> None:
    session().analysis = analysis().set(path, value)


def control(
    key: str, value: Any, apply: Callable[[Any], None], options: Iterable[object] = ()
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and call `apply` with a new one.

    The browser rebuilds a widget on another page or with other `options`, so then it is told its
    value again. Telling it on every run would wipe out what someone is typing.
    """
    context, state = get_script_run_ctx(), st.session_state
    situation = (context and context.page_script_hash, tuple(options))
    shown_in = state.setdefault("controls shown in", {})
    if key not in state or state[key] != value or shown_in.get(key) != situation:
        state[key], shown_in[key] = value, situation

    def on_change() -> None:
        nonlocal value
        before, value = value, state[key]
        # A message sent during a page switch reports all the old page's widgets as changed.
        if before not in (value, tuple(value) if isinstance(value, list) else value):
            apply(value)

    return {"key": key, "on_change": on_change}


def bind(path: str, shown: Any = ..., options: Iterable[object] = ()) -> dict[str, Any]:
    """Arguments that tie a widget to a setting. `shown` stands in where that is "work it out"."""
    value = analysis().get(path) if shown is ... else shown
    return control(path, value, lambda new: change(path, new), options)


def on_screen(key: str, default: Any, options: list[Any] | None = None) -> dict[str, Any]:
    """Arguments that tie a widget to what is on screen, kept across pages."""
    value = session().screen.get(key, default)
    if options is not None and value not in options:
        value = default
    return control(key, value, lambda new: session().screen.update({key: new}), options or ())
