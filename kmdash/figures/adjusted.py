"""Figures with other columns held equal: curves before and after, and the columns' own ratios."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmcore import Estimate
from kmcore.arrays import Floats
from kmdash.figures.axes import named_axis, share_axis, share_title, time_axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.compare import Measure, forest_axis, row_height
from kmdash.figures.hover import time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Hover, Intervals, Labels, Part, PlacedText, Rule, Series, Values
from kmdash.figures.roles import Role
from kmdash.figures.thinning import times_to_draw
from kmdash.palette import GROUP_COLOURS, NEUTRAL
from kmdash.results.adjusting import Adjusted
from kmdash.results.comparison import Comparison
from kmdash.results.contrast import Contrast
from kmdash.wording import Wording, capitalised, number_cell

_MOST_CURVES = 6
_WIDE_NAME = 44
_WORSE, _BETTER = GROUP_COLOURS[1], GROUP_COLOURS[0]


class RatioRow(NamedTuple):
    name: str
    against: str
    ratio: Estimate
    is_clear: bool


def adjusted_figure(
    comparison: Comparison, lead: Contrast, held: Adjusted, words: Wording
) -> Chart:
    """The observed curves beside the adjusted ones, each with the gap that the verdict names."""
    others = [c for c in comparison.comparable if held.can_tell_apart(c)]
    lines = [lead.reference, *(c.line for c in (others if len(others) < _MOST_CURVES else [lead]))]
    horizon, curves = lead.horizon, held.curves(lead.horizon)
    time = times_to_draw(held.study.everyone.counts, horizon)
    panels = {
        "As observed": [line.curve.points(time).survival for line in lines],
        "Adjusted": [curves.survival(line.label, time) for line in lines],
    }
    least = min(float(shares[-1]) for each in panels.values() for shares in each)
    low = min(float(np.floor(10 * (least - (1 - least) / 8)) / 10), 0.9) if least > 0.4 else 0.0
    y = share_axis(share_title(words), low, 1 + (1 - low) / 12)
    x = time_axis(words, 0, horizon or 1, lead.line.counts.is_in_periods)
    x, drawn = replace(x, high=x.high * 1.02), list[Panel]()
    for heading, shares in panels.items():
        series = [
            _steps(line.name, line.colour, time, own, words)
            for line, own in zip(lines, shares, strict=True)
        ]
        ends = np.array([shares[0][-1], shares[lines.index(lead.line)][-1]])
        apart = 100 * float(np.ptp(ends))
        text = f"{heading}: {apart:.{0 if apart >= 3 else 1}f} points apart"
        parts: list[Part] = [
            *series,
            Series(Role.GAP, "gap", np.full(2, horizon), ends, NEUTRAL),
            Labels(Role.PANEL_TITLE, [PlacedText(0, 1 + (1 - low) / 18, text, NEUTRAL)]),
        ]
        if drawn:
            parts.append(Labels(Role.END_LABEL, [at_end(each) for each in series]))
        drawn.append(Panel(x, y, parts))
    return Chart(drawn, 330)


def ratios_figure(rows: Sequence[RatioRow], words: Wording) -> Chart:
    """A forest plot, with each row's ratio and what it is compared with on the right."""
    x = forest_axis(
        Measure(f"Pace of {words.leaving}, other columns held equal", [r.ratio for r in rows], True)
    )
    x = replace(x, low=max(x.low, 0.008), high=min(x.high, 125))
    parts: list[Part] = [Rule(Role.REFERENCE, "x", 1)]
    labels, keys = [], {}
    for place, row in enumerate(rows):
        colour, meaning = NEUTRAL, "Could be chance"
        if row.is_clear:
            is_faster = row.ratio.value > 1
            colour = _BETTER if is_faster == words.is_return else _WORSE
            meaning = f"{capitalised(words.leave)} {'faster' if is_faster else 'more slowly'}"
        keys[meaning] = Key(Role.ESTIMATE, meaning, colour)
        value, lower, upper = np.clip([row.ratio], x.low, x.high).T
        hover = Hover(row.name, [[f"{number_cell(row.ratio)}, against {row.against}"]])
        height, reach = np.array([place], float), Intervals(lower, upper, "x")
        parts.append(
            Series(Role.ESTIMATE, row.name, value, height, colour, hover=hover, intervals=reach)
        )
        times = f"{row.ratio.value:#.2g}" if row.ratio.value < 9.95 else f"{row.ratio.value:,.0f}"
        labels.append(PlacedText(x.high / 1.001, place, f"{times}× vs {row.against}", colour))
    y = replace(named_axis("", [row.name for row in rows]), downward=True, wraps_at=_WIDE_NAME)
    panel = Panel(x, y, [*parts, Labels(Role.ROW_LABEL, labels)])
    return Chart([panel], 110 + row_height(y, 26) * max(len(rows), 3), list(keys.values()))


def _steps(name: str, colour: str, time: Floats, shares: Floats, words: Wording) -> Series:
    time, shares = np.append(0, time), np.append(1, shares)
    hover = Hover(name, [time_row(words, time, Values(shares, "share"), words.stayed)])
    return Series(Role.CURVE, name, time, shares, colour, steps=True, hover=hover)
