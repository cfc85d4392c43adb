"""Figures of start cohorts: the triangle, each against the earlier ones, and at milestones."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore import Estimate
from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.triangle import Triangle
from kmcore.display import number
from kmdash.figures.axes import Axis, named_axis, share_axis, share_title
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.hover import range_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import (
    Caption,
    Cells,
    Hover,
    Intervals,
    Labels,
    Part,
    Rule,
    Series,
    Values,
)
from kmdash.figures.roles import Role
from kmdash.palette import GROUP_COLOURS, MILESTONE_COLOURS, NEUTRAL
from kmdash.wording import Wording, capitalised

MOST_COHORTS = 60
BETTER, WORSE = GROUP_COLOURS[:2]
_MOST_COLUMNS, _FIRST_COLUMNS = 26, 6
_LEAST_REACH = 0.1
"""The colours span at least ten points either way, so that small gaps look small."""


def triangle_figure(
    triangle: Triangle,
    totals: Mapping[str, Floats],
    meaning: str,
    words: Wording,
    counts: bool = False,
    lower_is_better: bool = False,
    named: Collection[str] = (),
) -> Chart:
    """Colour is how far a cell lies from the first of `totals`, the rows that stand underneath."""
    columns = shown_columns(triangle)
    names, sizes = triangle.cohorts[-MOST_COHORTS:], triangle.sizes[-MOST_COHORTS:]
    times, shares = triangle.times[columns], triangle.shares[-MOST_COHORTS:, columns]
    summed = np.array(list(totals.values()))[:, columns]
    gaps = np.nan_to_num(shares - summed[0])
    shades = gaps / (2 * reach_of_colours(triangle, next(iter(totals.values()))))
    shades = (0.5 + (-shades if lower_is_better else shades)).clip(0, 1)
    shades = np.vstack([shades, np.full((1 + len(summed), len(times)), 0.5)])
    values = np.vstack([shares, np.full(len(times), np.nan), summed])
    shades[np.isnan(values)] = np.nan
    texts = [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in values]
    if counts:
        plain = replace(words, currency="")
        for row, amounts in zip(texts, shares * sizes[:, None], strict=False):
            row[:] = ["" if np.isnan(amount) else _short(amount, plain) for amount in amounts]
    rows = [*names, "", *totals]
    hovers = [
        [
            "" if np.isnan(share) else f"{name}, {words.moment(time)}: {share:.1%} {meaning}"
            for time, share in zip(times, row, strict=True)
        ]
        for name, row in zip(rows, values, strict=True)
    ]
    if triangle.has_sizes:
        rows[: len(names)] = [
            f"{name} ({words.quantity(size, short=True)})"
            for name, size in zip(names, sizes, strict=True)
        ]
    title = capitalised(f"{meaning}, by {words.axis.lower()}")
    if len(names) < len(triangle.cohorts):
        title += f" (the latest {len(names)} of {len(triangle.cohorts):,} cohorts)"
    x = replace(named_axis(title, [number(time) for time in times], 31), on_top=True)
    y = replace(named_axis("", rows), downward=True)
    height = 70 + (28 if len(rows) <= 12 else 20) * len(rows)
    named_rows = [row for row, name in enumerate(names) if name in named]
    cells = Cells(Role.HEAT, shades, texts, hovers, 1 + len(totals), named_rows, times.tolist())
    return Chart([Panel(x, y, [cells])], height)


def shown_columns(triangle: Triangle) -> Ints:
    """Of many, every few; but all the first, which are all that new cohorts have."""
    column = np.arange(len(triangle.times))
    if len(column) <= _MOST_COLUMNS:
        return column
    stride = 3 * math.ceil(len(column) / (_MOST_COLUMNS - _FIRST_COLUMNS) / 3)
    return np.flatnonzero((column <= _FIRST_COLUMNS) | (column % stride == 0))


def reach_of_colours(triangle: Triangle, overall: Floats) -> float:
    """The gap that gets the fullest colour. A few stray cells do not set it."""
    gaps = np.abs(triangle.shares - overall)
    gaps = gaps[np.isfinite(gaps)]
    return max(_LEAST_REACH, round(float(np.quantile(gaps, 0.97)), 2) if len(gaps) else 0)


def trend_figure(
    table: pd.DataFrame, named: Bools, mark: tuple[float, str] | None, words: Wording
) -> Chart:
    """Each cohort's rate of leaving against earlier ones'. Those `named` are in colour."""
    cohorts, place = table["cohort"].tolist(), np.arange(len(table), dtype=float)
    ratio, lower, upper = (
        table[name].to_numpy() for name in ("ratio", "ratio_lower", "ratio_upper")
    )
    if not words.has_intervals:
        lower = upper = np.full(len(ratio), np.nan)
    parts: list[Part] = [Rule(Role.REFERENCE, "y", 1)]
    keys = []
    for name, colour, rows in (
        ("Cohort", NEUTRAL, ~named),
        ("Leaving faster", WORSE, named & (ratio > 1)),
        ("Leaving more slowly", BETTER, named & (ratio <= 1)),
    ):
        if (rows := rows & np.isfinite(ratio)).any():
            y, ends = ratio[rows], (lower[rows], upper[rows])
            told = [
                [Values(y, "ratio"), " times as fast"],
                [f"{words.interval} ", Values(ends[0], "ratio"), " to ", Values(ends[1], "ratio")],
            ]
            hover = Hover(name, told, [cohorts[row] for row in np.flatnonzero(rows)])  # type: ignore[arg-type]
            intervals = Intervals(*ends, "y")
            parts.append(
                Series(
                    Role.ESTIMATE, name, place[rows], y, colour, hover=hover, intervals=intervals
                )
            )
            keys.append(Key(Role.ESTIMATE, name, colour))
    highest = float(np.nanmax(np.append(ratio, 1)))
    top = max(1.5, 1.06 * min(float(np.nanmax(np.append(upper, highest))), 1.5 * highest))
    y_axis = Axis("Rate of leaving (earlier cohorts = 1)", 0, top)
    parts += marked(mark)
    return Chart([Panel(named_axis("Start cohort", cohorts, 12), y_axis, parts)], 380, keys)


def milestones_figure(
    cohorts: list[str], shares: dict[float, list[Estimate]], words: Wording
) -> Chart:
    """A line for each milestone, across the cohorts from old to new."""
    lines = []
    place = np.arange(len(cohorts), dtype=float)
    for turn, (time, estimates) in enumerate(shares.items()):
        value, lower, upper = np.array(estimates).T
        name, colour = f"At {words.at(time)}", MILESTONE_COLOURS[turn % len(MILESTONE_COLOURS)]
        rows = [[Values(value, "share")], range_row(words.interval, lower, upper)]
        hover, intervals = Hover(name, rows, cohorts), Intervals(lower, upper, "y")
        lines.append(
            Series(Role.TREND, name, place, value, colour, hover=hover, intervals=intervals)
        )
    labels = Labels(Role.END_LABEL, [at_end(line) for line in lines])
    x = replace(named_axis("Start cohort", cohorts, 12), high=len(cohorts) - 0.7)
    return Chart([Panel(x, share_axis(share_title(words)), [*lines, labels])], 400)


def marked(mark: tuple[float, str] | None) -> list[Part]:
    """The user's moment: its place among the named periods, and its text."""
    return [Rule(Role.MOMENT, "x", mark[0]), Caption(*mark)] if mark else []


def _short(amount: float, words: Wording) -> str:
    """At most five characters, to fit a cell."""
    return f"{amount:.0f}" if amount < 9999.5 else words.money(amount, short=True)
