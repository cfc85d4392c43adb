"""Figures of start cohorts: retention at milestones, and the heat map."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmcore import Estimate
from kmcore.compare import rate_edges
from kmcore.display import number
from kmdash.figures import base
from kmdash.figures.base import PlacedText
from kmdash.figures.curves import share_title
from kmdash.palette import GROUP_COLOURS, faded
from kmdash.results.cohorts import start_cohorts
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised

MOST_COHORTS = 60
_MILESTONE_COLOURS = tuple(GROUP_COLOURS[turn] for turn in (9, 5, 8, 6, 7))


def trend_figure(
    cohorts: list[str], shares: dict[float, list[Estimate]], words: Wording
) -> go.Figure:
    """A line for each milestone, across the cohorts from old to new."""
    traces, labels = [], []
    place = np.arange(len(cohorts), dtype=float)
    for turn, (time, estimates) in enumerate(shares.items()):
        value, lower, upper = np.array(estimates).T
        name, colour = f"At {words.at(time)}", _MILESTONE_COLOURS[turn % len(_MILESTONE_COLOURS)]
        rows = ["%{text}: %{y:.1%}"]
        if np.isfinite(lower).any():
            rows.append(
                base.literal(words.interval) + " %{customdata[0]:.1%} to %{customdata[1]:.1%}"
            )
        bars = {
            "array": upper - value,
            "arrayminus": value - lower,
            "color": faded(colour, 0.55),
            "width": 0,
        }
        trace = base.line(place, value, name, colour, width=2) | base.hover(
            name, *rows, columns=[lower, upper]
        )
        traces.append(
            trace
            | {"mode": "lines+markers", "error_y": bars, "text": [base.literal(c) for c in cohorts]}
        )
        if len(known := np.flatnonzero(np.isfinite(value))):
            labels.append(PlacedText(float(known[-1]), float(value[known[-1]]), name, colour))
    traces.append(base.end_labels(labels, len(cohorts), 0.05, 0, 1))
    return base.figure(
        traces,
        400,
        xaxis=_named_axis(cohorts, 12)
        | {"title": "Start cohort", "range": [-0.5, len(cohorts) - 0.7]},
        yaxis=base.share_axis(share_title(words)),
        margin=base.label_margin(labels, t=10),
    )


def heat_map_figure(study: Study) -> go.Figure:
    """Each cohort's own retention, period by period. What it has not reached stays blank."""
    words, every = study.words, start_cohorts(study)
    cohorts = every[-MOST_COHORTS:]
    last = max((group.counts.last_time for group in cohorts), default=0.0)
    if study.lifetimes.whole_periods and len(periods := study.everyone.counts.time) <= 60:
        times = np.union1d(np.arange(last + 1) if last <= 60 else [0], periods[periods <= last])
    else:
        times = np.array(rate_edges(last, study.clock.unit_length == 1 or last > 6, words.unit))
        times = times[times <= last]
    shares = np.array([group.curve().points(times).survival for group in cohorts])
    names = [
        group.label + (f" ({number(group.counts.people)})" if group.counts.sizes_known else "")
        for group in cohorts
    ]
    trace = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#EAF2FB"], [0.5, "#7FB0E6"], [1, "#174E8F"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "text": [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in shares],
        "texttemplate": "%{text}" if len(times) <= 30 else "",
        "textfont": {"size": 11},
        "hovertemplate": f"%{{z:.1%}} {base.literal(words.stayed)}<extra></extra>",
    }
    title = f"{share_title(words)}, by {words.axis.lower()}"
    if len(cohorts) < len(every):
        title += f" (the latest {len(cohorts)} of {len(every):,} cohorts)"
    return base.figure(
        [trace],
        90 + 24 * len(cohorts),
        xaxis=_named_axis([number(time) for time in times], 31)
        | {"side": "top", "title": capitalised(title)},
        yaxis=_named_axis(names, MOST_COHORTS) | {"autorange": "reversed"},
        margin={"l": 10, "r": 10, "t": 60, "b": 10},
    )


def _named_axis(names: list[str], most: int) -> dict[str, Any]:
    """Names at places 0, 1, ...: given as values, plotly would read some as dates or numbers."""
    places = list(range(0, len(names), -(-len(names) // most) or 1))
    texts = [base.literal(base.shortened(names[place], 34)) for place in places]
    return {"tickvals": places, "ticktext": texts, "showgrid": False, "fixedrange": True}
