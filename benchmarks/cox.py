"""A Cox model of ten columns, beside lifelines."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial

import kmcore
from benchmarks.data import people_with_traits
from benchmarks.estimator import PEER_PYTHON
from benchmarks.measure import MILLION, described, duration, print_table, seconds
from tests.harness import ROOT


def run() -> None:
    print_table(
        "A Cox model of ten columns", ["Rows", "kmcore", "lifelines", "Against it"], _rows()
    )


def _rows() -> Iterator[list[str]]:
    for fractional in (False, True):
        for rows in (1000, MILLION):
            table = people_with_traits(rows, fractional)
            traits = table.drop(columns=["duration", "event"])
            own = seconds(partial(kmcore.cox, traits, table.duration, table.event), runs=3)
            command = [PEER_PYTHON, "-W", "ignore", "-m", "benchmarks.peers.cox"]
            output = subprocess.check_output([*command, str(rows), str(int(fractional))], cwd=ROOT)
            peer = json.loads(output)
            yield [
                described(rows, fractional, 1),
                duration(own),
                duration(peer),
                f"{peer / own:.0f}×",
            ]
