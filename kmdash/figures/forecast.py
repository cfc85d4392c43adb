"""Figures of models: the projection, the back-test and the residuals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmcore.models import MODELS, Fit, residuals
from kmcore.models.agreement import fitted_share
from kmdash.analysis.settings import Display
from kmdash.figures import base
from kmdash.figures.base import PlacedText, Trace
from kmdash.figures.curves import Drawing, share_title
from kmdash.palette import GROUP_COLOURS, NEUTRAL, faded
from kmdash.results.forecasts import Forecasts, times_between
from kmdash.results.study import ShownGroup
from kmdash.wording import Wording

_RANGE = "Range across plausible models"
_MODEL_COLOURS = dict(zip(MODELS, [GROUP_COLOURS[n] for n in (5, 4, 6, 7, 8, 10)], strict=True))


def projection_figure(forecasts: Forecasts) -> go.Figure:
    line, words, horizon = forecasts.focus, forecasts.study.words, forecasts.horizon
    found, fit = forecasts.forecast(line), forecasts.fit(line)
    seen, end = found.observed_until, max(horizon, found.observed_until)
    past = np.linspace(0, seen, 80)
    observed = Drawing(line, Display(layers=()), words, 0.0, seen)
    traces = [
        base.line(
            past,
            fitted_share(fit, line.curve, past),
            f"{line.name}: fit",
            line.colour,
            dash="dash",
            width=1.4,
        ),
        *observed.steps(),
        base.key(f"{line.name}, observed", line.colour),
    ]
    labels, marks = [], []
    if horizon > seen:
        time = times_between(seen, horizon, line.counts)
        value, lower, upper, low, high = forecasts.projection(line, time)
        traces += [
            base.band(time, low, high, line.colour, 0.13),
            base.band(time, lower, upper, line.colour, 0.2),
        ]
        for name in set(found.plausible) - {fit.name}:
            share = found.projection(name, time).value
            traces.append(base.line(time, share, MODELS[name].title, NEUTRAL, dash="dot", width=1))
            labels.append(PlacedText(horizon, float(share[-1]), MODELS[name].title, NEUTRAL))
        rows = [
            f"{base.hover_time(words)}: %{{y:.1%}} projected",
            "Range %{customdata[0]:.1%} to %{customdata[1]:.1%}",
        ]
        projected = base.line(time, value, f"{line.name}: projection", line.colour, dash="dash")
        traces += [
            projected | base.hover(fit.title, *rows, columns=[low, high]),
            base.key("Projected", line.colour, dash="dash"),
        ]
        if line.counts.sizes_known:
            traces.append(base.key(f"Its {words.interval}", faded(line.colour, 0.33), width=10))
        traces.append(base.key(_RANGE, faded(line.colour, 0.13), width=10))
        labels.append(PlacedText(horizon, float(value[-1]), fit.title, line.colour))
        marks.append(base.shaded(seen, horizon, "Projection, not data"))
    return _share_figure(traces, labels, line, words, end, marks, 370)


def back_test_figure(forecasts: Forecasts) -> go.Figure:
    """Each model as fitted up to the cut, drawn on against what then happened."""
    line, words = forecasts.focus, forecasts.study.words
    test = forecasts.back_test(line)
    time = test.times
    traces = [base.band(time, test.low, test.high, NEUTRAL, 0.2)]
    labels = [PlacedText(test.time, test.actual, "What happened", line.colour)]
    for name, fit in test.fits.items():
        share, colour = fitted_share(fit, line.curve, time), _MODEL_COLOURS[name]
        trace = base.line(time, share, fit.title, colour, dash="dash", width=1.6)
        traces.append(trace | base.hover(fit.title, f"{base.hover_time(words)}: %{{y:.1%}}"))
        miss = f"{100 * test.misses[name]:+z.1f}".replace("-", "−")
        labels.append(PlacedText(test.time, float(share[-1]), f"{miss} {fit.title}", colour))
    traces += [
        *Drawing(line, Display(layers=()), words, 0.0, test.time).steps(),
        base.key(f"{line.name}, observed", line.colour),
        base.key("Forecast at the cut, with its miss in points", dash="dash", width=1.6),
        base.key(_RANGE, faded(NEUTRAL, 0.25), width=10),
    ]
    hidden = base.shaded(test.cut, test.time, "Hidden from the models")
    return _share_figure(traces, labels, line, words, test.time, [hidden], 370)


def residuals_figure(line: ShownGroup, fits: Sequence[Fit], words: Wording) -> go.Figure:
    traces, labels = [], []
    for fit in fits:
        time, residual = residuals(fit, line.curve)
        trace = base.line(time, 100 * residual, fit.title, _MODEL_COLOURS[fit.name], width=1.6)
        traces.append(
            trace | base.hover(fit.title, f"{base.hover_time(words)}: %{{y:+.1f}} points")
        )
        labels.append(
            PlacedText(
                float(time[-1]), 100 * float(residual[-1]), fit.title, _MODEL_COLOURS[fit.name]
            )
        )
    end, (low, high) = labels[0].x or 1.0, base.extent(traces)
    traces.append(base.end_labels(labels, end, (high - low) / 15, low, high))
    return base.figure(
        traces,
        300,
        xaxis=base.time_axis(words, 0, end, line.counts.whole_periods),
        yaxis={
            "title": "Observed less fitted, in points",
            "range": [low, high],
            "zeroline": True,
            "zerolinecolor": NEUTRAL,
        },
        margin=base.label_margin(labels, t=10),
    )


def _share_figure(
    traces: list[Trace],
    labels: list[PlacedText],
    line: ShownGroup,
    words: Wording,
    end: float,
    marks: list[tuple[dict[str, Any], dict[str, Any]]],
    height: int,
) -> go.Figure:
    end = end or 1.0
    return base.figure(
        [*traces, base.end_labels(labels, end, 15 / (height - 80), 0, 1)],
        height,
        xaxis=base.time_axis(words, 0, end, line.counts.whole_periods),
        yaxis=base.share_axis(share_title(words)),
        margin=base.label_margin(labels),
        **base.marked(marks),
    )
