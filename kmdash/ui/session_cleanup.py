"""Gives memory back once visitors have left."""

import asyncio
import ctypes
import gc
import time
from contextlib import suppress
from weakref import WeakValueDictionary

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from kmdash.ui.state import Session

_SWEEP_SECONDS = 5

_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()


def watch(session: Session) -> None:
    if context := get_script_run_ctx():
        _sessions[context.session_id] = session


def find(session_id: str) -> Session | None:
    """The session, unless it has ended."""
    return _sessions.get(session_id)


def sweep(server: runtime.Runtime, last_seen: dict[str, float], now: float) -> bool:
    """End the sessions of those who left. Says whether there were any."""
    # Just before Streamlit forgets them, which it does without letting go of their files.
    grace = st.get_option("server.disconnectedSessionTTL") - 2 * _SWEEP_SECONDS
    ended = False
    for key in list(_sessions):
        if server.is_active_session(key):
            last_seen[key] = now
        elif now - last_seen.setdefault(key, now) > grace:
            _end(server, key)
            _sessions.pop(key, None)
            ended = True
    for key in last_seen.keys() - _sessions.keys():
        del last_seen[key]
    return ended


def _end(server: runtime.Runtime, key: str) -> None:
    """Streamlit's loop holds its last session until another visitor comes, so that is emptied."""
    info = server._session_mgr.get_session_info(key)
    server.close_session(key)
    if info:
        info.session._session_state = SessionState()
        info.session._fragment_storage.clear()


async def sweep_for_ever() -> None:
    last_seen: dict[str, float] = {}
    freed = False
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if freed:  # A turn later, when the closed sessions have shut down.
            gc.collect()
        _return_memory()  # Also what a large file's last page has freed.
        freed = sweep(runtime.get_instance(), last_seen, time.monotonic())


def _return_memory() -> None:
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError):  # Only glibc has to be asked.
        ctypes.CDLL("libc.so.6").malloc_trim(0)
