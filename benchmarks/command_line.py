"""`python -m kmcore` and `kmdash export`, from start to exit."""

import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import people_file, shape_files
from benchmarks.measure import MILLION, described, duration, peak_memory, print_table, size
from kmcore.grouping import Split
from kmdash.analysis import saved
from kmdash.analysis.settings import Analysis, Data, Pin, Source, View
from tests.harness import ROOT


def run() -> None:
    print_table("The command line, start-up included", ["File", "Time", "Memory"], _rows())
    print_table("kmdash export of three pins", ["Data", "Output", "Time", "Memory"], _exports())


def _rows() -> Iterator[list[str]]:
    for fractional, rows in product((False, True), (1000, MILLION, 10 * MILLION)):
        yield [
            described(rows, fractional, 4),
            *_timed(people_file(rows, fractional, 4), "--group", "group"),
        ]
    for name, path in list(shape_files(MILLION).items())[1:]:
        yield [name, *_timed(path, *(["--inactive-after", "60"] if "log" in name else []))]


def _exports() -> Iterator[list[str]]:
    view = View(splits=(Split("group"),))
    pins = tuple(Pin(topic, view) for topic in ("curves", "comparison", "projection"))
    analysis = Analysis(Data(Source("people.csv", b"", is_left_out=True)), view, pins)
    with TemporaryDirectory() as folder:
        (board := Path(folder, "board.kmdash")).write_bytes(saved.dump(analysis))
        for rows, fractional in (1000, False), (MILLION, False), (MILLION, True):
            for kind in ".pptx", ".html", ".xlsx":
                files = "--data", people_file(rows, fractional, 4), "--out", board.with_suffix(kind)
                timed = _timed("export", board, *files, module="kmdash")
                yield [described(rows, fractional, 4), kind, *timed]


def _timed(*arguments: str | Path, module: str = "kmcore") -> list[str]:
    """The middle of three runs."""
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        with peak_memory(process.pid) as peak:
            _, messages = process.communicate()
        if process.returncode:
            raise RuntimeError(messages.decode())
        runs.append((time.perf_counter() - began, peak[0]))
    seconds, memory = sorted(runs)[1]
    return [duration(seconds), size(memory)]
