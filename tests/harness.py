"""A server and a browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Playwright

ROOT = Path(__file__).parents[1]
DASHBOARD = (sys.executable, "-m", "streamlit", "run", "app.py")
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def launch_chromium(playwright: Playwright) -> Browser:
    """The one that $CHROMIUM names, or the one on PATH, or Playwright's own."""
    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
    return port


@contextmanager
def server(
    command: Sequence[str] = DASHBOARD,
    folder: Path = ROOT,
    port: int | None = None,
    environment: Mapping[str, str] | None = None,
) -> Iterator[tuple[str, int]]:
    """Start a fresh server on loopback, give its address and process number, and kill it.

    It keeps work in a temporary folder, unless `environment` says otherwise.
    """
    port, home = port or free_port(), tempfile.TemporaryDirectory()
    flags = ["--server.port", str(port), "--server.headless", "true", "--logger.level", "warning"]
    variables = {**os.environ, "KMDASH_HOME": home.name, **(environment or {})}
    process = subprocess.Popen(
        [*command, *flags], cwd=folder, env=variables, stdout=subprocess.DEVNULL
    )
    address = f"http://127.0.0.1:{port}"
    try:
        for _ in range(2000):
            assert process.poll() is None, "The server stopped."
            try:
                urllib.request.urlopen(f"{address}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.03)
        yield address, process.pid
    finally:
        process.kill()
        process.wait()
        home.cleanup()


@contextmanager
def serve(command: Sequence[str] = DASHBOARD, folder: Path = ROOT) -> Iterator[str]:
    with server(command, folder) as (address, _):
        yield address
