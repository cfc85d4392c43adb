"""Figures of start cohorts: retention at milestones, and the heat map."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kmcore import Estimate
from kmcore.arrays import Floats
from kmcore.display import number
from kmdash.figures.axes import named_axis, share_axis, share_title
from kmdash.figures.chart import Chart, Panel
from kmdash.figures.hover import range_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Cells, Hover, Intervals, Labels, Series, Values
from kmdash.figures.roles import Role
from kmdash.palette import MILESTONE_COLOURS
from kmdash.wording import Wording, capitalised

_MOST_NUMBERED_PERIODS = 30


def trend_figure(cohorts: list[str], shares: dict[float, list[Estimate]], words: Wording) -> Chart:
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


def heat_map_figure(
    cohorts: Sequence[str], times: Floats, shares: Floats, words: Wording, cohorts_in_all: int
) -> Chart:
    """`shares` has a row for each cohort and a column for each time. NaN stays blank."""
    title = f"{share_title(words)}, by {words.axis.lower()}"
    if len(cohorts) < cohorts_in_all:
        title += f" (the latest {len(cohorts)} of {cohorts_in_all:,} cohorts)"
    x = replace(named_axis(capitalised(title), [number(time) for time in times], 31), on_top=True)
    y = replace(named_axis("", cohorts), downward=True)
    cells = Cells(Role.HEAT, shares, words.stayed, len(times) <= _MOST_NUMBERED_PERIODS)
    return Chart([Panel(x, y, [cells])], 90 + 24 * len(cohorts))
