"""What the server needs before it listens.

It imports nothing slow. The dashboard's own modules, with pandas and pyarrow, load in the
background while the browser starts up.
"""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Event, Lock, Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kmdash.ui.browser_cookie import BrowserCookie
from kmdash.ui.downloads import UncompressedDownloads, tell_large_files_apart

_PATIENCE_SECONDS = 10

first_page_shown = Event()
_loading, _frozen = Lock(), Event()


def load_dashboard() -> None:
    """Call it before importing from kmdash. Two threads must not import the same modules."""
    with _loading:
        importlib.import_module("kmdash.ui.shell")
        importlib.import_module("kmdash.ui.topic_page")
        if not _frozen.is_set():  # Once, before there is any visitor's data to be kept for ever.
            gc.freeze()  # Or every full collection, which most uploads set off, walks all this.
            _frozen.set()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    tell_large_files_apart()
    Thread(target=_load_ahead, daemon=True).start()
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()


def _load_ahead() -> None:
    load_dashboard()
    # The rest loads while the first visitor looks at the chart, and not on their first upload.
    first_page_shown.wait(_PATIENCE_SECONDS)
    from kmdash.analysis import saved

    saved.schema()
    importlib.import_module("scipy.optimize")


async def _sweep() -> None:
    await asyncio.to_thread(load_dashboard)
    from kmdash.ui.session_cleanup import sweep_for_ever

    await sweep_for_ever()


def _keeping_status(request: Request) -> Response:
    load_dashboard()
    from kmdash.ui.keeping_status import answer

    return answer(request)


MIDDLEWARE = [Middleware(BrowserCookie), Middleware(UncompressedDownloads)]
# Beside the pages, under whatever base path they are served.
ROUTES = [Route("/{base:path}keeping-status", _keeping_status)]
