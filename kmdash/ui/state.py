"""One visitor's state. The analysis is the single truth; widgets only show and change it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmdash.analysis.keeping.keeper import Keeper
from kmdash.analysis.keeping.store import Store
from kmdash.analysis.samples import sample
from kmdash.analysis.settings import Analysis
from kmdash.refresh.changes import Changes
from kmdash.refresh.matching import Refresh
from kmdash.results.memo import Memo
from kmdash.results.study import Study

FIRST_SAMPLE = "TV show"


@dataclass(eq=False)
class Refreshed:
    """What a refresh replaced, and with what."""

    earlier: Keeper
    analysis: Analysis
    changes: Changes
    is_dismissed: bool = False


@dataclass(frozen=True, eq=False)
class Proposal:
    """An analysis that has been read, and is ready to take the place of the open one."""

    keeper: Keeper
    memo: Memo = field(default_factory=Memo)
    notice: str = ""
    refreshed: Refreshed | None = None


@dataclass
class _Widget:
    """How a control was last shown."""

    name: str
    value: Any
    situation: object = None
    was_used: bool = False
    generation: int = 0
    """A setting that changes in any other way than by its widget gets a new widget."""

    @property
    def key(self) -> str:
        return f"{self.name} #{self.generation}" if self.generation else self.name


class Session:
    def __init__(self, analysis: Analysis | None = None, store: Store | None = None) -> None:
        self.store = store
        """Where this browser's work is kept, if it can be."""
        self.keeper = Keeper(analysis or sample(FIRST_SAMPLE), store, has_copy=True)
        self.memo = Memo()
        self.proposed: Proposal | None = None
        """What would replace work that is not kept, while the user is being asked."""
        self.without_data: Analysis | None = None
        """Saved settings, while the user is asked for their data."""
        self.refresh: Refresh | None = None
        """New data, while the user is asked about it."""
        self.refreshed: Refreshed | None = None
        self.refusal = ""
        """Why the last file was not opened."""
        self.notice = ""
        """What happened to the user's work. It shows until it is dismissed."""
        self.warnings_shown = ("", "")
        self.destination: str | None = None
        """The page to go to, by its name."""
        self.presenting: str | None = None
        """While presenting, the topic to show if there are no pins."""
        self.screen: dict[str, Any] = {}
        """Open lessons and the like, which are no part of the analysis and go with the data."""

    @property
    def analysis(self) -> Analysis:
        return self.keeper.analysis

    @analysis.setter
    def analysis(self, analysis: Analysis) -> None:
        # Callbacks and fragments run without the shell, so this is where a change is kept.
        self.keeper.keep(analysis)

    def propose(self, proposal: Proposal) -> None:
        """Move to another analysis, once the user agrees if that costs any work."""
        self.keeper.wait()
        if self.keeper.is_at_risk:
            self.proposed = proposal
        else:
            self.accept(proposal)

    def accept(self, proposal: Proposal) -> None:
        self.keeper, self.memo, self.notice = proposal.keeper, proposal.memo, proposal.notice
        self.proposed, self.refusal, self.screen = None, "", {}
        self.refreshed = proposal.refreshed
        self.refresh = self.without_data = None
        has_page = self.keeper.was_kept or self.refreshed
        self.destination = self.analysis.view.page if has_page else None
        self.keeper.keep(self.analysis)

    def decline(self) -> None:
        self.proposed = None

    def start_afresh(self) -> None:
        self.accept(Proposal(Keeper(sample(FIRST_SAMPLE), self.store, has_copy=True)))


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
    name: str, value: Any, apply: Callable[[Any], None], options: Iterable[object] = ()
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and call `apply` with a new one.

    The browser rebuilds a widget on another page or with other `options`, so then it is told its
    value again. Telling it on every run would wipe out what someone is typing.
    """
    context, state = get_script_run_ctx(), st.session_state
    situation = (context and context.page_script_hash, tuple(options))
    widget: _Widget = state.setdefault("widgets", {}).setdefault(name, _Widget(name, value))
    if widget.key in state and widget.value != value and not widget.was_used:
        # A click that is on its way still carries the old value, which would undo the change.
        widget.generation += 1
    key = widget.key
    if key not in state or state[key] != value or widget.situation != situation:
        state[key] = value
    widget.value, widget.situation, widget.was_used = value, situation, False

    def on_change() -> None:
        nonlocal value
        before, value = value, state[key]
        # A message sent during a page switch reports all the old page's widgets as changed.
        if before not in (value, tuple(value) if isinstance(value, list) else value):
            widget.was_used = True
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
