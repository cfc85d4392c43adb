"""Axes: their range, their ticks and their titles."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.parts import Band, Part, Series
from kmdash.figures.text import in_lines, shortened
from kmdash.wording import Wording, capitalised

_TICK_STEPS = {
    "day": (1, 2, 7, 14, 30, 60, 90, 180, 365, 730),
    "week": (1, 2, 4, 8, 13, 26, 52),
    "month": (1, 2, 3, 6, 12, 24, 60),
    "quarter": (1, 2, 4, 8, 20),
}


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    kind: Literal["number", "time", "share", "ratio"] = "number"
    """Ratios lie on a logarithmic scale."""
    step: float | None = None
    """Between ticks, counted from 0. Without it or `names`, whoever draws the axis chooses."""
    names: Mapping[float, str] = field(default_factory=dict)
    """Texts to show in place of numbers, by where they stand."""
    most_ticks: int | None = None
    grid: bool = True
    downward: bool = False
    on_top: bool = False
    fixed: bool = False
    """It cannot be zoomed."""
    wraps_at: int | None = None
    """On screen, names of more letters run on to further lines instead of being cut."""

    def lines_of_name(self, place: float) -> list[str]:
        name = self.names[place]
        return in_lines(name, self.wraps_at) if self.wraps_at else [shortened(name)]

    @property
    def most_lines(self) -> int:
        return max((len(self.lines_of_name(place)) for place in self.names), default=1)

    def named_ticks(self) -> dict[float, str]:
        """The names in range; every few of them, if they are more than `most_ticks`."""
        inside = [place for place in self.names if self.low <= place <= self.high]
        stride = math.ceil(len(inside) / self.most_ticks) if self.most_ticks and inside else 1
        return {place: shortened(self.names[place]) for place in inside[::stride]}


def time_ticks(start: float, end: float, unit: str | None, whole: bool, most: int = 8) -> Floats:
    """Round times from start to end, in steps that suit the unit."""
    step = round_step(end - start, most, unit, whole)
    return np.arange(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1.0) * step


def round_step(span: float, most: int, unit: str | None = None, whole: bool = False) -> float:
    """The smallest round length of which `most` cover the span."""
    least = span / most
    steps: Sequence[float] = _TICK_STEPS.get(unit or "", ())
    if not steps or not 0.5 < least <= steps[-1]:
        steps = [step * 10.0 ** math.floor(math.log10(least)) for step in (1, 2, 5, 10)]
    return float(max(next(step for step in steps if step >= least), whole))


def time_axis(words: Wording, start: float, end: float, whole: bool = False) -> Axis:
    span, has_ticks = end - start, len(time_ticks(start, end, words.unit, whole)) > 1
    step = round_step(span, 8, words.unit, whole) if has_ticks else None
    return Axis(words.axis, start - span * 0.012, end + span * 0.004, "time", step, grid=False)


def share_axis(title: str, low: float = 0.0, high: float = 1.0) -> Axis:
    """One that does not start at 0 says so."""
    room = (high - low) * 0.02
    if low <= 0:
        return Axis(title, low - room / 2, high + room, "share")
    title = f"{title} (axis cut at {100 * low:.6g}%)"
    return Axis(title, low, high + room, "share", round_step(high - low - 1e-12, 7))


def fitted_shares(least: float, most: float) -> tuple[float, float]:
    """Round ends around these shares. The axis is cut only to gain a fifth of its height."""
    if most - least < 1e-9:
        return 0.0, 1.0
    step = round_step(1.1 * (most - least), 5)
    step = round_step(most - least + step, 7)
    low = math.floor((least - 0.02 * (most - least)) / step) * step
    high = min(1.0, math.ceil(most / step - 1e-9) * step)
    return (round(low, 12) if low >= 0.2 * high - 1e-9 else 0.0), high


def named_axis(title: str, names: Sequence[str], most_ticks: int | None = None) -> Axis:
    """Names at the places 0, 1, 2 and so on."""
    return Axis(
        title,
        -0.5,
        len(names) - 0.5,
        names=dict(enumerate(names)),
        most_ticks=most_ticks,
        grid=False,
        fixed=True,
    )


def share_title(words: Wording, flipped: bool = False) -> str:
    title = f"Share who {words.left}" if flipped else capitalised(words.stayed)
    if words.amount:
        title = f"Share of {words.amount} {'lost' if flipped else 'kept'}"
    if not words.upper_bound:
        return title
    return f"{title} ({'lower' if flipped else 'upper'} bound)"


def extent(parts: Iterable[Part]) -> tuple[float, float]:
    """The heights that the series and bands span, with 0 and a little room."""
    heights = []
    for part in parts:
        if isinstance(part, Series):
            heights.append(part.y)
        elif isinstance(part, Band):
            heights.append(part.outline()[1])
    return range_around(heights)


def range_around(heights: Iterable[Floats]) -> tuple[float, float]:
    """The range of these heights and 0, with a little room."""
    together = np.concatenate([[0.0], *heights])
    low, high = float(np.nanmin(together)), float(np.nanmax(together))
    room = 0.06 * (high - low) or 0.01
    return low - room, high + room
