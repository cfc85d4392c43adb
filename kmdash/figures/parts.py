"""The parts that a chart's panels are made of. All text is plain: whoever draws it escapes it.

A part's class is its shape, and its role decides its look. NaN means unknown, and is not drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.roles import Role
from kmdash.palette import NEUTRAL


class Values(NamedTuple):
    """A number for each point of a line, within a hover text."""

    numbers: Floats
    style: Literal["time", "share", "points", "people", "ratio"]


HoverRow = Sequence[str | Values]


class Hover(NamedTuple):
    """What pointing at a line tells. A row is left out if its numbers are unknown throughout."""

    heading: str
    rows: Sequence[HoverRow]
    point_names: Sequence[str] = ()
    """One for each point, to begin the first row."""


class Intervals(NamedTuple):
    """A stroke through each point, along one axis."""

    lower: Floats
    upper: Floats
    along: Literal["x", "y"]


@dataclass(frozen=True, eq=False)
class Series:
    """Points, which the role joins with a line, gives a marker, or both."""

    role: Role
    name: str
    x: Floats
    y: Floats
    colour: str
    steps: bool = False
    """Each height holds until the next x."""
    hover: Hover | None = None
    intervals: Intervals | None = None
    thinned: bool = False
    """Some of the real steps are passed over."""
    group: str = ""
    """The name of the line that it belongs with, if that is not its own."""


@dataclass(frozen=True, eq=False)
class Band:
    """The area between two edges."""

    role: Role
    x: Floats
    lower: Floats
    upper: Floats
    colour: str
    steps: bool = False
    group: str = ""
    """The name of the line that it belongs with."""

    def outline(self) -> tuple[Floats, Floats]:
        """Along the upper edge and back along the lower, where both are known."""
        x, lower, upper = self.x, self.lower, self.upper
        if self.steps:
            (x, lower), (_, upper) = stair_corners(x, lower), stair_corners(x, upper)
        known = np.isfinite(lower) & np.isfinite(upper)
        return np.append(x[known], x[known][::-1]), np.append(upper[known], lower[known][::-1])


class PlacedText(NamedTuple):
    x: float
    y: float
    text: str
    colour: str


@dataclass(frozen=True)
class Labels:
    role: Role
    texts: Sequence[PlacedText]


@dataclass(frozen=True)
class Rule:
    """A straight line across the panel, at a value of one axis."""

    role: Role
    axis: Literal["x", "y"]
    at: float
    colour: str = NEUTRAL
    reach: tuple[float, float] = (0.0, 1.0)
    """From where to where an upright one runs, as shares of the panel's height."""


@dataclass(frozen=True)
class Stretch:
    """A shaded stretch of time that is not observed data."""

    role: Role
    start: float
    end: float


@dataclass(frozen=True)
class Caption:
    """A few words to the right of a time, at the panel's top or foot."""

    x: float
    text: str
    height: float = 1.0
    """Of its middle, as a share of the panel's. Whoever draws it finds it a free one."""
    at_foot: bool = False
    before: bool = False
    """To the left of the time, for lack of room."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Coloured figures: a row for each name of the y axis, a column for each of the x axis."""

    role: Role
    shades: Floats
    """From 0 to 1 along the role's scale."""
    texts: Sequence[Sequence[str]]
    hovers: Sequence[Sequence[str]]
    summary_rows: int = 0
    """How many rows at the foot are not cohorts."""
    named_rows: Sequence[int] = ()
    """Those that the sentence speaks of, which stay where there is no room for all."""
    ages: Sequence[float] = ()
    """Of each column."""


@dataclass(frozen=True, eq=False)
class Bars:
    """Upright from 0, at places that lie 1 apart."""

    role: Role
    name: str
    x: Floats
    y: Floats
    colour: str
    hovers: Sequence[str]


Part = Series | Band | Labels | Rule | Stretch | Caption | Cells | Bars
BAR_WIDTH = 0.72


def stair_corners(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Both ends of every step."""
    return np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]


def any_known(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).any())
