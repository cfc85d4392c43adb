"""Results as tables of unrounded numbers, for downloads."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from kmcore import DataError
from kmcore.estimate import UNKNOWN
from kmdash.results.comparison import compare, is_clear
from kmdash.results.contrast import Contrast
from kmdash.results.forecasts import Forecasts
from kmdash.results.memo import attempt
from kmdash.results.rates import period_edges, rates_of
from kmdash.results.shown import ShownGroup
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study

Record = dict[str, object]


def ranged(name: str, parts: Iterable[float], kind: str = "") -> Record:
    """A value and the ends of its interval or, with `kind`, of that kind of range."""
    stem = "_".join(filter(None, [name, kind]))
    return dict(zip([name, f"{stem}_lower", f"{stem}_upper"], parts, strict=True))


def summary_frame(study: Study) -> pd.DataFrame:
    """Every group's summary, unrounded."""
    return pd.DataFrame([_summary_record(line, study) for line in study.and_everyone(study.lines)])


def comparison_frame(study: Study) -> pd.DataFrame:
    """The comparison's table, unrounded."""
    comparison, tests = compare(study), SignificanceTests(study)
    ratios = tests.hazard_ratios(comparison.reference)
    records = []
    for contrast in comparison.contrasts:
        record: Record = {
            "group": contrast.line.name,
            "reference": comparison.reference.name,
            "horizon": comparison.horizon,
            "survival": contrast.line.curve.at(comparison.horizon).value,
            "reference_survival": comparison.reference.curve.at(comparison.horizon).value,
        }
        estimates = {
            "retention_difference": contrast.difference(),
            "time_gained": contrast.time_gained(),
            "hazard_ratio": ratios.get(contrast.line.label, UNKNOWN),
        }
        if tests.adjusted:
            gap = tests.adjusted.gap(contrast)
            is_real = is_clear(contrast.difference(comparison.strict_level))
            estimates["adjusted_difference"] = gap.adjusted if gap else UNKNOWN
            estimates["part_of_gap"] = gap.part if gap and is_real else UNKNOWN
        for name, estimate in estimates.items():
            record |= ranged(name, estimate)
        if tests.are_possible:
            record |= _p_values(contrast, tests)
        adjusted_for = ", ".join(tests.adjusted_for) or None
        records.append(
            record | {"hazard_ratio_adjusted_for": adjusted_for, "note": contrast.obstacle}
        )
    return pd.DataFrame(records)


def gap_frame(study: Study) -> pd.DataFrame:
    """Each group's gap to the reference at round times, while both have enough at risk."""
    comparison = compare(study)
    return pd.DataFrame(
        {"group": at.line.name, "reference": at.reference.name, "time": time}
        | ranged("retention_difference", at.difference())
        for contrast in comparison.contrasts
        for time in study.round_times(comparison.reference.counts.last_time)
        if not (at := replace(contrast, horizon=time)).obstacle
    )


def rates_frame(study: Study) -> pd.DataFrame:
    edges = period_edges(study)
    frames = [
        pd.DataFrame({"group": line.name, **rates_of(line, edges)._asdict()})
        for line in study.and_everyone(study.drawn)
    ]
    return pd.concat(frames).dropna(subset="rate").rename(columns={"rate": "churn_rate"})


def _p_values(contrast: Contrast, tests: SignificanceTests) -> dict[str, float]:
    labels = {contrast.line.label, contrast.reference.label}
    pair = next(pair for pair in tests.pairs() if {pair.first, pair.second} == labels)
    overall = tests.adjusted.models.test if tests.adjusted else tests.overall
    return {
        "p_value": pair.test.p_value,
        "holm": pair.adjusted_p,
        "p_value_of_all_groups": overall.p_value,
    }


def log_rank_frame(study: Study) -> pd.DataFrame:
    """The test of all groups, and of each pair of those drawn."""
    tests = SignificanceTests(study)
    names = {line.label: line.name for line in tests.lines}
    if len(study.lines) < 2 or not tests.are_possible:
        raise DataError("Tests need two or more groups, of known sizes.")
    within = ", ".join(tests.adjusted_for) or None
    rows: list[tuple[Any, ...]] = [("All groups", None, None, tests.overall, None)]
    if adjusted := tests.adjusted:
        rows.append(("All groups", None, within, adjusted.models.test, None))
    rows += [
        (names[pair.first], names[pair.second], within, pair.test, pair.adjusted_p)
        for pair in (tests.pairs() if len(names) > 1 else [])
    ]
    return pd.DataFrame(
        [(*who, test.statistic, test.df, test.p_value, holm) for *who, test, holm in rows],
        columns=["group", "against", "adjusted_for", "statistic", "df", "p_value", "holm"],
    )


def fits_frame(study: Study) -> pd.DataFrame:
    """Every model of every drawn group, best first and unrounded; or why there is none."""
    forecasts = Forecasts(study)
    records: list[Record] = []
    for line in forecasts.lines:
        found = attempt(forecasts.forecast, line)
        if isinstance(found, DataError):
            records.append({"group": line.name, "note": str(found)})
            continue
        for rank, each in enumerate(found.ranked, 1):
            fit = each.fit
            record: Record = {
                "group": line.name,
                "model": fit.name,
                "rank": rank,
                "plausible": each.plausible,
            }
            if study.words.has_intervals:
                record |= {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
            record |= {"largest_gap": each.largest_gap, "back_test_miss": each.back_test_miss}
            records.append(record | {"note": fit.meaning} | fit.parameters)
        records += [
            {"group": line.name, "model": name, "note": why} for name, why in found.failures.items()
        ]
    return pd.DataFrame(records)


def _summary_record(line: ShownGroup, study: Study) -> Record:
    counts = line.counts
    record: Record = {"group": line.name}
    if study.words.has_intervals:
        record |= {"people": counts.people, "left": counts.left}
    if counts.amounts:
        record |= {
            "shares_of": study.words.amount,
            "amount": counts.amounts.total,
            "amount_lost": counts.amounts.lost.sum(),
        }
    estimates = {"median": line.group.median(line.level)}
    estimates |= {f"retention_at_{time:g}": line.curve.at(time) for time in study.milestones}
    for name, estimate in estimates.items():
        record |= ranged(name, estimate)
    if not isinstance(fit := line.group.fit("exponential"), DataError):
        record |= {
            "exponential_rate": fit.parameters["rate"],
            "exponential_half_life": line.group.half_life(fit),
            "exponential_fits_badly": line.group.fits_badly(fit),
        }
    return record | ({"note": "upper bound"} if counts.upper_bound else {})
