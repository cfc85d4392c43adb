"""Names and captions, moved to where they cover no line and no other text.

Lengths are in units of the font's size. A text that is clear in a plot of some size is also clear
in a larger one, so whoever draws a chart gives the least size that it will have.
"""

import math
from dataclasses import replace

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmdash.figures.chart import Panel
from kmdash.figures.labels import spread, widest
from kmdash.figures.parts import (
    Band,
    Caption,
    Labels,
    Part,
    PlacedText,
    Rule,
    Series,
    stair_corners,
)
from kmdash.figures.roles import LOOKS, NAME_ROLES, Role
from kmdash.figures.text import text_width
from kmdash.palette import NEUTRAL

LINE_HEIGHT = 1.4
_INDENT = 0.6
"""From a text's point to its first letter."""
_CELLS = 4
"""To a unit of length."""
_FURTHEST = 7.0
"""From the end of its line, that a name may stand."""
_NEAR_EDGE = 4.5
"""A line that ends so near the right edge has its name beyond it."""
_GAP = 2
"""The cells after a name that no other name may take. A line may end in them."""
_TRIED = np.unique(np.geomspace(1, 4000, 60).astype(int)) - 1
"""Places by rank, ever further apart: where the best is cut off, so are its neighbours."""


def with_texts_placed(panel: Panel, width: float, height: float) -> Panel:
    """A name stands by the end of its line if there is room, and otherwise right of the plot."""
    plot = _Plot(panel, width, height)
    parts = [plot.place_caption(p) if isinstance(p, Caption) else p for p in panel.parts]
    parts = [piece for part in parts for piece in plot.around_captions(part)]
    named = [part for part in parts if isinstance(part, Labels) and part.role in NAME_ROLES]
    names = [(part.role, text) for part in named for text in part.texts if math.isfinite(text.y)]
    inside, outside = [], []
    for role, text in sorted(names, key=lambda name: (not LOOKS[name[0]].bold, name[1].x)):
        if found := plot.place_name(text):
            inside.append((role, found))
        else:
            outside.append((role, text))
    outside.sort(key=lambda name: (round(name[1].y, 9), _usual_height(panel, name[1].colour)))
    beside = plot.beside([text for _, text in outside])
    inside += [(role, text) for (role, _), text in zip(outside, beside, strict=True)]
    labels = [
        Labels(role, texts)
        for role in NAME_ROLES
        if (texts := [text for own, text in inside if own is role])
    ]
    others = [part for part in parts if not any(part is each for each in named)]
    return replace(panel, parts=[*others, *plot.ties(), *labels])


