"""Twenty visitors at once, each with a file of their own; and the memory once they have left."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.data import people_file
from benchmarks.measure import duration, peak_memory, print_table, size
from benchmarks.stopwatch import Stopwatch
from kmdash.ui.session_cleanup import GRACE_SECONDS
from tests.harness import server

VISITORS, ROWS, DAY = 20, 100_000, 365
_SHOWN = f"""() => {{
  const traces = document.querySelector(".js-plotly-plot")?._fullData;
  const line = traces?.find(trace => trace.name === "Everyone");
  return line?.y[line.x.indexOf({DAY})];
}}"""


def run(browser: Browser) -> None:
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
        time.sleep(GRACE_SECONDS + 20)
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
