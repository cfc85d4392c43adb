"""The tests behind a comparison: log-rank, hazard ratios and whether one ratio holds throughout."""

from dataclasses import dataclass

from propcache.api import cached_property

from kmcore import Counts, Estimate
from kmcore.compare import (
    ChiSquare,
    Pair,
    Proportionality,
    proportionality,
    stratified_hazard_ratios,
    stratified_log_rank,
    stratified_pairwise_log_rank,
    stratify,
)
from kmcore.grouping import natural_split
from kmdash.results.comparison import Contrast
from kmdash.results.groups import Groups
from kmdash.results.study import ShownGroup, Study

Strata = list[dict[str, Counts]]


@dataclass(frozen=True, eq=False)
class SignificanceTests:
    study: Study

    @property
    def are_possible(self) -> bool:
        return self.study.words.has_intervals

    @cached_property
    def adjusted_for(self) -> str | None:
        name = self.study.view.comparing.adjust_for
        return name if name in adjustable_columns(self.study) else None

    @property
    def overall(self) -> ChiSquare:
        """The log-rank test of all groups, drawn or not, without adjusting."""
        return self.study.memo(stratified_log_rank, self._strata(None), slot="plain")

    @property
    def adjusted(self) -> ChiSquare | None:
        if not self.adjusted_for:
            return None
        return self.study.memo(stratified_log_rank, self._strata(self.adjusted_for), slot="strata")

    def hazard_ratios(self, reference: ShownGroup) -> dict[str, Estimate]:
        """By group label, from one model of all the groups. Empty where there can be no tests."""
        if not self.are_possible:
            return {}
        strata = self._strata(self.adjusted_for)
        return self.study.memo(stratified_hazard_ratios, strata, reference.label, reference.level)

    def pairs(self) -> list[Pair[str]]:
        """Of the drawn groups."""
        labels = [line.label for line in self.study.drawn]
        strata = [
            {label: stratum[label] for label in labels if label in stratum}
            for stratum in self._strata(self.adjusted_for)
        ]
        return self.study.memo(stratified_pairwise_log_rank, strata)

    def proportionality(self, contrast: Contrast) -> Proportionality:
        line = contrast.line
        return line.group.memo(proportionality, line.counts, contrast.reference.counts)

    def _strata(self, column: str | None) -> Strata:
        groups = self.study.groups
        if column is None:
            return [{group.label: group.counts for group in groups}]
        return self.study.memo(_stratified, groups, column)


def adjustable_columns(study: Study) -> list[str]:
    lifetimes = study.lifetimes
    if not study.words.has_intervals:
        return []
    taken = {split.column for split in study.splits} | {lifetimes.id_column}
    taken |= set(lifetimes.outcome_columns) - {lifetimes.cohort_column}
    return [name for name in lifetimes.columns if name not in taken]


def _stratified(groups: Groups, column: str) -> Strata:
    return stratify(groups.lifetimes, groups.grouping, natural_split(groups.lifetimes, column))
