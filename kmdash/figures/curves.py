"""The step curves with their bands, marks and fits, and the at-risk table under the axis."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmcore import DataError
from kmcore.arrays import Floats
from kmcore.display import number
from kmcore.models import MODELS
from kmdash.analysis.settings import Display
from kmdash.figures import base
from kmdash.figures.base import PlacedText, Trace
from kmdash.figures.thinning import LEVELS, DrawnSteps, steps_to_draw
from kmdash.palette import NEUTRAL, faded
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import Wording, capitalised

MOST_PANELS = 48
_ROW_HEIGHT, _AXIS_HEIGHT = 18, 52
_BAND_POINTS = 150


def curves_figure(study: Study, plot_height: int = 320, full: bool = True) -> go.Figure:
    """Unless `full`, the legend and the at-risk table are left out."""
    display, words = study.display, study.words
    lines = shown_lines(study)
    start, end = window(study)
    crowded = len(lines) > 6
    levels = round(2.2 * plot_height)  # Half a pixel, also when enlarged for presenting.
    drawings = [Drawing(line, display, words, start, end, levels) for line in lines]
    drawings = [drawing for drawing in drawings if drawing.line.counts.last_time >= start]
    low, high = _share_range(drawings, display)

    labels = [drawing.label for drawing in drawings]
    traces = [trace for drawing in drawings for trace in drawing.backdrop(crowded)]
    traces += [trace for drawing in drawings for trace in drawing.steps()]
    traces.append(base.end_labels(labels, end - start, (high - low) * 16 / plot_height, low, high))
    traces += _keys(study, drawings) if full else []

    whole = study.everyone.counts.whole_periods
    rows = len(lines) + 1 if full and study.lifetimes.sizes_known else 0
    table_height = rows * _ROW_HEIGHT + _AXIS_HEIGHT * bool(rows)
    inner = plot_height + table_height
    layout: dict[str, Any] = {
        "xaxis": base.time_axis(words, start, end, whole) | {"anchor": "y"},
        "yaxis": base.share_axis(
            share_title(words, display.flipped) + " (axis cut)" * (low > 0), low, high
        )
        | {"domain": [table_height / inner, 1]},
        "margin": base.label_margin(labels, b=10 if rows else base.MARGINS["b"]),
    }
    layout["margin"]["r"] += 22
    if rows:
        traces += _risk_table(lines, base.time_ticks(start, end, words.unit, whole), start, end)
        layout["yaxis2"] = {
            "domain": [0, rows * _ROW_HEIGHT / inner],
            "range": [rows - 0.5, -0.5],
            "visible": False,
            "fixedrange": True,
        }
    if full and any(drawing.sketch.thinned for drawing in drawings):
        # A drag asks the server for finer steps.
        layout |= {"dragmode": "select", "selectdirection": "h"}
    elif not full:
        layout["dragmode"] = False
    moments = sorted((time, text) for time, text in display.moments if start <= time <= end)
    # Captions go where the curves are not: under them while they are high.
    heights = [np.mean([np.interp(t, d.time, d.share) for d in drawings]) for t, _ in moments]
    layout |= base.marked(
        [
            base.moment(*pair, row % 3, heights[row] > (low + high) / 2)
            for row, pair in enumerate(moments)
        ]
    )
    return base.figure(traces, inner + layout["margin"]["t"] + layout["margin"]["b"], **layout)


def small_multiples_figure(study: Study, columns: int = 4) -> go.Figure:
    """A panel for each group, with everyone behind it for comparison."""
    words, (start, end) = study.words, window(study)
    display = replace(study.display, layers=("bands",))
    lines = (study.drawn if study.display.picked else study.lines)[:MOST_PANELS]
    rows = -(-len(lines) // columns)
    behind = Drawing(study.everyone, display, words, start, end, levels=150)
    traces, layout = [], {}
    for place, line in enumerate(lines):
        drawing = Drawing(line, display, words, start, end, levels=250)
        suffix, (row, column) = str(place + 1) if place else "", divmod(place, columns)
        title = base.texts([PlacedText(start, 1.12, line.name, line.colour)], bold=True)
        everyone = base.line(
            behind.time, behind.share, behind.line.name, faded(NEUTRAL, 0.6), shape="hv", width=1
        )
        panel = [*drawing.backdrop(), everyone, *drawing.steps(), title]
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel]
        layout[f"xaxis{suffix}"] = {
            "range": [start, end],
            "showgrid": False,
            "nticks": 4,
            "fixedrange": True,
            "title": words.axis if place >= len(lines) - columns else "",
        }
        layout[f"yaxis{suffix}"] = {
            "range": [0, 1.22],
            "tickvals": [0, 0.5, 1],
            "tickformat": ".0%",
            "showticklabels": column == 0,
            "fixedrange": True,
            "title": share_title(words, display.flipped) if column == row == 0 else "",
        }
    traces.append(base.key(f"{study.everyone.name}, for comparison", width=1))
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.1, "ygap": 0.22}
    return base.figure(traces, 90 + 170 * rows, grid=grid, **layout)


def shown_lines(study: Study) -> list[ShownGroup]:
    pooled = study.display.shows("pooled")
    return study.and_everyone(study.drawn) if pooled else study.drawn


def window(study: Study) -> tuple[float, float]:
    """The stretch of time in view."""
    display = study.display
    last = max(line.counts.last_time for line in shown_lines(study))
    end = display.horizon or last or 1.0
    return display.start if display.start < min(end * (1 - 1e-9), last) else 0.0, end


def share_title(words: Wording, flipped: bool = False) -> str:
    bound = (" (lower bound)" if flipped else " (upper bound)") if words.upper_bound else ""
    return (f"Share who {words.left}" if flipped else capitalised(words.stayed)) + bound


class Drawing:
    """One group's traces within a window of time."""

    def __init__(
        self,
        line: ShownGroup,
        display: Display,
        words: Wording,
        start: float,
        end: float,
        levels: int = LEVELS,
    ) -> None:
        self.line, self.display, self.words = line, display, words
        self.sketch: DrawnSteps = line.group.memo(
            steps_to_draw, line.group.curve(), start, end, levels, slot=levels
        )
        points = line.curve.points(self.sketch.times)
        edges = [self._shown(points.lower), self._shown(points.upper)]
        columns = [
            points.time,
            self._shown(points.survival),
            np.minimum(*edges),
            np.maximum(*edges),
        ]
        columns.append(points.at_risk)
        if start == 0 and points.survival[0] < 1:  # The drop at time 0 falls from everyone.
            whole = float(not display.flipped)
            before = [0, whole, whole, whole, points.at_risk[0]]
            columns = [np.insert(c, 0, first) for c, first in zip(columns, before, strict=True)]
        self.time, self.share, self.lower, self.upper, self.at_risk = columns

    @property
    def label(self) -> PlacedText:
        return PlacedText(
            float(self.time[-1]), float(self.share[-1]), self.line.name, self.line.colour
        )

    @property
    def has_faint_tail(self) -> bool:
        return bool(self.time[-1] - self.sketch.faint_from > np.ptp(self.time) / 500)

    def backdrop(self, crowded: bool = False) -> list[Trace]:
        """The band and the fit, which lie under every group's steps."""
        line, traces = self.line, []
        if self.display.shows("bands") and line.counts.sizes_known:
            edges = self._band_edges()
            traces.append(
                base.band(
                    *edges,
                    line.colour,
                    0.07 if crowded else 0.14,
                    steps=len(self.time) <= 2 * _BAND_POINTS,
                )
            )
        fit = line.group.fit(self.display.model) if self.display.shows("fits") else None
        if fit is not None and not isinstance(fit, DataError):
            time = np.linspace(self.time[0], self.time[-1], 60)
            name = f"{line.name}: {fit.title} fit"
            share = self._shown(np.asarray(fit.survival(time)))
            traces.append(base.line(time, share, name, line.colour, dash="dash", width=1.4))
        return traces

    def steps(self) -> list[Trace]:
        line, words = self.line, self.words
        whole = base.line(self.time, self.share, line.name, line.colour, shape="hv")
        state = base.literal(words.left if self.display.flipped else words.stayed)
        rows = [f"{base.hover_time(words)}: %{{y:.1%}} {state}"]
        if line.counts.sizes_known:
            interval = (
                base.literal(words.interval) + " %{customdata[0]:.1%} to %{customdata[1]:.1%}"
            )
            rows += [interval, "%{customdata[2]:,.0f} at risk"]
        # Where everyone has left there is no interval, and hover would print NaN.
        edges = [np.where(np.isnan(edge), self.share, edge) for edge in (self.lower, self.upper)]
        traces = [whole | base.hover(line.name, *rows, columns=[*edges, self.at_risk])]
        if self.sketch.thinned:
            traces[0]["meta"] = base.THINNED
        if self.has_faint_tail:
            traces[0]["opacity"] = 0.4
            firm = self.time <= self.sketch.faint_from
            name = f"{line.name}: enough at risk"
            traces.append(
                base.line(self.time[firm], self.share[firm], name, line.colour, shape="hv")
            )
        if self.display.shows("marks") and len(marks := self.sketch.marks):
            shares = self._shown(line.curve.points(marks).survival)
            trace = base.line(marks, shares, f"{line.name}: censored", line.colour)
            traces.append(trace | _tick_marks(line.colour))
        return traces

    def _band_edges(self) -> tuple[Floats, Floats, Floats]:
        """A long curve's band needs fewer points than its line: every few, and each big step."""
        stride = len(self.time) // _BAND_POINTS
        keep = np.ones(len(self.time), bool)
        if len(self.time) > 2 * _BAND_POINTS:
            jumps = ~(np.abs(np.diff(self.lower)) < np.ptp(self.share) / _BAND_POINTS)
            keep[1:-1] = (np.arange(1, len(keep) - 1) % stride == 0) | jumps[1:] | jumps[:-1]
        return self.time[keep], self.lower[keep], self.upper[keep]

    def _shown(self, survival: Floats) -> Floats:
        return 1 - survival if self.display.flipped else survival


