"""Figures of models: the projection, the back-test and the residuals."""

from collections.abc import Sequence

from kmcore import Curve
from kmcore.arrays import Floats
from kmcore.display import percent
from kmcore.models import MODELS, Fit, residuals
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
)
from kmdash.figures.roles import Role
from kmdash.palette import MODEL_COLOURS
from kmdash.results.forecasts import Forecasts, times_between
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording

_RANGE = "Range"
_HEIGHT = 370


def projection_figure(forecasts: Forecasts) -> Chart:
    """The curve, and then the forecast within its range."""
    line, words, horizon = forecasts.focus, forecasts.study.words, forecasts.horizon
    seen = forecasts.forecast(line).observed_until
    parts: list[Part] = [*Drawing(line, Display(layers=()), words, 0.0, seen).steps()]
    if horizon <= seen:
        return _share_chart(parts, [], _keys(line)[:1], line, words, seen)
    time = times_between(seen, horizon, forecasts.counts(line))
    value, low, high = forecasts.projection(line, time)
    parts += [
        *_forecast_parts(line, words, time, value, low, high),
        Stretch(Role.STRETCH, seen, horizon),
        Caption(seen, "Forecast"),
    ]
    labels = [PlacedText(horizon, value[-1], percent(value[-1]), line.colour)]
    return _share_chart(parts, labels, _keys(line), line, words, horizon)


def back_test_figure(forecasts: Forecasts) -> Chart:
    """The forecast made at the cut, against what then happened."""
    line, words = forecasts.focus, forecasts.study.words
    test = forecasts.back_test(line)
    parts: list[Part] = [
        *_forecast_parts(line, words, test.times, test.value, test.low, test.high),
        *Drawing(line, Display(layers=()), words, 0.0, test.time).steps(),
        Stretch(Role.STRETCH, test.cut, test.time),
        Caption(test.cut, "Hidden"),
    ]
    labels = [
        PlacedText(test.time, share, f"{name} {percent(share)}", line.colour)
        for name, share in (("Happened", test.actual), ("Forecast", float(test.value[-1])))
    ]
    return _share_chart(parts, labels, _keys(line), line, words, test.time)


def residuals_figure(curve: Curve, fits: Sequence[Fit], words: Wording) -> Chart:
    """How far the curve lies above or below each model, over time."""
    lines = []
    for fit in fits:
        time, residual = residuals(fit, curve)
        points, colour = 100 * residual, model_colour(fit.name)
        hover = Hover(fit.title, [time_row(words, time, Values(points, "points"), "points")])
        lines.append(Series(Role.RESIDUAL, fit.title, time, points, colour, hover=hover))
    end, (low, high) = float(lines[0].x[-1]) or 1.0, extent(lines)
    labels = Labels(Role.END_LABEL, [at_end(each) for each in lines])
    x = time_axis(words, 0, end, curve.counts.is_in_periods)
    y = Axis("Observed less fitted, in points", low, high)
    return Chart([Panel(x, y, [Rule(Role.ZERO, "y", 0), *lines, labels])], 300)


def model_colour(name: str) -> str:
    return MODEL_COLOURS[list(MODELS).index(name) % len(MODEL_COLOURS)]


def _forecast_parts(
    line: ShownGroup, words: Wording, time: Floats, value: Floats, low: Floats, high: Floats
) -> list[Part]:
    rows = [
        time_row(words, time, Values(value, "share"), "forecast"),
        range_row("Range", low, high),
    ]
    name, hover = f"{line.name}: projection", Hover(line.name, rows)
    return [
        Band(Role.PROJECTION_BAND, time, low, high, line.colour),
        Series(Role.PROJECTION, name, time, value, line.colour, hover=hover),
    ]


def _keys(line: ShownGroup) -> list[Key]:
    return [
        Key(Role.CURVE, f"{line.name}, observed", line.colour),
        Key(Role.PROJECTION, "Forecast", line.colour),
        Key(Role.PROJECTION_BAND, _RANGE, line.colour),
    ]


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
