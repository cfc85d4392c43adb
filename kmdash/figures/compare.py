"""Figures that compare groups: the forest plot, the gap over time and the churn rates."""

import math
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from kmcore import Estimate
from kmcore.arrays import Floats
from kmcore.compare import ChurnRates, gap_over_time
from kmdash.figures import base
from kmdash.figures.base import PlacedText, Trace
from kmdash.figures.thinning import steps_to_draw
from kmdash.palette import NEUTRAL, faded
from kmdash.results.comparison import Comparison, Contrast
from kmdash.results.study import ShownGroup
from kmdash.wording import Wording, aligned, number_cell


class Measure(NamedTuple):
    title: str
    estimates: list[Estimate]
    """One for each contrast."""
    is_ratio: bool = False


def forest_figure(comparison: Comparison, measures: list[Measure]) -> go.Figure:
    """A panel for each measure, a row for each group, and a rule where the reference lies."""
    contrasts, traces = comparison.contrasts, []
    layout: dict[str, Any] = {"shapes": []}
    for place, measure in enumerate(measures):
        suffix, neutral = str(place + 1) if place else "", float(measure.is_ratio)
        traces += [trace | {"xaxis": f"x{suffix}"} for trace in _forest_panel(contrasts, measure)]
        layout[f"xaxis{suffix}"] = _forest_axis(measure) | {
            "domain": [place / len(measures) + 0.015, (place + 1) / len(measures) - 0.015],
            "anchor": "y",
        }
        rule = {"type": "line", "x0": neutral, "x1": neutral, "xref": f"x{suffix}"}
        rule |= {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        layout["shapes"].append(
            rule | {"line": {"color": comparison.reference.colour, "width": 1.5}}
        )
    layout["yaxis"] = {
        "tickvals": list(range(len(contrasts))),
        "ticktext": [base.literal(base.shortened(c.line.name)) for c in contrasts],
        "range": [len(contrasts) - 0.5, -0.8],
        "fixedrange": True,
        "showgrid": False,
    }
    reference = comparison.reference
    traces.append(base.key(f"Same as {reference.name}", reference.colour, width=1.5))
    return base.figure(traces, 125 + 46 * len(contrasts), **layout)


def gap_figure(comparison: Comparison, words: Wording) -> go.Figure:
    """Each group's retention less the reference's, while both have enough at risk."""
    traces, labels, end = [], [], 0.0
    for contrast in comparison.contrasts:
        line, time = contrast.line, _gap_times(contrast)
        gap, lower, upper = (
            100 * part for part in gap_over_time(line.curve, contrast.reference.curve, time)
        )
        rows = [f"{base.hover_time(words)}: %{{y:+.1f}} points"]
        if line.counts.sizes_known:
            rows.append(
                base.literal(words.interval) + " %{customdata[0]:+.1f} to %{customdata[1]:+.1f}"
            )
        traces += [
            base.band(
                time,
                lower,
                upper,
                line.colour,
                0.14 if len(comparison.contrasts) < 6 else 0.06,
                steps=True,
            ),
            base.line(time, gap, line.name, line.colour, shape="hv")
            | base.hover(line.name, *rows, columns=[lower, upper]),
        ]
        if len(time) < np.searchsorted(line.counts.time, time[-1]):
            traces[-1]["meta"] = base.THINNED
        labels.append(PlacedText(float(time[-1]), float(gap[-1]), line.name, line.colour))
        end = max(end, float(time[-1]))
    end, reference = end or 1.0, comparison.reference
    labels.append(PlacedText(end, 0, reference.name, reference.colour))
    traces.append(base.line([0, end], [0, 0], reference.name, reference.colour, width=1.5))
    low, high = base.extent(traces)
    traces.append(base.end_labels(labels, end, (high - low) / 16, low, high))
    return base.figure(
        traces,
        340,
        xaxis=base.time_axis(words, 0, end, reference.counts.whole_periods),
        yaxis={"title": "Points ahead or behind", "range": [low, high]},
        margin=base.label_margin(labels, t=10),
    )


def rates_figure(
    rates: list[tuple[ShownGroup, ChurnRates]], words: Wording, length: float
) -> go.Figure:
    """The share who left in each period, as a level across that period."""
    traces, labels, end = [], [], length
    for line, rate in rates:
        known = np.flatnonzero(np.isfinite(rate.rate))
        if not len(known):
            continue
        edges = np.column_stack([rate.start, rate.end]).ravel()
        share, lower, upper = (np.repeat(part, 2) for part in (rate.rate, rate.lower, rate.upper))
        rows = [
            f"{base.literal(words.units.capitalize())} %{{customdata[0]:,.6~r}} to "
            f"%{{customdata[1]:,.6~r}}: %{{y:.1%}} {base.literal(words.left)}"
        ]
        if line.counts.sizes_known:
            rows += [
                base.literal(words.interval) + " %{customdata[2]:.1%} to %{customdata[3]:.1%}",
                "%{customdata[4]:,.0f} at risk",
            ]
        columns = [
            np.repeat(part, 2)
            for part in (rate.start, rate.end, rate.lower, rate.upper, rate.at_risk)
        ]
        traces += [
            base.band(edges, lower, upper, line.colour, 0.14 if len(rates) < 6 else 0.06),
            base.line(edges, share, line.name, line.colour)
            | base.hover(line.name, *rows, columns=columns),
        ]
        labels.append(
            PlacedText(
                float(rate.end[known[-1]]), float(rate.rate[known[-1]]), line.name, line.colour
            )
        )
        end = max(end, labels[-1].x)
    high = base.extent(traces)[1]
    traces.append(base.end_labels(labels, end, high / 20, 0, high))
    if rates[0][0].counts.sizes_known:
        traces.append(base.key(words.interval, faded(NEUTRAL, 0.25), width=10))
    return base.figure(
        traces,
        420,
        xaxis=base.time_axis(words, 0, end, length >= 1),
        yaxis=base.share_axis(
            f"Share who {words.left}, per {words.span(length).removeprefix('1 ')}", 0, high
        ),
        margin=base.label_margin(labels),
    )


def _gap_times(contrast: Contrast) -> Floats:
    sketches = [
        line.group.memo(steps_to_draw, line.group.curve(), 0.0, math.inf, 400, slot="gap")
        for line in (contrast.line, contrast.reference)
    ]
    time: Floats = np.union1d(*(each.times for each in sketches))
    return time[time <= min(each.faint_from for each in sketches)]


def _forest_panel(contrasts: list[Contrast], measure: Measure) -> list[Trace]:
    traces, labels = [], []
    for row, (contrast, estimate) in enumerate(zip(contrasts, measure.estimates, strict=True)):
        name, colour, signed = contrast.line.name, contrast.line.colour, not measure.is_ratio
        if not estimate.known:
            why = "no finite ratio" if measure.is_ratio else contrast.obstacle
            traces.append(
                base.texts([PlacedText(float(measure.is_ratio), row, why or "unknown", NEUTRAL)])
            )
            continue
        dot = base.line([estimate.value], [row], name, colour) | base.hover(
            name, number_cell(estimate, signed)
        )
        traces += [
            base.line([estimate.lower, estimate.upper], [row, row], "interval", colour, width=3),
            dot | {"mode": "markers", "marker": {"color": colour, "size": 10}},
        ]
        labels.append(PlacedText(estimate.value, row - 0.1, aligned(estimate, signed)[0], colour))
    return [*traces, base.texts(labels, "top center", bold=True)]


def _forest_axis(measure: Measure) -> dict[str, Any]:
    parts = np.array([float(measure.is_ratio), *np.ravel(measure.estimates)])
    parts = parts[np.isfinite(parts)]
    axis: dict[str, Any] = {
        "title": measure.title,
        "fixedrange": True,
        "nticks": 5,
        "showgrid": True,
        "tickangle": 0,
    }
    if measure.is_ratio:
        parts = np.log10(parts[parts > 0])
        base_of_ticks = next(
            (b for b, most in ((1.1, 0.2), (1.25, 0.45), (2, 1.5)) if np.ptp(parts) < most), 10
        )
        ticks = [float(f"{base_of_ticks**power:.2g}") for power in range(-8, 9)]
        axis |= {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:g}×" for tick in ticks]}
    room = 0.14 * float(np.ptp(parts)) or 0.5
    return axis | {"range": [parts.min() - room, parts.max() + room]}
