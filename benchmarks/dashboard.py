"""Upload and redraw in Chromium, beside the floor and a dashboard on lifelines."""

import compileall
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, product
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.data import people_file
from benchmarks.estimator import PEER_PYTHON, SIZES
from benchmarks.measure import MILLION, described, duration, peak_memory, print_table, size
from benchmarks.stopwatch import Stopwatch, Timing, middle
from tests.harness import DASHBOARD, ROOT, server

_PEERS = Path(__file__).parent / "peers"


def run(browser: Browser) -> None:
    # As after an installation, Python has compiled the modules before.
    compileall.compile_dir(ROOT / "kmcore", quiet=1)
    compileall.compile_dir(ROOT / "kmdash", quiet=1)
    began = time.perf_counter()
    with server() as (address, _):
        page = browser.new_page()
        page.goto(address)
        page.wait_for_selector(".js-plotly-plot .scatterlayer path", state="attached")
        print(
            "\n"
            "From the start command to the first drawn chart: "
            f"{duration(time.perf_counter() - began)}."
        )
        page.close()
    headings = [
        "Page",
        "Rows",
        "Upload to chart",
        "Changed setting",
        "Against the floor",
        "Flipped chart",
        "Server memory",
        "After Compare and Forecast",
    ]
    print_table("In Chromium", headings, _rows(browser))


def _rows(browser: Browser) -> Iterator[list[str]]:
    upload, floor = _peer(browser, "floor_page.py", people_file(MILLION, False, 4), runs=5)
    yield ["floor", described(MILLION, False, 4), duration(upload), duration(floor), "", "", "", ""]
    for rows, fractional in ((1000, False), (MILLION, False), (MILLION, True)):
        times = _peer(
            browser,
            "lifelines_page.py",
            people_file(rows, fractional, 4),
            runs=1 if fractional else 3,
        )
        yield [
            "lifelines",
            described(rows, fractional, 4),
            *map(duration, times),
            f"{times[1] / floor:.1f}×",
            "",
            "",
            "",
        ]
    for groups, fractional, rows in product((4, 50), (False, True), SIZES):
        upload, setting, flip, *memory = _own(
            browser, people_file(rows, fractional, groups), runs=3 if rows <= MILLION else 1
        )
        times_floor = f"{setting / floor:.1f}×"
        yield [
            "kmdash",
            described(rows, fractional, groups),
            duration(upload),
            duration(setting),
            times_floor,
            duration(flip),
            *map(size, memory),
        ]


@contextmanager
def _visit(browser: Browser, address: str) -> Iterator[Stopwatch]:
    """A small upload first, so that no page is charged for loading its chart library."""
    watch = Stopwatch(browser, address)
    watch.upload(people_file(200, False, 4))
    yield watch
    watch.page.close()


def _peer(browser: Browser, page: str, path: Path, runs: int) -> tuple[float, float]:
    flags = [
        "--server.address",
        "127.0.0.1",
        "--browser.gatherUsageStats",
        "false",
        "--server.maxMessageSize",
        "1000",
    ]
    uploads, settings = [], []
    with server([PEER_PYTHON, "-m", "streamlit", "run", page, *flags], _PEERS) as (address, _):
        for _ in range(runs):
            with _visit(browser, address) as watch:
                # The floor draws the same lines for any file, so a switch is what makes it redraw.
                if page == "floor_page.py":
                    watch.click(watch.page.get_by_test_id("stFileChipDeleteBtn"))
                uploads.append(watch.upload(path).seconds)
                settings.append(watch.click("Setting").seconds)
    return sorted(uploads)[runs // 2], sorted(settings)[runs // 2]


def _own(browser: Browser, path: Path, runs: int) -> tuple[float, float, float, int, int]:
    with (
        server(DASHBOARD) as (address, process),
        peak_memory(process) as peak,
        _visit(browser, address) as watch,
    ):

        def upload() -> Timing:
            watch.upload(people_file(300, False, 4))
            return watch.upload(path)

        uploading = middle(upload, runs)
        flipping = middle(lambda: watch.click("Share who left"), 4)
        watch.open("Settings")
        levels = cycle(["99%", "90%", "80%"])  # Each is new, so nothing comes from a cache.
        setting = middle(lambda: watch.click(watch.page.get_by_role("radio", name=next(levels))), 3)
        on_curves = peak[0]
        watch.page.keyboard.press("Escape")
        watch.click("Compare")
        watch.click("Forecast")
        return uploading, setting, flipping, on_curves, peak[0]
