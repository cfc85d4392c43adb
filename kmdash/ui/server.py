"""What the server needs before it listens.

It imports nothing slow. The dashboard's own modules, with pandas and pyarrow, load in the
background while the browser starts up.
"""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Event, Lock, Thread

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import delta_generator

from kmdash.ui.browser_cookie import BrowserCookie, is_page_load
from kmdash.ui.downloads import UncompressedDownloads, tell_large_files_apart

_PATIENCE_SECONDS = 10

first_page_shown = Event()
_loading = Lock()


def load_dashboard() -> None:
    """Call it before importing from kmdash. Two threads must not import the same modules."""
    with _loading:
        _rehearse_first_page()


@cache
def _rehearse_first_page() -> None:
    """The first reading compiles its patterns, and the first chart loads parts of plotly."""
    importlib.import_module("kmdash.ui.shell")
    importlib.import_module("kmdash.ui.topic_page")
    from kmdash.figures.curves import curves_figure
    from kmdash.figures.screen.render import to_plotly
    from kmdash.results.study import Study
    from kmdash.ui.state import Session

    to_plotly(curves_figure(Study(Session().analysis))).to_json()
    # Or every full collection, which most uploads set off, walks all that is loaded. No visitor
    # has data yet, which this would keep for ever.
    gc.freeze()


@dataclass(frozen=True)
class EarlyPlotly:
    """Middleware that lets the browser fetch plotly.js while Streamlit's own script starts."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_link(message: Message) -> None:
            if message["type"] == "http.response.start":
                for file in Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js"):
                    link = f"<./static/js/{file.name}>; rel=modulepreload"
                    MutableHeaders(scope=message).append("link", link)
            await send(message)

        await self.app(scope, receive, send_with_link if is_page_load(scope) else send)


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    tell_large_files_apart()
    # Else the first page waits while Streamlit searches every module to see if this is a console.
    delta_generator._use_warning_has_been_displayed = True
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


MIDDLEWARE = [Middleware(BrowserCookie), Middleware(EarlyPlotly), Middleware(UncompressedDownloads)]
# Beside the pages, under whatever base path they are served.
ROUTES = [Route("/{base:path}keeping-status", _keeping_status)]
