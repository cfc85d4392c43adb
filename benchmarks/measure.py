"""Timing, memory and the tables that report them."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

MILLION = 1_000_000


def seconds(work: Callable[[], object], runs: int = 7, budget: float = 6.0) -> float:
    """The median of several runs after a first one; that first alone, if it uses up the budget."""
    times: list[float] = []
    while len(times) <= runs and sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:] or times)


@contextmanager
def peak_memory(process_id: int) -> Iterator[list[int]]:
    """Gives a list whose one item is the most resident bytes seen so far."""
    import psutil  # The peers' environment has no need of it.

    process, peak, done = psutil.Process(process_id), [0], threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.02):
                peak[0] = max(peak[0], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def duration(time: float) -> str:
    if time < 1:
        return f"{1000 * time:.{int(time < 0.01) + int(time < 0.001)}f} ms"
    return f"{time:.{2 if time < 10 else 1}f} s"


def size(memory: float) -> str:
    return f"{memory / 1e9:.2f} GB"


def described(rows: int, fractional: bool, groups: int) -> str:
    count = f"{rows // MILLION}M" if rows >= MILLION else f"{rows:,}"
    return f"{count}, {'fractional' if fractional else 'whole'}" + f", {groups} groups" * (
        groups > 1
    )


def print_table(title: str, headings: list[str], rows: Iterable[list[str]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
