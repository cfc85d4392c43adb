"""Takes in the patches that outbox.js sends, once each and in order, on whichever page is open."""

from dataclasses import dataclass, field
from threading import Lock
from uuid import uuid4

import streamlit as st

from kmdash.analysis.editing import Patch, patched
from kmdash.results.study import Study
from kmdash.ui import state
from kmdash.ui.editor.component import message_from, mount
from kmdash.ui.editor.tables import Editable, editable_tables


@dataclass
class Inbox:
    address: str = field(default_factory=lambda: uuid4().hex)
    """After a restart the browser repeats its last message, which may be long out of date."""
    seen: int = 0
    """The highest patch number that has arrived."""
    applied: dict[str, int] = field(default_factory=dict)
    """The highest number applied to each table. A patch for another table waits for that table."""
    lock: Lock = field(default_factory=Lock)
    """An interrupted run goes on for a moment beside the new one."""


def inbox() -> Inbox:
    current: Inbox = st.session_state.setdefault("editor inbox", Inbox())
    return current


def collect_edits() -> bool:
    """This runs first on every page. Says whether it applied any patch."""
    box, message = inbox(), message_from("outbox")
    if message.get("to") != box.address:
        return False
    patches: list[Patch] = message["patches"]
    with box.lock:
        new = [patch for patch in patches if patch["number"] > box.applied.get(patch["table"], 0)]
        if not new:
            return False
        tables = editable_tables(state.study())
        for table in tables:
            if due := [patch for patch in new if patch["table"] == table.key]:
                _apply(due, state.study(), table)
                box.applied[table.key] = due[-1]["number"]
        box.seen = max(box.seen, new[-1]["number"])
        return any(patch["table"] == table.key for patch in new for table in tables)


def acknowledge_edits() -> None:
    """From here on the browser no longer holds what has been applied."""
    box = inbox()
    mount("outbox", {"address": box.address, "seen": box.seen, "applied": dict(box.applied)})


def note_reading(study: Study) -> None:
    """Spares `_apply` reading a large table again only to learn its columns."""
    state.session().screen["editor pins"] = (study.data.choices, study.reading.pinned())


def _apply(patches: list[Patch], study: Study, table: Editable) -> None:
    edits = patched(table.edits, patches, table.original)
    if edits == table.edits:
        return
    # From the first edit on, a slip of the finger must not change which columns are read.
    noted = state.session().screen.get("editor pins", ())
    state.change("choices", noted[1] if study.data.choices in noted else study.reading.pinned())
    state.change(table.path, edits)
