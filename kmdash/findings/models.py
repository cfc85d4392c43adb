"""The statistician's detail: every model's parameters, gaps and AIC."""

import math

from kmcore.display import listed, number, percent
from kmdash.figures.forecast import residuals_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.forecast import who
from kmdash.results.forecasts import Forecasts, Trial
from kmdash.results.memo import attempt
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.wording import capitalised


def models_finding(study: Study) -> Finding:
    forecasts = Forecasts(study)
    line = forecasts.focus
    found = forecasts.forecast(line)
    return Finding(
        f"How far the observed curve of {who(line, study)} lies from each model.",
        residuals_figure(found.curve, list(found.fits.values()), study.words),
        table=_models_table(forecasts, line),
    )


def _models_table(forecasts: Forecasts, line: ShownGroup) -> TextTable:
    found = forecasts.forecast(line)
    test = attempt(forecasts.back_test, line)
    heading = "Back-test"
    if isinstance(test, Trial):
        heading = f"Back-test forecast ({percent(test.actual, 1)} happened)"

    def forecast_at_cut(name: str) -> str:
        if isinstance(test, Trial) and name in test.misses:
            return percent(test.actual + test.misses[name], 1)
        return "no fit"

    rows = [
        [
            each.fit.title + ("" if each.plausible else " (ruled out)"),
            capitalised(each.fit.meaning),
            ", ".join(
                f"{name.replace('_', ' ')} {number(value, 4)}"
                for name, value in each.fit.parameters.items()
            ),
            f"{100 * each.largest_gap:.1f}",
            forecast_at_cut(each.fit.name),
            "–" if math.isnan(each.back_test_miss) else f"{100 * each.back_test_miss:.1f}",
            f"{each.delta_aic:,.1f}" if forecasts.study.words.has_intervals else "–",
        ]
        for each in found.ranked
    ]
    footnote = "Best first. Gaps and misses are in points."
    if found.cuts:
        footnote += f" The mean miss is over cuts at {listed([number(cut) for cut in found.cuts])}."
    footnote += "".join(f" {why}" for why in found.failures.values())
    headings = [
        "Model",
        "In plain words",
        "Parameters",
        "Largest gap",
        heading,
        "Mean back-test miss",
        "AIC above the best",
    ]
    return TextTable(f"Models for {line.name}", headings, rows, [], footnote)
