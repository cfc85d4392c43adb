"""The pictures of the first lesson: people as timelines, and the three curves they give."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from kmcore import Counts
from kmcore.arrays import Bools, Floats
from kmcore.counts import TIE_TOLERANCE
from kmdash.figures.axes import Axis, share_axis, share_title
from kmdash.figures.chart import Chart, Panel
from kmdash.figures.hover import time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Hover, Labels, Part, PlacedText, Rule, Series, Values
from kmdash.figures.roles import Role
from kmdash.figures.screen.layout import axis_settings, figure
from kmdash.figures.screen.parts import rule_shape
from kmdash.figures.screen.traces import Trace, hover, line, texts
from kmdash.figures.text import shortened
from kmdash.learn.material import (
    BLUE,
    GOLD,
    GREEN,
    KAPLAN_MEIER,
    ORANGE,
    PINK,
    head_count,
    hover_time,
    pooled_drawing,
    pooled_time_axis,
    table_cohorts,
)
from kmdash.learn.shortcuts import DROPPED, GONE, shortcuts_of
from kmdash.palette import NEUTRAL, faded
from kmdash.results.study import Study
from kmdash.wording import capitalised

MOST_LINES = 20
_MOST_COHORTS = 4
_HEIGHT, _LEAST_WIDTH = 365, 440


class Timelines(NamedTuple):
    end: Floats
    left: Bools


def typical(counts: Counts, lines: int) -> Timelines:
    """People at even steps through everyone, from the shortest time followed to the longest."""
    if people := head_count(counts):
        lines = min(lines, round(people))
    ended_by = np.cumsum(counts.events + counts.censored)
    rank = (np.arange(lines) + 0.5) * counts.people / lines
    step = np.searchsorted(ended_by, rank, side="right")
    return Timelines(counts.time[step], rank < ended_by[step] - counts.censored[step])


def timelines_figure(study: Study, time: float) -> go.Figure:
    words, counts = study.words, study.everyone.counts
    rows, (end, left), headings = _stacked(study)
    too_new = ~left & (end < time * (1 - TIE_TOLERANCE))
    kinds = [
        (capitalised(words.left), left, NEUTRAL, "x"),
        (capitalised(words.stayed), ~left & ~too_new, GREEN, "triangle-right"),
        ("Too new to say", too_new, GOLD, "triangle-right-open"),
    ]
    traces = [_strokes(end[too_new], time, rows[too_new], GOLD, width=1.2, dash="dot")]
    for name, chosen, colour, symbol in kinds:
        ends = line(end[chosen], rows[chosen], shortened(name), colour)
        ends |= {"mode": "markers", "marker": {"symbol": symbol, "size": 10, "color": colour}}
        ends |= hover(name, hover_time(words)) | {"showlegend": True, "cliponaxis": False}
        traces += [_strokes(0, end[chosen], rows[chosen], faded(colour, 0.7)), ends]
    traces.append(texts(headings))
    whom = "All" if len(end) == head_count(counts) else "Typical"
    title = f"{whom} {words.people}, a line each"
    yaxis = axis_settings(Axis(title, -0.8, rows.max() + 0.8, grid=False, downward=True))
    yaxis["showticklabels"] = False
    return figure(
        traces,
        _HEIGHT,
        xaxis=axis_settings(pooled_time_axis(study)),
        yaxis=yaxis,
        margin={"l": 30, "r": 16, "t": 34, "b": 44},
        shapes=[rule_shape(Rule(Role.MOMENT, "x", time))],
        dragmode=False,
    )


def _stacked(study: Study) -> tuple[Floats, Timelines, list[PlacedText]]:
    """Each line's row, longest first, under its cohort's heading where cohorts are few."""
    everyone, cohorts = study.everyone.group, table_cohorts(study)
    headed = 1 < len(cohorts) <= _MOST_COHORTS
    rows, parts, headings, top = [], [], [], 0.0
    for group in cohorts if headed else [everyone]:
        lines = max(1, round(MOST_LINES * group.counts.people / everyone.counts.people))
        part = group.memo(typical, group.counts, lines)
        if headed:
            headings.append(PlacedText(0, top, group.label, NEUTRAL))
        rows.append(top + (1.2 if headed else 0) + np.arange(len(part.end))[::-1])
        parts.append(part)
        top += len(part.end) + 1.8
    ends, left = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    return np.concatenate(rows), Timelines(ends, left), headings


def _strokes(
    start: Floats | float, end: Floats | float, rows: Floats, colour: str, **style: object
) -> Trace:
    x = np.column_stack(np.broadcast_arrays(start, end, rows * np.nan)).ravel()
    return line(x, np.repeat(rows, 3), "timelines", colour, **style)


def shortcuts_figure(study: Study, time: float) -> Chart:
    words, shortcuts, curve = study.words, shortcuts_of(study), study.everyone.curve
    times = np.union1d(pooled_drawing(study).time, [time])
    methods = [
        (KAPLAN_MEIER, BLUE, Role.CURVE, curve.points(times).survival),
        (DROPPED, ORANGE, Role.RESIDUAL, shortcuts.dropped(times)),
        (GONE, PINK, Role.RESIDUAL, shortcuts.gone(times)),
    ]
    parts: list[Part] = [Rule(Role.MOMENT, "x", time)]
    labels = []
    for name, colour, role, share in methods:
        if np.isnan(share).all():
            continue
        x, y = np.append(0, times), np.append(1, share)
        told = Hover(name, [time_row(words, x, Values(y, "share"), words.stayed)])
        steps = Series(role, name, x, y, colour, steps=True, hover=told)
        chosen = (np.array([time]), share[times == time])
        parts += [steps, Series(Role.ESTIMATE, f"{name}: chosen", *chosen, colour, group=name)]
        labels.append(at_end(steps))
    parts.append(Labels(Role.END_LABEL, labels))
    panel = Panel(pooled_time_axis(study), share_axis(share_title(words)), parts)
    return Chart([panel], _HEIGHT, drag="nothing", least_width=_LEAST_WIDTH)
