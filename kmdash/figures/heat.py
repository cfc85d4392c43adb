"""A triangle with fewer rows or columns, for a screen or slide that does not scroll."""

import itertools
import math
from dataclasses import replace

import numpy as np

from kmdash.figures.axes import named_axis
from kmdash.figures.chart import Panel
from kmdash.figures.parts import Cells

_FEWEST_COHORTS, _MOST_NAMED = 4, 3


def within_rows(panel: Panel, most: int) -> Panel:
    """The latest cohorts, and every few of the earlier ones, which alone reach the later ages."""
    cells, names = panel.parts[0] if panel.parts else None, list(panel.y.names.values())
    if not isinstance(cells, Cells):
        return panel
    cohorts, room = len(names) - cells.summary_rows, max(most - cells.summary_rows, _FEWEST_COHORTS)
    if cohorts <= room:
        return panel
    named = cells.named_rows[:_MOST_NAMED]
    room = max(room - len(named), _FEWEST_COHORTS)
    stride = math.ceil((cohorts - room // 2) / (room - room // 2))
    # What the stride leaves of the room goes to more of the latest.
    earlier = stride * math.ceil((cohorts - room) / (stride - 1))
    earlier = min(earlier, cohorts - room // 2)
    rows = [*range(0, earlier, stride), *range(earlier, len(names))]
    shown = f"Shown: the last {cohorts - earlier} cohorts, and one in {stride} before them"
    if not set(named) <= set(rows):
        rows, shown = sorted({*rows, *named}), f"{shown}, with those named"
    kept = replace(
        cells,
        shades=cells.shades[rows],
        texts=[cells.texts[row] for row in rows],
        hovers=[cells.hovers[row] for row in rows],
    )
    y = replace(named_axis("", [names[row] for row in rows]), downward=True)
    return Panel(replace(panel.x, title=f"{panel.x.title}. {shown}"), y, [kept])


def within_columns(panel: Panel, most: int) -> Panel:
    """The first period, which new cohorts have too, and round ages after it."""
    cells, names = panel.parts[0] if panel.parts else None, list(panel.x.names.values())
    if not isinstance(cells, Cells) or len(names) <= most:
        return panel
    periods = np.round(np.divide(cells.ages, np.diff(cells.ages).min()))
    is_first = np.arange(len(names)) == np.argmax(periods > 0)
    strides = itertools.chain((1, 2, 3, 4), itertools.count(6, 6))
    choices = (
        np.flatnonzero(is_first | (periods > 0) & (periods % stride == 0)) for stride in strides
    )
    columns = next(each for each in choices if len(each) <= max(most, 2)).tolist()
    kept = replace(
        cells,
        shades=cells.shades[:, columns],
        texts=[[row[column] for column in columns] for row in cells.texts],
        hovers=[[row[column] for column in columns] for row in cells.hovers],
        ages=[cells.ages[column] for column in columns],
    )
    title = f"{panel.x.title}. A wider window shows more ages"
    x = replace(named_axis(title, [names[column] for column in columns]), on_top=True)
    return Panel(x, panel.y, [kept])
