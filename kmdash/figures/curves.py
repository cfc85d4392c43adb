"""The step curves in one chart, with the numbers at risk, or in a panel each."""

from dataclasses import replace
from typing import Literal

import numpy as np

from kmcore.arrays import Floats
from kmcore.models import MODELS
from kmdash.analysis.settings import Display
from kmdash.figures.axes import Axis, share_axis, share_title, time_axis, time_ticks
from kmdash.figures.chart import AtRisk, AtRiskRow, Chart, Key, Panel
from kmdash.figures.drawing import Drawing, people_at_risk
from kmdash.figures.labels import end_labels
from kmdash.figures.parts import Caption, Labels, Part, PlacedText, Rule, Series, any_known
from kmdash.figures.roles import Role
from kmdash.palette import NEUTRAL
from kmdash.results.study import ShownGroup, Study

MOST_PANELS = 48
_AXIS_AND_LEGEND_HEIGHT = 102


def curves_figure(study: Study, plot_height: int = 320, full: bool = True) -> Chart:
    """Unless `full`, the legend and the at-risk table are left out."""
    display, words = study.display, study.words
    lines = shown_lines(study)
    start, end = window(study)
    levels = round(2.2 * plot_height)  # Half a pixel, also when enlarged for presenting.
    drawings = [Drawing(line, display, words, start, end, levels) for line in lines]
    drawings = [drawing for drawing in drawings if drawing.line.counts.last_time >= start]
    low, high = _share_range(drawings, display)

    band = Role.CROWDED_BAND if len(lines) > 6 else Role.BAND
    labels = [drawing.label for drawing in drawings]
    parts = [part for drawing in drawings for part in drawing.backdrop(band)]
    parts += [part for drawing in drawings for part in drawing.steps()]
    parts.append(end_labels(labels, end - start, (high - low) * 16 / plot_height, low, high))
    parts += _moments(display, drawings, start, end, (low + high) / 2)

    whole, title = study.everyone.counts.is_in_periods, share_title(words, display.flipped)
    y = share_axis(f"{title} (axis cut)" if low > 0 else title, low, high)
    panels = [Panel(time_axis(words, start, end, whole), y, parts)]
    height = plot_height + _AXIS_AND_LEGEND_HEIGHT
    if not full:
        return Chart(panels, height, drag="nothing")
    at_risk = _at_risk(lines, time_ticks(start, end, words.unit, whole))
    drag: Literal["refine", "zoom"] = "refine" if any(d.drawn.thinned for d in drawings) else "zoom"
    return Chart(panels, height, _keys(study, drawings), at_risk, drag=drag)


def small_multiples_figure(study: Study, columns: int = 4) -> Chart:
    """A panel for each group, with everyone behind it for comparison."""
    words, (start, end) = study.words, window(study)
    display = replace(study.display, layers=("bands",))
    lines = (study.drawn if study.display.picked else study.lines)[:MOST_PANELS]
    pooled = Drawing(study.everyone, display, words, start, end, levels=150)
    everyone = Series(
        Role.BACKGROUND_CURVE, pooled.line.name, pooled.time, pooled.share, NEUTRAL, steps=True
    )
    panels = []
    for place, line in enumerate(lines):
        drawing = Drawing(line, display, words, start, end, levels=250)
        title = Labels(Role.PANEL_TITLE, [PlacedText(start, 1.12, line.name, line.colour)])
        x_title = words.axis if place >= len(lines) - columns else ""
        y_title = "" if place else share_title(words, display.flipped)
        x = Axis(x_title, start, end, most_ticks=4, grid=False, fixed=True)
        y = Axis(y_title, 0, 1.22, "share", step=0.5, fixed=True)
        panels.append(Panel(x, y, [*drawing.backdrop(), everyone, *drawing.steps(), title]))
    key = Key(Role.BACKGROUND_CURVE, f"{study.everyone.name}, for comparison")
    return Chart(panels, 90 + 170 * -(-len(lines) // columns), [key], grid_columns=columns)


def shown_lines(study: Study) -> list[ShownGroup]:
    pooled = study.display.shows("pooled")
    return study.and_everyone(study.drawn) if pooled else study.drawn


def window(study: Study) -> tuple[float, float]:
    """The stretch of time in view."""
    display = study.display
    last = max(line.counts.last_time for line in shown_lines(study))
    end = display.horizon or last or 1.0
    return display.start if display.start < min(end * (1 - 1e-9), last) else 0.0, end


def _share_range(drawings: list[Drawing], display: Display) -> tuple[float, float]:
    """All of 0 to 100%; closer when zoomed in, or when few leave and curves would merge."""
    shares = np.concatenate([[d.share, d.lower, d.upper] for d in drawings], axis=1)
    low, high = float(np.nanmin(shares)), float(np.nanmax(shares))
    if drawings[0].time[0] > 0 and high > low:
        return low, high
    if display.flipped:
        return 0.0, min(1.0, 1.1 * high) or 1.0
    return (float(np.floor(20 * low - 0.2)) / 20 if 0.75 < low < 1 else 0.0), 1.0


def _moments(
    display: Display, drawings: list[Drawing], start: float, end: float, middle: float
) -> list[Part]:
    """Captions go where the curves are not: under them while they are high."""
    parts: list[Part] = []
    in_view = sorted((time, text) for time, text in display.moments if start <= time <= end)
    for turn, (time, text) in enumerate(in_view):
        height = float(np.mean([np.interp(time, d.time, d.share) for d in drawings]))
        parts += [Rule(Role.MOMENT, "x", time), Caption(time, text, turn % 3, height > middle)]
    return parts


def _keys(study: Study, drawings: list[Drawing]) -> list[Key]:
    display, words = study.display, study.words
    keys = [Key(Role.CURVE, "Observed (Kaplan-Meier)")]
    if display.shows("fits"):
        keys.append(Key(Role.FIT, f"{MODELS[display.model].title} fit"))
    if any(drawing.has_band for drawing in drawings):
        keys.append(Key(Role.BAND, words.interval))
    if display.shows("marks"):
        keys.append(Key(Role.CENSORED, f"Last seen {words.stayed}"))
    if any(drawing.has_faint_tail for drawing in drawings):
        keys.append(Key(Role.FAINT_TAIL, "Few at risk"))
    return keys


def _at_risk(lines: list[ShownGroup], ticks: Floats) -> AtRisk | None:
    rows = [AtRiskRow(line.name, line.colour, people_at_risk(line.counts, ticks)) for line in lines]
    return AtRisk(ticks, rows) if any(any_known(row.people) for row in rows) else None
