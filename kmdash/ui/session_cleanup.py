"""Gives memory back once visitors have left, and keeps unsaved edits through a lost connection."""

import asyncio
import ctypes
import gc
import importlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmdash.results.memo import Memo
from kmdash.ui.state import Session

GRACE_SECONDS = 120
"""How long a visitor may be gone. With unsaved edits, `server.disconnectedSessionTTL` holds."""
_SWEEP_SECONDS = 5

_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()


def watch(session: Session) -> None:
    if context := get_script_run_ctx():
        _sessions[context.session_id] = session


@asynccontextmanager
async def cleaning_up(app: st.App) -> AsyncIterator[None]:
    # Loaded while the first visitor looks at the first chart, and not on their first forecast.
    asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "scipy.optimize")
    sweeping = asyncio.create_task(_sweep_for_ever())
    yield
    sweeping.cancel()


def sweep(server: runtime.Runtime, last_seen: dict[str, float], now: float) -> bool:
    """Let go of what those who left were holding. Says whether there was any."""
    freed = False
    for key, session in list(_sessions.items()):
        if server.is_active_session(key) or key not in last_seen:
            last_seen[key] = now
        gone_for = now - last_seen[key]
        if gone_for <= GRACE_SECONDS:
            continue
        freed |= bool(session.memo)
        session.memo = Memo()
        if not session.has_unsaved_edits or gone_for > st.get_option(
            "server.disconnectedSessionTTL"
        ):
            server.close_session(key)
            del _sessions[key]
            freed = True
    for key in last_seen.keys() - _sessions.keys():
        del last_seen[key]
    return freed


async def _sweep_for_ever() -> None:
    last_seen: dict[str, float] = {}
    freed = False
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if freed:  # A turn later, when the closed sessions have shut down.
            _return_memory()
        freed = sweep(runtime.get_instance(), last_seen, time.monotonic())


def _return_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError):  # Only glibc has to be asked.
        ctypes.CDLL("libc.so.6").malloc_trim(0)
