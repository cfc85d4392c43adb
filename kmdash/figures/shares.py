"""Shares by time since the start that may rise again: those active, and revenue retention."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.axes import share_axis, time_axis
from kmdash.figures.chart import Chart, Panel
from kmdash.figures.hover import time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Band, Hover, Labels, Series, Values
from kmdash.figures.roles import Role
from kmdash.wording import Wording

_MOST_DOTS = 60


def share_line(name: str, time: Floats, share: Floats, colour: str, words: Wording) -> Series:
    role = Role.TREND if len(time) <= _MOST_DOTS else Role.CURVE
    hover = Hover(name, [time_row(words, time, Values(share, "share"))])
    return Series(role, name, time, share, colour, hover=hover)


def as_steps(line: Series) -> Series:
    return replace(line, role=Role.CURVE, steps=True)


def shares_figure(
    lines: Sequence[Series], title: str, words: Wording, bands: Sequence[Band] = ()
) -> Chart:
    end = max(float(line.x[-1]) for line in lines) or 1.0
    high = float(np.nanmax([1, *(np.nanmax(line.y) for line in lines)]))
    # A band may widen the axis, but not so far that it flattens the lines.
    high = min(max([high, *(float(np.nanmax(band.upper)) for band in bands)]), 1.5 * high)
    labels = Labels(Role.END_LABEL, [at_end(line) for line in lines])
    x, y = time_axis(words, 0, end, whole=end >= 2), share_axis(title, 0, high)
    return Chart([Panel(x, y, [*bands, *lines, labels])], 350)
