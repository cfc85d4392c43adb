"""Prints how well forecasts did: on simulated shapes or, given a file, on its curves."""

import argparse
import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kmcore import Counts, from_durations, kaplan_meier, models
from tests.models.shapes import SHAPES, cohort

_SIZES = (300, 3000, 100_000)
_COHORTS = 400


def judged(known: Counts, time: float, outcome: float) -> tuple[float, bool, float]:
    """The miss in points, whether the range held the outcome, and the interval score."""
    found = models.forecast(known)
    value, *_, low, high = (float(part[0]) for part in found.projection(found.recommended, time))
    outside = max(low - outcome, outcome - high, 0)
    return 100 * abs(value - outcome), not outside, high - low + 20 * outside


def cut_short(counts: Counts) -> Iterator[tuple[float, bool, float]]:
    horizon = float(counts.time[counts.at_risk >= max(30, counts.people / 20)][-1])
    for cut in horizon / 3, horizon / 2, 2 * horizon / 3:
        known = models.truncated(counts, math.floor(cut) if counts.has_whole_times else cut)
        if known.left >= 5:  # The dashboard forecasts from no fewer.
            yield judged(known, horizon, kaplan_meier(counts).at(horizon).value)


def real(path: str) -> None:
    curves = pd.read_csv(path).groupby("curve")
    trials = [
        trial
        for _, rows in curves
        for trial in cut_short(from_durations(rows.duration, rows.event, count=rows["count"]))
    ]
    miss, held, score = np.mean(trials, axis=0)
    print(f"{len(curves)} curves, {len(trials)} forecasts: mean miss {miss:.2f} points, ", end="")
    print(f"range held {held:.1%}, interval score {score:.3f}")


def simulated() -> None:
    rng = np.random.default_rng(1)
    for name, survival in SHAPES.items():
        cells = []
        for people in _SIZES:
            cohorts = (cohort(rng, survival, people, 12) for _ in range(_COHORTS))
            miss, held, _ = np.mean([judged(each, 24, survival(24.0)) for each in cohorts], axis=0)
            cells.append(f"{held:.0%} ({miss:.1f})")
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curves", nargs="?", help="a CSV file of curve, duration, event, count")
    if path := parser.parse_args().curves:
        real(path)
    else:
        simulated()
