"""The statistician's detail: every model's parameters, gaps and AIC."""

import math

import pandas as pd

from kmcore import DataError
from kmcore.display import listed, number
from kmdash.findings.finding import TextTable
from kmdash.results.forecasts import Forecasts
from kmdash.results.memo import attempt
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import capitalised


def models_table(forecasts: Forecasts, line: ShownGroup) -> TextTable:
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
            f"{each.delta_aic:,.1f}" if line.counts.sizes_known else "–",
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


def fits_frame(study: Study) -> pd.DataFrame:
    """Every model of every drawn group, best first and unrounded; or why there is none."""
    forecasts = Forecasts(study)
    records: list[dict[str, object]] = []
    for line in forecasts.lines:
        found = attempt(forecasts.forecast, line)
        if isinstance(found, DataError):
            records.append({"group": line.name, "note": str(found)})
            continue
        for rank, each in enumerate(found.ranked, 1):
            fit = each.fit
            record: dict[str, object] = {
                "group": line.name,
                "model": fit.name,
                "rank": rank,
                "plausible": each.plausible,
            }
            if line.counts.sizes_known:
                record |= {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
            record |= {"largest_gap": each.largest_gap, "back_test_miss": each.back_test_miss}
            records.append(record | {"note": fit.meaning} | fit.parameters)
        records += [
            {"group": line.name, "model": name, "note": why} for name, why in found.failures.items()
        ]
    return pd.DataFrame(records)
