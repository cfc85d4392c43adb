"""Parametric against non-parametric: what a simulated draw shows, in sentences and pictures."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from kmcore.arrays import Floats
from kmcore.display import listed
from kmdash.figures.axes import Axis, extent, share_axis
from kmdash.figures.chart import Chart, Panel
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Hover, Labels, PlacedText, Series, Values
from kmdash.figures.roles import Role
from kmdash.figures.screen.layout import axis_settings, figure
from kmdash.figures.screen.traces import hover, line, texts
from kmdash.findings.finding import KeyFigure
from kmdash.learn.material import (
    BLUE,
    GREEN,
    ORANGE,
    PINK,
)
from kmdash.learn.simulation import (
    DOTS,
    EXPONENTIAL,
    MONTHS,
    SIZES,
    STRAIGHT,
    TRUTH,
    USUAL_DRAWS,
    WEIBULL,
    Draw,
    usual_errors,
)
from kmdash.palette import NEUTRAL, faded

COLOURS = {STRAIGHT: PINK, EXPONENTIAL: ORANGE, WEIBULL: GREEN, DOTS: BLUE}
ASSUMPTIONS = {
    STRAIGHT: "The same number leave each month",
    EXPONENTIAL: "The same share leave each month",
    WEIBULL: "The share leaving may fall or rise",
    DOTS: "No shape assumed: Kaplan-Meier",
}
NOTES = (
    "Dots: the share of the sample still active. The truth is a Weibull curve, which we know only "
    "because we simulated it. Distances are averages over the months, in percentage points.",
    "The first three are parametric: they assume a shape and tune a number or two. That steadies "
    "them and lets them reach past the data, but a shape that is too stiff underfits. Connecting "
    "the dots is non-parametric: it can follow any shape, and so follows luck as well.",
)
_SPOKEN = {
    STRAIGHT: "the straight line",
    EXPONENTIAL: "the exponential",
    WEIBULL: "the Weibull",
    DOTS: "connecting the dots",
}
_NOISY = 2.0
"""From this many points off, a curve visibly strays from the truth."""


def verdict(draw: Draw) -> str:
    """Claims are made from the errors as they are printed, so that readers can check them."""
    errors = {method: round(draw.error(method), 1) for method in draw.lines}
    best = [_SPOKEN[method] for method, error in errors.items() if error == min(errors.values())]
    verb = "comes" if len(best) == 1 else "come"
    sentences = [f"In this sample of {draw.size:,}, {listed(best)} {verb} closest to the truth."]
    dots = errors[DOTS]
    if dots >= _NOISY:
        sentences.append(f"The dots follow the luck of the draw, and are {dots:.1f} points off.")
    else:
        sentences.append(f"Luck moves the dots by only {dots:.1f} points.")
    if (wrong := errors.get(EXPONENTIAL)) is not None:
        if wrong <= dots:
            cause = f"does {'better' if wrong < dots else 'as well'} here, despite its wrong shape"
        elif wrong >= 2 * dots:
            cause = "is held back by its wrong shape, which no amount of data mends"
        else:
            cause = "does worse: it has the same luck, and a wrong shape too"
        sentences.append(f"The exponential, {wrong:.1f} points off, {cause}.")
    return " ".join(sentences)


def score(draw: Draw, method: str) -> KeyFigure:
    if method not in draw.lines:
        return KeyFigure("Off the truth by", "No fit", "this sample shows too little shape")
    miss = "hits every dot" if method == DOTS else f"and off the dots by {draw.miss(method):.1f}"
    return KeyFigure("Off the truth by", f"{draw.error(method):.1f} points", miss)


def method_figure(draw: Draw, method: str) -> go.Figure:
    dots = line(MONTHS, draw.dots, "Sample", NEUTRAL)
    dots |= {"mode": "markers", "marker": {"size": 5.5, "color": NEUTRAL}, "cliponaxis": False}
    traces = [line(MONTHS, TRUTH, "Truth", faded(NEUTRAL, 0.36), width=7)]
    if method in draw.lines:
        fitted = line(MONTHS, draw.lines[method], method, COLOURS[method], width=2.4)
        traces.append(fitted | hover(method, "Month %{x}: %{y:.1%}"))
    traces.append(dots | hover("Sample", "Month %{x}: %{y:.1%}"))
    traces.append(texts([PlacedText(-0.5, 0.07, "Thick grey: the truth", NEUTRAL)]))
    return figure(
        traces,
        235,
        xaxis=axis_settings(Axis("Months since start", -0.5, 24.5, step=6, grid=False)),
        yaxis=axis_settings(replace(share_axis(""), step=0.25)),
        margin={"l": 38, "r": 6, "t": 6, "b": 40},
        dragmode=False,
    )


def errors_sentence() -> str:
    errors = usual_errors()
    return (
        f"From {SIZES[0]} to {SIZES[-1]:,} customers, the usual error of connecting the dots goes "
        f"from {errors[DOTS][0]:.1f} to {errors[DOTS][-1]:.1f} points, and the exponential's from "
        f"{errors[EXPONENTIAL][0]:.1f} to {errors[EXPONENTIAL][-1]:.1f}. Lines average "
        f"{USUAL_DRAWS} simulated samples of each size; dots mark the one above."
    )


def errors_figure(draw: Draw) -> Chart:
    lines, dots, place = [], [], np.log10(SIZES)
    for method, errors in usual_errors().items():
        lines.append(_errors(Role.CURVE, method, method, place, np.array(errors)))
        if method in draw.lines:
            own = (np.log10([draw.size]), np.array([draw.error(method)]))
            dots.append(_errors(Role.ESTIMATE, f"{method}: this sample", method, *own))
    _, top = extent([*lines, *dots])
    labels = Labels(Role.END_LABEL, [at_end(each) for each in lines])
    sizes = {float(at): f"{size:,}" for at, size in zip(place, SIZES, strict=True)}
    x = Axis("Simulated customers", place[0] - 0.08, place[-1] + 0.06, names=sizes, grid=False)
    y = Axis("Points off the truth", -0.02 * top, top)
    return Chart([Panel(x, y, [*lines, *dots, labels])], 320, drag="nothing")


def _errors(role: Role, name: str, method: str, x: Floats, y: Floats) -> Series:
    told = Hover(name, [[Values(y, "ratio"), " points off"]])
    return Series(role, name, x, y, COLOURS[method], hover=told, group=method)