def _tick_marks(colour: str) -> Trace:
    marker = {"symbol": "line-ns", "size": 7, "line": {"color": colour, "width": 1.3}}
    return {"mode": "markers", "marker": marker, "cliponaxis": False}


def _share_range(drawings: list[Drawing], display: Display) -> tuple[float, float]:
    """All of 0 to 100%; closer when zoomed in, or when few leave and curves would merge."""
    shares = np.concatenate([[d.share, d.lower, d.upper] for d in drawings], axis=1)
    low, high = float(np.nanmin(shares)), float(np.nanmax(shares))
    if drawings[0].time[0] > 0 and high > low:
        return low, high
    if display.flipped:
        return 0.0, min(1.0, 1.1 * high) or 1.0
    return (float(np.floor(20 * low - 0.2)) / 20 if 0.75 < low < 1 else 0.0), 1.0


def _keys(study: Study, drawings: list[Drawing]) -> list[Trace]:
    display, words = study.display, study.words
    keys = [base.key("Observed (Kaplan-Meier)")]
    if display.shows("fits"):
        keys.append(base.key(f"{MODELS[display.model].title} fit", dash="dash", width=1.4))
    if display.shows("bands") and study.lifetimes.sizes_known:
        keys.append(base.key(words.interval, faded(NEUTRAL, 0.25), width=10))
    if display.shows("marks"):
        keys.append(base.key(f"Last seen {words.stayed}") | _tick_marks(NEUTRAL))
    if any(drawing.has_faint_tail for drawing in drawings):
        keys.append(base.key("Few at risk", faded(NEUTRAL, 0.4)))
    return keys


def _risk_table(lines: list[ShownGroup], ticks: Floats, start: float, end: float) -> list[Trace]:
    cells = [
        PlacedText(float(tick), row, _compact(at_risk), line.colour)
        for row, line in enumerate(lines, 1)
        for tick, at_risk in zip(ticks, line.counts.at_risk_at(ticks), strict=True)
    ]
    gap = "\N{NO-BREAK SPACE}" * 7
    names = base.texts(
        [PlacedText(end, row, ln.name, ln.colour) for row, ln in enumerate(lines, 1)]
    )
    names["text"] = [gap + text for text in names["text"]]
    heading = base.texts(
        [PlacedText(start - (end - start) * 0.012, 0, "Number at risk", NEUTRAL)], bold=True
    )
    heading["text"] = ["Number at risk"]
    table = [base.texts(cells, "middle center") | {"name": "at risk"}, names, heading]
    return [trace | {"yaxis": "y2"} for trace in table]


def _compact(people: float) -> str:
    if people < 100_000:
        return number(people)
    return f"{number(people / 1e3)}k" if people < 999_500 else f"{number(people / 1e6)}M"
