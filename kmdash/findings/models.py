"""The statistician's detail: every model's parameters, gaps and AIC."""

import math

from kmcore.display import listed, number
from kmdash.figures.forecast import residuals_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.forecast import who
from kmdash.results.forecasts import Forecasts
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import capitalised


def models_finding(study: Study) -> Finding:
    forecasts = Forecasts(study)
    line = forecasts.focus
    fits = list(forecasts.forecast(line).fits.values())
    return Finding(
        f"How far the observed curve of {who(line, study)} lies from each model.",
        residuals_figure(line, fits, study.words),
        table=_models_table(forecasts, line),
    )


def _models_table(forecasts: Forecasts, line: ShownGroup) -> TextTable:
    found = forecasts.forecast(line)
    rows = [
        [
            each.fit.title + ("" if each.plausible else " (ruled out)"),
            capitalised(each.fit.meaning),
            ", ".join(
                f"{name.replace('_', ' ')} {number(value, 4)}"
                for name, value in each.fit.parameters.items()
            ),
            f"{100 * each.largest_gap:.1f}",
            "–" if math.isnan(each.back_test_miss) else f"{100 * each.back_test_miss:.1f}",
            f"{each.delta_aic:,.1f}" if forecasts.study.words.has_intervals else "–",
        ]
        for each in found.ranked
    ]
    footnote = "Best first. Gaps and misses are in points."
    if found.cuts:
        footnote += f" Back-tests were cut at {listed([number(cut) for cut in found.cuts])}."
    footnote += "".join(f" {why}" for why in found.failures.values())
    headings = [
        "Model",
        "In plain words",
        "Parameters",
        "Largest gap",
        "Mean back-test miss",
        "AIC above the best",
    ]
    return TextTable(f"Models for {line.name}", headings, rows, [], footnote)
