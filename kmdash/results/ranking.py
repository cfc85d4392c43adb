"""The columns, ranked by how clearly each splits the curves."""

from typing import NamedTuple

import pandas as pd

from kmcore.compare import Ranking, rank_columns
from kmcore.compare.significance import holm_of
from kmcore.grouping import Filter, passing
from kmcore.lifetimes import Lifetimes
from kmcore.regression import TraitModel, fit_traits
from kmdash.results.study import ProgressListener, Study


class HeldEqual(NamedTuple):
    model: TraitModel
    p_values: dict[str, float]
    """Corrected for the number of columns, and clearest first."""
    clear: list[str]


def ranking(study: Study) -> Ranking:
    analysis = study.analysis
    return study.memo(
        _rank,
        study.lifetimes,
        analysis.view.filters,
        analysis.view.comparing.put_back,
        study.progress,
    )


def held_equal(study: Study) -> HeldEqual:
    """One model of all the ranked columns."""
    ranked, allowance = ranking(study).ranked, 1 - study.words.level
    columns = tuple(entry.column for entry in ranked)
    model = study.memo(_fit, study.lifetimes, columns, study.view.filters)
    tests = {name: test for name, test in model.tests.items() if test.df}
    order = sorted(tests, key=lambda name: tests[name].log_p_value)
    corrected = holm_of([tests[name].p_value for name in order], len(ranked))
    if all(entry.adjusted_p >= allowance for entry in ranked):
        allowance /= 10  # Chance has had one try already, with each column on its own.
    p_values = dict(zip(order, corrected, strict=True))
    return HeldEqual(model, p_values, [name for name in order if p_values[name] < allowance])


def ratios_frame(study: Study) -> pd.DataFrame:
    """Every ratio of that model, unrounded."""
    model, p_values, _ = held_equal(study)
    records = [
        (
            name,
            label,
            model.traits[name].against(label),
            *ratio,
            model.tests[name].p_value,
            corrected,
        )
        for name, corrected in p_values.items()
        for label, ratio in model.ratios(name, study.words.level).items()
    ]
    ratio = ["hazard_ratio", "hazard_ratio_lower", "hazard_ratio_upper"]
    return pd.DataFrame(records, columns=["column", "value", "against", *ratio, "p_value", "holm"])


def _fit(lifetimes: Lifetimes, columns: tuple[str, ...], filters: tuple[Filter, ...]) -> TraitModel:
    return fit_traits(lifetimes, columns, passing(lifetimes, filters))


def _rank(
    lifetimes: Lifetimes,
    filters: tuple[Filter, ...],
    put_back: tuple[str, ...],
    progress: ProgressListener,
) -> Ranking:
    return rank_columns(
        lifetimes, filters, put_back, lambda share, name: progress.report(share, f"Trying {name}")
    )
