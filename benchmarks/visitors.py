"""A click during someone else's upload; twenty visitors at once; and the memory afterwards."""

import statistics
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.data import people_file, shape_files
from benchmarks.measure import MILLION, duration, peak_memory, print_table, size
from benchmarks.stopwatch import Stopwatch
from tests.harness import server

VISITORS, ROWS, DAY = 20, 100_000, 365
SESSION_SECONDS = 120
LARGE_ROWS, UPLOADS = 5 * MILLION, 3
_SHOWN = f"""() => {{
  const traces = document.querySelector(".js-plotly-plot")?._fullData;
  const line = traces?.find(trace => trace.name === "Everyone");
  return line?.y[line.x.indexOf({DAY})];
}}"""


def run(browser: Browser) -> None:
    clicks_during_uploads(browser)
    many_at_once(browser)


def clicks_during_uploads(browser: Browser) -> None:
    files = {f"durations, CSV ({LARGE_ROWS:,} rows)": people_file(LARGE_ROWS, True, 4)}
    files |= shape_files(MILLION)
    headings = ["Upload", "Usual click", "Median meanwhile", "Slowest", "Clicks", "Median / usual"]
    print_table(
        "A click during another visitor's upload, of a million rows unless stated",
        headings,
        ([name, *_click_times(browser, path)] for name, path in files.items()),
    )


def _click_times(browser: Browser, path: Path) -> list[str]:
    with server() as (address, _):
        clicker = Stopwatch(browser, address)
        pages = cycle(["Data", "Curves"])

        def click() -> float:
            link = clicker.page.get_by_test_id("stTopNavLink").filter(has_text=next(pages))
            return clicker.click(link).seconds

        usual = statistics.median([click() for _ in range(10)][2:])
        meanwhile: list[float] = []
        for _turn in range(UPLOADS):
            uploader = Stopwatch(browser, address)
            uploader.send(path)
            opened = uploader.page.get_by_test_id("stMain").get_by_text(path.name)
            meanwhile.append(click())
            while not opened.count():
                meanwhile.append(click())
            uploader.rest()
            uploader.page.close()
        clicker.page.close()
    median = statistics.median(meanwhile)
    times = map(duration, [usual, median, max(meanwhile)])
    return [*times, str(len(meanwhile)), f"{median / usual:.1f}×"]


def many_at_once(browser: Browser) -> None:
    files = [people_file(ROWS, False, 4, draw) for draw in range(VISITORS)]
    with server() as (address, process_id), peak_memory(process_id) as peak:
        memory = psutil.Process(process_id).memory_info
        watches = [Stopwatch(browser, address)]
        before = memory().rss
        watches += [Stopwatch(browser, address) for _ in files[1:]]
        began = time.perf_counter()
        for watch, path in zip(watches, files, strict=True):
            watch.send(path)
        shown = [
            watch.page.wait_for_function(_SHOWN, polling=200).json_value() for watch in watches
        ]
        took = time.perf_counter() - began
        right = np.isclose(shown, [_by_hand(path) for path in files], rtol=1e-9).sum()
        for watch in watches:
            watch.page.close()
        time.sleep(SESSION_SECONDS + 20)
        print_table(
            f"{VISITORS} visitors with {ROWS:,} rows each",
            [
                "Right answers",
                "All charts drawn in",
                "Memory with one idle visitor",
                "Peak",
                "After they left",
            ],
            [
                [
                    f"{right} of {VISITORS}",
                    duration(took),
                    size(before),
                    size(peak[0]),
                    size(memory().rss),
                ]
            ],
        )


def _by_hand(path: Path) -> float:
    table, share = pd.read_csv(path), 1.0
    for day in range(DAY + 1):
        share *= 1 - table.event[table.duration == day].sum() / (table.duration >= day).sum()
    return share
