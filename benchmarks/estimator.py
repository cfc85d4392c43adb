"""kmcore in Python, beside the peer libraries."""

import json
import subprocess
import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

import kmcore
from benchmarks.data import people
from benchmarks.measure import MILLION, described, duration, print_table, seconds, size
from kmcore.models import back_test, default_cut, forecast
from tests.harness import ROOT

PEER_PYTHON = str(ROOT / ".venv-peers" / "bin" / "python")
SIZES = (1000, MILLION, 10 * MILLION)


def run() -> None:
    peers = ["lifelines", "statsmodels", "scipy", "scikit-survival"]
    print_table(
        "One curve",
        ["Rows", "kmcore", "with `to_frame`", *peers, "Against the fastest"],
        _one_curve(),
    )
    print_table(
        "Curves, log-rank, and exponential and Weibull fits for each group",
        ["Rows", "kmcore", "lifelines", "Against it"],
        _analyses(),
    )
    print_table(
        "The heavier statistics, from counts",
        [
            "Rows",
            "Log-rank",
            "Its memory",
            "Hazard ratios",
            "A forecast and its back-test, each of up to 12 groups",
        ],
        _heavier(),
    )


def _peers(rows: int, fractional: bool, groups: int) -> dict[str, float]:
    command = [PEER_PYTHON, "-W", "ignore", "-m", "benchmarks.peers.libraries"]
    output = subprocess.check_output(
        [*command, str(rows), str(int(fractional)), str(groups)], cwd=ROOT
    )
    return dict(json.loads(output))


def _one_curve() -> Iterator[list[str]]:
    def curve(table: pd.DataFrame) -> kmcore.Curve:
        return kmcore.kaplan_meier(kmcore.from_durations(table.duration, table.event))

    def framed(table: pd.DataFrame) -> None:
        curve(table).to_frame()

    for fractional, rows in product((False, True), SIZES):
        table = people(rows, fractional, 1)
        own = [seconds(partial(work, table), runs=15) for work in (curve, framed)]
        peers = _peers(rows, fractional, 1).values()
        against = " and ".join(f"{min(peers) / time:.1f}×" for time in own)
        yield [described(rows, fractional, 1), *map(duration, [*own, *peers]), against]


def _analyses() -> Iterator[list[str]]:
    def analyse(table: pd.DataFrame) -> None:
        groups = kmcore.by_group(table.group, table.duration, table.event)
        for counts in groups.values():
            kmcore.kaplan_meier(counts).to_frame()
            kmcore.fit(counts, "exponential")
            kmcore.fit(counts, "weibull")
        kmcore.log_rank(groups)

    for groups, fractional, rows in product((4, 50), (False, True), SIZES):
        own = seconds(partial(analyse, people(rows, fractional, groups)))
        cells = ["not run", ""]
        if rows < MILLION or (rows == MILLION and groups == 4):  # Beyond that it takes minutes.
            peer = _peers(rows, fractional, groups)["lifelines"]
            cells = [duration(peer), f"{peer / own:.0f}×"]
        yield [described(rows, fractional, groups), duration(own), *cells]


def _heavier() -> Iterator[list[str]]:
    def forecasts(groups: list[kmcore.Counts]) -> None:
        for counts in groups:
            forecast(counts).projection("combined", 2 * counts.last_time)
            back_test(counts, default_cut(counts))

    for kinds, fractional, rows in product((4, 50), (False, True), SIZES[1:]):
        table = people(rows, fractional, kinds)
        groups = kmcore.by_group(table.group, table.duration, table.event)
        test = seconds(partial(kmcore.log_rank, groups), runs=3)
        tracemalloc.start()
        kmcore.log_rank(groups)
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        ratios = seconds(partial(kmcore.hazard_ratios, groups, "plan 1"), runs=3)
        fits = seconds(partial(forecasts, list(groups.values())[:12]), runs=3)
        yield [
            described(rows, fractional, kinds),
            duration(test),
            size(memory),
            duration(ratios),
            duration(fits),
        ]
