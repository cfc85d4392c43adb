"""Figures of models: the projection, the back-test and the residuals."""

from collections.abc import Sequence

import numpy as np

from kmcore.models import MODELS, Fit, residuals
from kmcore.models.agreement import fitted_share
from kmdash.analysis.settings import Display
from kmdash.figures.axes import Axis, extent, share_axis, share_title, time_axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.drawing import Drawing
from kmdash.figures.hover import range_row, time_row
from kmdash.figures.labels import at_end
from kmdash.figures.parts import (
    Band,
    Caption,
    Hover,
    Labels,
    Part,
    PlacedText,
    Rule,
    Series,
    Stretch,
    Values,
    any_known,
)
from kmdash.figures.roles import Role
from kmdash.palette import MODEL_COLOURS, NEUTRAL
from kmdash.results.forecasts import Forecasts, times_between
from kmdash.results.study import ShownGroup
from kmdash.wording import Wording

_RANGE = "Range across plausible models"
_HEIGHT = 370


def projection_figure(forecasts: Forecasts) -> Chart:
    """The curve and its fit, and then the projection among those of the other plausible models."""
    line, words, horizon = forecasts.focus, forecasts.study.words, forecasts.horizon
    found, fit, colour = forecasts.forecast(line), forecasts.fit(line), line.colour
    seen = found.observed_until
    past = np.linspace(0, seen, 80)
    parts: list[Part] = [
        Series(Role.FIT, f"{line.name}: fit", past, fitted_share(fit, line.curve, past), colour),
        *Drawing(line, Display(layers=()), words, 0.0, seen).steps(),
    ]
    keys = [Key(Role.CURVE, f"{line.name}, observed", colour)]
    if horizon <= seen:
        return _share_chart(parts, [], keys, line, words, seen)

    time = times_between(seen, horizon, line.counts)
    value, lower, upper, low, high = forecasts.projection(line, time)
    others = [
        Series(
            Role.OTHER_PROJECTION,
            MODELS[name].title,
            time,
            found.projection(name, time).value,
            NEUTRAL,
        )
        for name in found.plausible
        if name != fit.name
    ]
    rows = [
        time_row(words, time, Values(value, "share"), "projected"),
        range_row("Range", low, high),
    ]
    name = f"{line.name}: projection"
    projected = Series(Role.PROJECTION, name, time, value, colour, hover=Hover(fit.title, rows))
    parts += [
        Band(Role.MODEL_RANGE, time, low, high, colour),
        Band(Role.PROJECTION_BAND, time, lower, upper, colour),
        *others,
        projected,
        Stretch(Role.STRETCH, seen, horizon),
        Caption(seen, "Projection, not data"),
    ]
    keys.append(Key(Role.PROJECTION, "Projected", colour))
    if any_known(lower):
        keys.append(Key(Role.PROJECTION_BAND, f"Its {words.interval}", colour))
    keys.append(Key(Role.MODEL_RANGE, _RANGE, colour))
    labels = [*map(at_end, others), at_end(projected, fit.title)]
    return _share_chart(parts, labels, keys, line, words, horizon)


def back_test_figure(forecasts: Forecasts) -> Chart:
    """Each model as fitted up to the cut, drawn on against what then happened."""
    line, words = forecasts.focus, forecasts.study.words
    test = forecasts.back_test(line)
    time = test.times
    parts: list[Part] = [Band(Role.TESTED_RANGE, time, test.low, test.high, NEUTRAL)]
    labels = [PlacedText(test.time, test.actual, "What happened", line.colour)]
    for name, fit in test.fits.items():
        share, colour = fitted_share(fit, line.curve, time), model_colour(name)
        hover = Hover(fit.title, [time_row(words, time, Values(share, "share"))])
        parts.append(Series(Role.TESTED_FORECAST, fit.title, time, share, colour, hover=hover))
        miss = f"{100 * test.misses[name]:+z.1f}".replace("-", "−")
        labels.append(PlacedText(test.time, float(share[-1]), f"{miss} {fit.title}", colour))
    parts += [
        *Drawing(line, Display(layers=()), words, 0.0, test.time).steps(),
        Stretch(Role.STRETCH, test.cut, test.time),
        Caption(test.cut, "Hidden from the models"),
    ]
    keys = [
        Key(Role.CURVE, f"{line.name}, observed", line.colour),
        Key(Role.TESTED_FORECAST, "Forecast at the cut, with its miss in points"),
        Key(Role.TESTED_RANGE, _RANGE),
    ]
    return _share_chart(parts, labels, keys, line, words, test.time)


def residuals_figure(line: ShownGroup, fits: Sequence[Fit], words: Wording) -> Chart:
    """How far the curve lies above or below each model, over time."""
    lines = []
    for fit in fits:
        time, residual = residuals(fit, line.curve)
        points, colour = 100 * residual, model_colour(fit.name)
        hover = Hover(fit.title, [time_row(words, time, Values(points, "points"), "points")])
        lines.append(Series(Role.RESIDUAL, fit.title, time, points, colour, hover=hover))
    end, (low, high) = float(lines[0].x[-1]) or 1.0, extent(lines)
    labels = Labels(Role.END_LABEL, [at_end(each) for each in lines])
    x = time_axis(words, 0, end, line.counts.is_in_periods)
    y = Axis("Observed less fitted, in points", low, high)
    return Chart([Panel(x, y, [Rule(Role.ZERO, "y", 0), *lines, labels])], 300)


def model_colour(name: str) -> str:
    return MODEL_COLOURS[list(MODELS).index(name) % len(MODEL_COLOURS)]


def _share_chart(
    parts: list[Part],
    labels: list[PlacedText],
    keys: list[Key],
    line: ShownGroup,
    words: Wording,
    end: float,
) -> Chart:
    end = end or 1.0
    x = time_axis(words, 0, end, line.counts.is_in_periods)
    names = Labels(Role.END_LABEL, labels)
    return Chart([Panel(x, share_axis(share_title(words)), [*parts, names])], _HEIGHT, keys)
