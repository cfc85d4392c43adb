"""The pictures of the first lesson: people as timelines, and the three curves they give."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from kmcore import Counts
from kmcore.arrays import Bools, Floats
from kmcore.counts import TIE_TOLERANCE
from kmdash.figures import base
from kmdash.figures.base import PlacedText, Trace
from kmdash.figures.curves import share_title
from kmdash.learn.material import (
    BLUE,
    GOLD,
    GREEN,
    KAPLAN_MEIER,
    ORANGE,
    PINK,
    last_time,
    pooled_drawing,
    table_cohorts,
)
from kmdash.learn.shortcuts import DROPPED, GONE, shortcuts_of
from kmdash.palette import NEUTRAL, faded
from kmdash.results.study import Study
from kmdash.wording import capitalised

MOST_LINES = 20
_MOST_COHORTS = 4
_HEIGHT = 365


class Timelines(NamedTuple):
    end: Floats
    left: Bools


def typical(counts: Counts, lines: int) -> Timelines:
    """People at even steps through everyone, from the shortest time followed to the longest."""
    if counts.sizes_known:
        lines = min(lines, round(counts.people))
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
        ends = base.line(end[chosen], rows[chosen], base.shortened(name), colour)
        ends |= {"mode": "markers", "marker": {"symbol": symbol, "size": 10, "color": colour}}
        ends |= base.hover(name, base.hover_time(words)) | {"showlegend": True, "cliponaxis": False}
        traces += [_strokes(0, end[chosen], rows[chosen], faded(colour, 0.7)), ends]
    traces.append(base.texts(headings))
    whom = "All" if counts.sizes_known and len(end) == counts.people else "Typical"
    yaxis = {
        "title": f"{whom} {words.people}, a line each",
        "range": [rows.max() + 0.8, -0.8],
        "showticklabels": False,
        "showgrid": False,
    }
    return _figure(study, traces, time, yaxis=yaxis, margin={"l": 30, "r": 16, "t": 34, "b": 44})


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
        rows.append(top + 1.2 * headed + np.arange(len(part.end))[::-1])
        parts.append(part)
        top += len(part.end) + 1.8
    ends, left = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    return np.concatenate(rows), Timelines(ends, left), headings


def _strokes(
    start: Floats | float, end: Floats | float, rows: Floats, colour: str, **style: object
) -> Trace:
    x = np.column_stack(np.broadcast_arrays(start, end, rows * np.nan)).ravel()
    return base.line(x, np.repeat(rows, 3), "timelines", colour, **style)


def shortcuts_figure(study: Study, time: float) -> go.Figure:
    words, shortcuts, curve = study.words, shortcuts_of(study), study.everyone.curve
    times = np.union1d(pooled_drawing(study).time, [time])
    methods = [
        (KAPLAN_MEIER, BLUE, 3.2, curve.points(times).survival),
        (DROPPED, ORANGE, 1.8, shortcuts.dropped(times)),
        (GONE, PINK, 1.8, shortcuts.gone(times)),
    ]
    traces, labels = [], []
    row = f"{base.hover_time(words)}: %{{y:.1%}} {base.literal(words.stayed)}"
    for name, colour, width, share in methods:
        if np.isnan(share).all():
            continue
        steps = base.line([0, *times], [1, *share], name, colour, shape="hv", width=width)
        point = base.line([time], share[times == time], f"{name}: chosen", colour)
        point |= {"mode": "markers", "marker": {"size": 10, "color": colour}, "cliponaxis": False}
        traces += [steps | base.hover(name, row), point]
        labels.append(PlacedText(last_time(study), float(share[-1]), name, colour))
    traces.append(base.end_labels(labels, last_time(study), 0.06, 0, 1))
    yaxis = base.share_axis(share_title(words))
    return _figure(study, traces, time, yaxis=yaxis, margin=base.label_margin(labels))


def _figure(study: Study, traces: list[Trace], time: float, **layout: object) -> go.Figure:
    whole = study.everyone.counts.whole_periods
    xaxis = base.time_axis(study.words, 0, last_time(study), whole)
    rule, _ = base.moment(time, "")
    return base.figure(traces, _HEIGHT, xaxis=xaxis, shapes=[rule], dragmode=False, **layout)
