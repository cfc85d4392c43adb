"""Figures of what is coming: the leavers of each period, and value as it adds up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kmcore import Estimate
from kmcore.arrays import Floats
from kmcore.display import number
from kmdash.figures.axes import Axis, extent, named_axis, time_axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.hover import time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Band, Hover, Labels, Part, PlacedText, Series, Values
from kmdash.figures.roles import Role
from kmdash.palette import NEUTRAL
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording, capitalised

_MOST_LABELLED = 13
_MOST_POINTS = 400


def leavers_figure(
    by_period: Sequence[Estimate], names: Sequence[str], axis: str, colour: str, words: Wording
) -> Chart:
    """Each period's expected leavers, with their range."""
    value, lower, upper = np.array(by_period).T
    place = np.arange(len(value), dtype=float)
    rows = [
        (": about ", Values(value, "people")),
        ("Range ", Values(lower, "people"), " to ", Values(upper, "people")),
    ]
    hover = Hover("Expected to leave", rows, names)
    parts: list[Part] = [
        Band(Role.PROJECTION_BAND, place, lower, upper, colour),
        Series(Role.TREND, "Expected to leave", place, value, colour, hover=hover),
    ]
    top = max(float(upper.max()), 1.0)
    if len(value) <= _MOST_LABELLED:
        texts = [PlacedText(x, y + top / 40, f"{y:,.0f}", colour) for x, y in enumerate(value)]
        parts.append(Labels(Role.VALUE_LABEL, texts))
    y = Axis(f"{capitalised(words.people)} who leave", 0, 1.15 * top)
    keys = [Key(Role.TREND, "Expected", colour), Key(Role.PROJECTION_BAND, "Its range", colour)]
    return Chart([Panel(named_axis(axis, names, _MOST_LABELLED), y, parts)], 290, keys)


class Earnings(NamedTuple):
    """What a new person of a group has brought in after each payment."""

    line: ShownGroup
    amounts: Floats
    observed_until: float


def value_figure(
    groups: Sequence[Earnings],
    period: float,
    horizon: float,
    cost: float | None,
    title: str,
    words: Wording,
) -> Chart:
    """Solid where it is read from the curve, dashed where it is forecast, and against the cost."""
    lines, ends = list[Series](), []
    for line, amounts, seen in groups:
        shown = np.unique(np.linspace(0, len(amounts) - 1, _MOST_POINTS).round().astype(int))
        time, amount = shown * period, amounts[shown]
        last = int(np.searchsorted(time, seen * (1 + 1e-9), side="right")) - 1
        for role, part in (Role.CURVE, np.s_[: last + 1]), (Role.PROJECTION, np.s_[last:]):
            row = time_row(words, time[part], Values(amount[part].round(2), "time"))
            hover = Hover(line.name, [row])
            lines.append(
                Series(role, line.name, time[part], amount[part], line.colour, hover=hover)
            )
        ends.append(at_end(lines[-1]))
    if cost:
        level = (np.array([0, horizon]), np.full(2, cost))
        lines.append(Series(Role.REFERENCE, f"Cost {number(cost)}", *level, NEUTRAL))
        ends.append(at_end(lines[-1]))
    low, high = extent(lines)
    labels = Labels(Role.END_LABEL, ends)
    panel = Panel(time_axis(words, 0, horizon), Axis(title, low, high), [*lines, labels])
    return Chart([panel], 350, [Key(Role.CURVE, "Observed"), Key(Role.PROJECTION, "Forecast")])
