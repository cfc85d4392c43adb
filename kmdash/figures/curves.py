"""The step curves in one chart, with the numbers at risk, or in a panel each."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Floats
from kmcore.models import MODELS
from kmdash.analysis.settings import Display
from kmdash.figures.axes import Axis, fitted_shares, share_axis, share_title, time_axis, time_ticks
from kmdash.figures.chart import AtRisk, AtRiskRow, Chart, Key, Panel
from kmdash.figures.drawing import Drawing, people_at_risk
from kmdash.figures.parts import Caption, Labels, Part, PlacedText, Rule, Series, any_known
from kmdash.figures.roles import Role
from kmdash.figures.text import shortened
from kmdash.palette import NEUTRAL
from kmdash.results.contrast import Contrast
from kmdash.results.largest_gap import GapSearch
from kmdash.results.shown import ShownGroup
from kmdash.results.study import MOST_TOLD_APART, Study

MOST_PANELS = 48
_AXIS_AND_LEGEND_HEIGHT, _NAME_HEIGHT, _NARROW = 102, 20, 440


def curves_figure(
    study: Study, plot_height: int = 320, full: bool = True, search: GapSearch | None = None
) -> Chart:
    """Unless `full`, the legend and the at-risk table are left out, and it may be narrow."""
    display, words, (start, end) = study.display, study.words, study.window
    search = search or GapSearch(study)
    lines = shown_lines(study, search)
    plot_height = max(plot_height, _NAME_HEIGHT * len(lines))
    levels = round(2.2 * plot_height)  # Half a pixel, also when enlarged for presenting.
    forward = _forward(study, search, lines)
    # Many lines are slow to draw, and those that recede need be true only to a pixel or two.
    drawings = [
        Drawing(line, display, words, start, end, levels if line in forward else levels // 4)
        for line in lines
    ]
    drawings = [drawing for drawing in drawings if drawing.line.counts.last_time >= start]
    low, high = _share_range(drawings, display)

    front = [drawing for drawing in drawings if drawing.line in forward]
    back = [drawing for drawing in drawings if drawing.line not in forward]
    band = Role.CROWDED_BAND if len(search.drawn) > MOST_TOLD_APART else Role.BAND
    parts = [part for drawing in drawings for part in drawing.backdrop(band)]
    parts += [part for drawing in back for part in drawing.steps(quiet=True)]
    parts += [part for drawing in front for part in drawing.steps()]
    parts += [
        Labels(role, [drawing.label(low, high) for drawing in some])
        for role, some in ((Role.END_LABEL, front), (Role.QUIET_LABEL, back))
    ]
    parts += _moments(display, drawings, start, end, (low + high) / 2)
    keys = _keys(study, drawings)
    if back and search.largest:
        parts.append(_gap_mark(search.largest, display))
        keys.append(Key(Role.GAP, f"The gap at {words.at(search.largest.horizon)}"))

    whole = study.everyone.counts.is_in_periods
    y = share_axis(share_title(words, display.flipped), low, high)
    panels = [Panel(time_axis(words, start, end, whole), y, parts)]
    height = plot_height + _AXIS_AND_LEGEND_HEIGHT
    if not full:
        return Chart(panels, height, drag="nothing", least_width=_NARROW)
    tabled = [line for line in lines if display.picked or line in (*forward, study.everyone)]
    at_risk = _at_risk(tabled, time_ticks(start, end, words.unit, whole))
    return Chart(panels, height, keys, at_risk)


def small_multiples_figure(study: Study, columns: int = 4) -> Chart:
    """A panel for each group, with everyone behind it for comparison."""
    words, (start, end) = study.words, study.window
    display = replace(study.display, layers=("bands",))
    lines = (study.drawn if study.display.picked else study.lines)[:MOST_PANELS]
    pooled = Drawing(study.everyone, display, words, start, end, levels=150)
    everyone = Series(
        Role.BACKGROUND_CURVE, pooled.line.name, pooled.time, pooled.share, NEUTRAL, steps=True
    )
    panels = []
    for place, line in enumerate(lines):
        drawing = Drawing(line, display, words, start, end, levels=250)
        title = Labels(
            Role.PANEL_TITLE, [PlacedText(start, 1.12, shortened(line.name, 22), line.colour)]
        )
        x_title = words.axis if place >= len(lines) - columns else ""
        y_title = "" if place else share_title(words, display.flipped)
        x = Axis(x_title, start, end, most_ticks=4, grid=False, fixed=True)
        y = Axis(y_title, -0.06, 1.22, "share", step=0.5, fixed=True)
        panels.append(Panel(x, y, [*drawing.backdrop(), everyone, *drawing.steps(), title]))
    key = Key(Role.BACKGROUND_CURVE, f"{study.everyone.name}, for comparison")
    return Chart(panels, 90 + 170 * -(-len(lines) // columns), [key], grid_columns=columns)


def shown_lines(study: Study, search: GapSearch | None = None) -> list[ShownGroup]:
    lines = (search or GapSearch(study)).drawn
    return study.and_everyone(lines) if study.display.shows("pooled") else lines


def _forward(study: Study, search: GapSearch, lines: list[ShownGroup]) -> list[ShownGroup]:
    """The lines that stand out: of many, those that the sentence is about."""
    if len(search.drawn) <= MOST_TOLD_APART:
        return lines
    if search.largest:
        return search.named
    return [line for line in lines if line is study.everyone or line in search.named] or lines


def _gap_mark(gap: Contrast, display: Display) -> Series:
    shares = np.array([line.curve.at(gap.horizon).value for line in (gap.line, gap.reference)])
    heights = 1 - shares if display.flipped else shares
    return Series(Role.GAP, "largest gap", np.full(2, gap.horizon), heights, NEUTRAL)


def _share_range(drawings: list[Drawing], display: Display) -> tuple[float, float]:
    """The ends that the user set, and otherwise ends that fit the curves."""
    heights = np.concatenate([drawing.heights for drawing in drawings])
    fit_low, fit_high = fitted_shares(float(np.nanmin(heights)), float(np.nanmax(heights)))
    set_low, set_high = display.share_limits
    low = fit_low if set_low is None else set_low
    high = fit_high if set_high is None else set_high
    if low < high:
        return low, high
    # An end was set beyond the curves, so the other one gives way.
    return (low, 1.0) if set_low is not None and low < 1 else (0.0, high or 1.0)


def _moments(
    display: Display, drawings: list[Drawing], start: float, end: float, middle: float
) -> list[Part]:
    """Captions go where the curves are not: under them while they are high."""
    parts: list[Part] = []
    in_view = sorted((time, text) for time, text in display.moments if start <= time <= end)
    for time, text in in_view:
        height = float(np.mean([np.interp(time, d.time, d.share) for d in drawings]))
        parts += [Rule(Role.MOMENT, "x", time), Caption(time, text, at_foot=height > middle)]
    return parts


def _keys(study: Study, drawings: list[Drawing]) -> list[Key]:
    display, words = study.display, study.words
    keys = [Key(Role.CURVE, "Observed" + words.method(" (Kaplan-Meier)"))]
    if display.shows("fits"):
        keys.append(Key(Role.FIT, words.method(f"{MODELS[display.model].title} fit", "Smooth fit")))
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
