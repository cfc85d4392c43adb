"""The comparison with other columns held equal."""

import math
from dataclasses import dataclass
from itertools import combinations

from kmcore.compare.ranking import why_unusable
from kmcore.regression import Adjustment, adjust
from kmcore.regression.adjusting import MAX_ADJUSTED_GROUPS
from kmcore.regression.standardising import AdjustedGap, Standardised
from kmdash.results.contrast import Contrast
from kmdash.results.groups import Groups
from kmdash.results.ranking import ranking
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

_FEW_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Adjusted:
    study: Study
    models: Adjustment

    def curves(self, horizon: float) -> Standardised:
        return self.study.memo(Adjustment.standardised, self.models, horizon)

    def can_tell_apart(self, contrast: Contrast) -> bool:
        return self.models.can_tell_apart(contrast.line.label, contrast.reference.label)

    def telling_reference(self, lines: list[ShownGroup]) -> str | None:
        """Where only some groups can be compared, as managers within a department: the slower to
        leave of the clearest such pair, if that is beyond chance."""
        labels = tuple(line.label for line in lines)
        return self.study.memo(_telling_reference, self.models, labels, self.study.words.level)

    def gap(self, contrast: Contrast, level: float | None = None) -> AdjustedGap | None:
        if contrast.obstacle or not self.can_tell_apart(contrast):
            return None
        pair, level = (contrast.line.label, contrast.reference.label), level or contrast.line.level
        curves = self.curves(contrast.horizon)
        return self.study.memo(Standardised.gap, curves, *pair, level, slot=(pair, level))


def adjusted(study: Study) -> Adjusted | None:
    """None unless the user chose columns, and some of them can be used."""
    models = _models(study)
    return Adjusted(study, models) if models and models.columns else None


def unused_columns(study: Study) -> dict[str, str]:
    """The chosen columns that are not held equal, and why."""
    models = _models(study)
    return _refused(study) | dict(models.set_aside if models else {})


def adjustable_columns(study: Study) -> list[str]:
    """The columns to offer. Where ranking is quick: the strongest first, and none set aside."""
    names, lifetimes = _other_columns(study), study.lifetimes
    if not names or len(lifetimes) * len(names) > _FEW_CELLS:
        return names
    ranked = [entry.column for entry in ranking(study).ranked]
    offered = dict.fromkeys([*ranked, *study.view.comparing.adjust_by])
    return [name for name in offered if name in names]


def _telling_reference(models: Adjustment, labels: tuple[str, ...], level: float) -> str | None:
    pairs = [pair for pair in combinations(labels, 2) if models.can_tell_apart(*pair)]
    if len(pairs) in (0, math.comb(len(labels), 2)):
        return None
    tests = {pair: models.pair_test(*pair) for pair in pairs}
    pair = max(pairs, key=lambda pair: tests[pair].statistic)
    if not tests[pair].df or tests[pair].p_value >= (1 - level) / len(pairs):
        return None
    return pair[1] if models.ratio(*pair).value > 1 else pair[0]


def _other_columns(study: Study) -> list[str]:
    lifetimes = study.lifetimes
    if not study.words.has_intervals:
        return []
    taken = {split.column for split in study.splits} | {lifetimes.id_column}
    taken |= set(lifetimes.outcome_columns) - {lifetimes.cohort_column}
    return [name for name in lifetimes.columns if name not in taken]


def _chosen(study: Study) -> list[str]:
    others = _other_columns(study)
    return [name for name in study.view.comparing.adjust_by if name in others]


def _refused(study: Study) -> dict[str, str]:
    if len(study.groups) > MAX_ADJUSTED_GROUPS:
        return dict.fromkeys(_chosen(study), f"There are over {MAX_ADJUSTED_GROUPS} groups.")
    return {
        name: f"{why} To use it anyway, put it back under “What separates them?”"
        for name in _chosen(study)
        if name not in study.view.comparing.put_back
        and (why := study.shared(why_unusable, study.as_read, name, slot=name))
    }


def _models(study: Study) -> Adjustment | None:
    refused = _refused(study)
    columns = tuple(name for name in _chosen(study) if name not in refused)
    return study.memo(_adjust, study.groups, columns) if columns and len(study.groups) > 1 else None


def _adjust(groups: Groups, columns: tuple[str, ...]) -> Adjustment:
    return adjust(groups.lifetimes, groups.grouping, columns)