class _Plot:
    """A grid of cells, in rows from the foot, that knows which of them are taken."""

    def __init__(self, panel: Panel, width: float, height: float) -> None:
        self.panel, self.height = panel, height
        self.columns, self.rows = (max(1, round(_CELLS * length)) for length in (width, height))
        self.texts = np.zeros((self.rows, self.columns), bool)
        self.captions: list[tuple[float, slice, slice]] = []
        self.ends: list[tuple[float, float]] = []
        self.leaders: list[tuple[float, float]] = []

    @cached_property
    def lines(self) -> Bools:
        """Traced when first needed: most charts have all their names right of the plot."""
        taken = np.zeros_like(self.texts)
        for part in self.panel.parts:
            for x, y in _paths(part):
                taken[self._cells_along(*self._to_cells(x, y))] = True
        return taken

    def place_caption(self, caption: Caption) -> Caption:
        """In the first free row from its own edge; or failing that, the one least in the way."""
        at = round(float(self._to_cells(caption.x, 0.0)[0]))
        wide, high = math.ceil(_CELLS * (text_width(caption.text) + _INDENT)), _CELLS * LINE_HEIGHT
        before = at + wide > self.columns and at > self.columns / 2
        across = slice(max(0, at - wide), at) if before else slice(max(0, at), at + wide)

        def box(row: int) -> tuple[slice, slice]:
            low, top = round(row * high), round((row + 1) * high)
            up = slice(low, top) if caption.at_foot else slice(self.rows - top, self.rows - low)
            return up, across

        row = min(
            range(max(1, int(self.rows / high))),
            key=lambda row: (self.texts[box(row)].any(), self.lines[box(row)].any()),
        )
        self.texts[box(row)] = True
        self.captions.append((caption.x, *box(row)))
        away = (row + 0.5) * high / self.rows
        return replace(caption, height=away if caption.at_foot else 1 - away, before=before)

    def around_captions(self, part: Part) -> list[Part]:
        """An upright rule in pieces, which leave out the captions that it would strike through."""
        if not (isinstance(part, Rule) and part.axis == "x" and self.captions):
            return [part]
        at = round(float(self._to_cells(part.at, 0.0)[0]))
        free = np.ones(self.rows, bool)
        for time, up, across in self.captions:
            if time != part.at and across.start <= at <= across.stop:
                free[up] = False
        ends = np.flatnonzero(np.diff(free, prepend=False, append=False)) / self.rows
        return [replace(part, reach=(low, high)) for low, high in ends.reshape(-1, 2).tolist()]

    def place_name(self, name: PlacedText) -> PlacedText | None:
        """The name at the nearest free place, if there is one in reach."""
        x, y = map(float, self._to_cells(name.x, name.y))
        reach = _CELLS * _FURTHEST
        wide, high = (
            math.ceil(_CELLS * (widest([name.text]) + _INDENT / 2)),
            math.ceil(_CELLS * LINE_HEIGHT),
        )
        if self._is_near_edge(x):
            return None
        left, foot = self._free_corners(x - wide - reach, y - high - reach, wide, high)
        # A line to the name ends at its nearest point. Straight ahead is best, and behind worst.
        to_x, to_y = np.clip(x, left, left + wide), np.clip(y, foot, foot + high)
        distance = np.hypot(to_x - x, to_y - y)
        cost = distance + 0.3 * np.hypot(left - 1 - x, foot + high / 2 - y)
        cost += 0.4 * (x - left).clip(min=0)
        order = np.argsort(cost)
        order = order[distance[order] <= reach]
        for best in order[_TRIED[len(order) > _TRIED]]:
            xs, ys = np.array([x, to_x[best]]), np.array([y, to_y[best]])
            path = self._cells_along(xs, ys)
            if self.texts[path][_GAP + 1 :].any():
                continue
            across = slice(left[best], left[best] + wide + _GAP)
            self.texts[foot[best] : foot[best] + high, across] = True
            at_x, at_y = self._from_cells(left[best] - 1, foot[best] + high / 2)
            if cost[best] > 0.7 * _CELLS:
                self._tie((x, y), (xs[1], ys[1]))
                self.lines[path] = True
            return name._replace(x=float(at_x), y=float(at_y))
        return None

    def ties(self) -> list[Series]:
        """Dots and lines that tie moved names to their own. As two series, they draw quickly."""
        kinds = ((Role.LEADER, "to names", self.leaders), (Role.LINE_END, "ends", self.ends))
        return [
            Series(role, name, *self._from_cells(*np.array(points).T), NEUTRAL)
            for role, name, points in kinds
            if points
        ]

    def beside(self, ascending: list[PlacedText]) -> list[PlacedText]:
        """Right of the plot, each as near to its own height as the others allow."""
        if not ascending:
            return []
        x, y = self.panel.x, self.panel.y
        gap = (y.high - y.low) * min(LINE_HEIGHT / self.height, 1 / len(ascending))
        heights = spread(np.array([name.y for name in ascending]), gap, y.low + gap / 2, y.high)
        edge = x.high - 1e-6 * (x.high - x.low)  # A slide drops the label of a point outside.
        for name, height in zip(ascending, heights, strict=True):
            (x_from, x_to), (y_from, y_to) = self._to_cells(
                np.array([name.x, edge]), np.array([name.y, height])
            )
            if not self._is_near_edge(x_from):
                self._tie((x_from, y_from), (x_to, y_to))
        return [
            name._replace(x=edge, y=float(height))
            for name, height in zip(ascending, heights, strict=True)
        ]

    def _is_near_edge(self, x: float) -> bool:
        return self.columns - x < _CELLS * _NEAR_EDGE

    def _tie(self, end: tuple[float, float], name: tuple[float, float]) -> None:
        self.ends.append(end)
        self.leaders += [end, name, (np.nan, np.nan)]

    def _free_corners(self, x: float, y: float, wide: int, high: int) -> tuple[Ints, Ints]:
        """The lower left corners of free boxes, in reach of a name, from this corner on."""
        reach = round(2 * _CELLS * _FURTHEST)
        left, foot = max(1, int(x)), max(0, int(y))
        near = np.s_[foot : foot + reach + 2 * high, left : left + reach + 2 * wide]
        taken = self.lines[near] | self.texts[near]
        sums = np.zeros((taken.shape[0] + 1, taken.shape[1] + 1), np.int32)
        sums[1:, 1:] = taken.cumsum(axis=0).cumsum(axis=1)
        within = (
            sums[high:, wide:] - sums[:-high, wide:] - sums[high:, :-wide] + sums[:-high, :-wide]
        )
        up, across = np.nonzero(within == 0)
        return across + left, up + foot

    def _cells_along(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        known = np.isfinite(x + y)
        x, y = x[known].clip(-1, self.columns + 1), y[known].clip(-1, self.rows + 1)
        if len(x) > 1:
            length = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
            even = np.append(np.arange(0, length[-1], 0.7), length[-1])
            x, y = np.interp(even, length, x), np.interp(even, length, y)
        inside = (x >= 0) & (x < self.columns) & (y >= 0) & (y < self.rows)
        return y[inside].astype(int), x[inside].astype(int)

    def _to_cells(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        across, up = self.panel.x, self.panel.y
        return (
            np.asarray((x - across.low) / (across.high - across.low) * self.columns),
            np.asarray((y - up.low) / (up.high - up.low) * self.rows),
        )

    def _from_cells(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        across, up = self.panel.x, self.panel.y
        return (
            np.asarray(across.low + x / self.columns * (across.high - across.low)),
            np.asarray(up.low + y / self.rows * (up.high - up.low)),
        )


def _usual_height(panel: Panel, colour: str) -> float:
    """Of the line of this colour. It orders the names of lines that end together."""
    own = [part.y for part in panel.parts if isinstance(part, Series) and part.colour == colour]
    heights = np.concatenate([[], *own])
    known = heights[np.isfinite(heights)]
    return float(known.mean()) if len(known) else 0.0


def _paths(part: Part) -> list[tuple[Floats, Floats]]:
    """The strokes that a text must keep off."""
    if isinstance(part, Band):  # A slide draws its edges.
        x, y = part.outline()
        return list(zip(np.split(x, 2), np.split(y, 2), strict=True))
    if not isinstance(part, Series) or not LOOKS[part.role].width:
        return []
    paths = [stair_corners(part.x, part.y) if part.steps else (part.x, part.y)]
    if part.intervals and part.intervals.along == "y":
        ends = zip(part.x, part.intervals.lower, part.intervals.upper, strict=True)
        paths += [(np.array([x, x]), np.array([lower, upper])) for x, lower, upper in ends]
    return paths
