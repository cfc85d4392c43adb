"""`python -m kmcore`, from start to exit."""

import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.data import people_file, shape_files
from benchmarks.measure import MILLION, described, duration, peak_memory, print_table, size
from tests.harness import ROOT


def run() -> None:
    print_table("The command line, start-up included", ["File", "Time", "Memory"], _rows())


def _rows() -> Iterator[list[str]]:
    for fractional, rows in product((False, True), (1000, MILLION, 10 * MILLION)):
        yield [
            described(rows, fractional, 4),
            *_timed(people_file(rows, fractional, 4), "--group", "group"),
        ]
    for name, path in list(shape_files(MILLION).items())[1:]:
        yield [name, *_timed(path, *(["--inactive-after", "60"] if "log" in name else []))]


def _timed(path: Path, *flags: str) -> list[str]:
    """The middle of three runs."""
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        command = [sys.executable, "-m", "kmcore", str(path), *flags]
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
