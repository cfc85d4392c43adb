"""Figures that compare groups: the forest plot, the gap over time and the churn rates."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmcore import Estimate
from kmcore.arrays import Floats
from kmcore.compare import ChurnRates, gap_over_time
from kmdash.figures.axes import Axis, extent, named_axis, share_axis, time_axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.hover import at_risk_row, range_row, time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import (
    Band,
    Hover,
    Intervals,
    Labels,
    Part,
    PlacedText,
    Rule,
    Series,
    Values,
    any_known,
)
from kmdash.figures.roles import Role
from kmdash.figures.text import LONGEST_LABEL
from kmdash.figures.thinning import steps_to_draw
from kmdash.palette import NEUTRAL
from kmdash.results.comparison import Comparison
from kmdash.results.contrast import Contrast
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording, aligned, number_cell

_MOST_WITH_BANDS = 2


class Measure(NamedTuple):
    title: str
    estimates: list[Estimate]
    """One for each contrast."""
    is_ratio: bool = False

    @property
    def no_difference(self) -> float:
        return 1.0 if self.is_ratio else 0.0


def forest_figure(comparison: Comparison, measures: list[Measure]) -> Chart:
    """A panel for each measure, a row for each group, and a rule where the reference lies."""
    contrasts, reference = comparison.contrasts, comparison.reference
    rows = named_axis("", [contrast.line.name for contrast in contrasts])
    rows = replace(rows, low=-0.8, downward=True, wraps_at=LONGEST_LABEL)
    panels = []
    for measure in measures:
        rule = Rule(Role.REFERENCE, "x", measure.no_difference, reference.colour)
        panels.append(Panel(forest_axis(measure), rows, [*_forest_rows(contrasts, measure), rule]))
    key = Key(Role.REFERENCE, f"Same as {reference.name}", reference.colour)
    return Chart(panels, 125 + row_height(rows, 46) * len(contrasts), [key])


def row_height(rows: Axis, least: int) -> int:
    """In pixels, with room for the name of most lines."""
    return max(least, 3 + 17 * rows.most_lines)


def gap_figure(comparison: Comparison, words: Wording) -> Chart:
    """Each group's retention less the reference's, while both have enough at risk."""
    parts, labels = list[Part](), []
    for contrast in comparison.contrasts:
        line, time = contrast.line, _gap_times(contrast)
        gap, lower, upper = (
            100 * part for part in gap_over_time(line.curve, contrast.reference.curve, time)
        )
        rows = [
            time_row(words, time, Values(gap, "points"), "points"),
            range_row(words.interval, lower, upper, "points"),
        ]
        series = Series(
            Role.CURVE,
            line.name,
            time,
            gap,
            line.colour,
            steps=True,
            hover=Hover(line.name, rows),
            thinned=bool(len(time) < np.searchsorted(line.counts.time, time[-1])),
        )
        role = _band_role(len(comparison.contrasts))
        parts += [Band(role, time, lower, upper, line.colour, steps=True), series]
        labels.append(at_end(series))
    end, reference = max((label.x for label in labels), default=0) or 1.0, comparison.reference
    level = Series(
        Role.REFERENCE, reference.name, np.array([0, end]), np.zeros(2), reference.colour
    )
    low, high = extent(parts)
    parts += [level, Labels(Role.END_LABEL, [*labels, at_end(level)])]
    x = time_axis(words, 0, end, reference.counts.is_in_periods)
    return Chart([Panel(x, Axis(f"Points {words.ahead} or {words.behind}", low, high), parts)], 340)


def rates_figure(
    rates: list[tuple[ShownGroup, ChurnRates]], words: Wording, length: float
) -> Chart:
    """The share who left in each period, as a level across that period.

    The last line is everyone's, which the sentence is about. The groups before it recede.
    """
    parts, labels = list[Part](), {Role.END_LABEL: list[PlacedText](), Role.QUIET_LABEL: []}
    for line, rate in rates:
        if not any_known(rate.rate):
            continue
        edges = np.column_stack([rate.start, rate.end]).ravel()
        twice = ChurnRates(*(np.repeat(column, 2) for column in rate))
        period = range_row(words.units.capitalize(), twice.start, twice.end, "time")
        rows = [
            (*period, ": ", Values(twice.rate, "share"), f" {words.left}"),
            range_row(words.interval, twice.lower, twice.upper),
            at_risk_row(twice.at_risk),
        ]
        is_everyone = line is rates[-1][0]
        role = Role.LEADING_CURVE if is_everyone else Role.QUIET_CURVE
        series = Series(
            role, line.name, edges, twice.rate, line.colour, hover=Hover(line.name, rows)
        )
        if is_everyone or len(rates) - 1 <= _MOST_WITH_BANDS:
            band = Role.BAND if is_everyone else Role.CROWDED_BAND
            parts.append(Band(band, edges, twice.lower, twice.upper, line.colour, group=line.name))
        parts.append(series)
        labels[Role.END_LABEL if is_everyone else Role.QUIET_LABEL].append(at_end(series))
    end = max([length, *(label.x for some in labels.values() for label in some)])
    high = extent(parts)[1]
    parts += [Labels(role, some) for role, some in labels.items() if some]
    title = f"Share who {words.left}, per {words.span(length).removeprefix('1 ')}"
    panel = Panel(time_axis(words, 0, end, length >= 1), share_axis(title, 0, high), parts)
    has_bands = any(any_known(rate.lower) for _, rate in rates)
    return Chart([panel], 420, [Key(Role.BAND, words.interval)] if has_bands else [])


def _band_role(bands: int) -> Role:
    return Role.BAND if bands < 6 else Role.CROWDED_BAND


def _gap_times(contrast: Contrast) -> Floats:
    both = [
        line.group.memo(steps_to_draw, line.group.curve(), 0.0, math.inf, 400, slot="gap")
        for line in (contrast.line, contrast.reference)
    ]
    time: Floats = np.union1d(*(steps.times for steps in both))
    return time[time <= min(steps.faint_from for steps in both)]


def _forest_rows(contrasts: list[Contrast], measure: Measure) -> list[Part]:
    parts, values, remarks = list[Part](), [], []
    for row, (contrast, estimate) in enumerate(zip(contrasts, measure.estimates, strict=True)):
        name, colour, signed = contrast.line.name, contrast.line.colour, not measure.is_ratio
        if not estimate.known:
            why = "no ratio" if measure.is_ratio else contrast.obstacle
            remarks.append(PlacedText(measure.no_difference, row, why or "unknown", NEUTRAL))
            continue
        value, lower, upper = np.array([estimate]).T
        parts.append(
            Series(
                Role.ESTIMATE,
                name,
                value,
                np.array([row], float),
                colour,
                hover=Hover(name, [[number_cell(estimate, signed)]]),
                intervals=Intervals(lower, upper, "x"),
            )
        )
        values.append(PlacedText(estimate.value, row - 0.1, aligned(estimate, signed)[0], colour))
    return [*parts, Labels(Role.REMARK, remarks), Labels(Role.VALUE_LABEL, values)]


def forest_axis(measure: Measure) -> Axis:
    values = np.array([measure.no_difference, *np.ravel(measure.estimates)])
    values = values[np.isfinite(values)]
    if measure.is_ratio:
        values = np.log10(values[values > 0])
    spread = float(np.ptp(values))
    room = 0.14 * spread or 0.5
    low, high = float(values.min()) - room, float(values.max()) + room
    if not measure.is_ratio:
        return Axis(measure.title, low, high, most_ticks=5, fixed=True)
    factor = next((f for f, most in ((1.1, 0.2), (1.25, 0.45), (2, 1.5)) if spread < most), 10)
    ticks = [float(f"{factor**power:.2g}") for power in range(-8, 9)]
    names = {tick: f"{tick:g}×" for tick in ticks}
    return Axis(measure.title, 10**low, 10**high, "ratio", names=names, fixed=True)
