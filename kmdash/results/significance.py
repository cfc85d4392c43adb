"""The tests behind a comparison: log-rank, hazard ratios and whether one ratio holds throughout."""

from dataclasses import dataclass
from itertools import combinations

from propcache.api import cached_property

from kmcore import Counts, Estimate, hazard_ratios, log_rank
from kmcore.compare import ChiSquare, Pair, Proportionality, pairwise_log_rank, proportionality
from kmcore.compare.caution import cautious
from kmcore.compare.significance import holm
from kmcore.estimate import UNKNOWN
from kmcore.follow_up import HANDFUL
from kmdash.results.adjusting import Adjusted, adjusted
from kmdash.results.contrast import Contrast
from kmdash.results.largest_gap import GapSearch
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study


@dataclass(frozen=True, eq=False)
class SignificanceTests:
    study: Study

    @property
    def are_possible(self) -> bool:
        return self.study.words.has_intervals

    @cached_property
    def lines(self) -> list[ShownGroup]:
        """The groups that are compared."""
        return GapSearch(self.study).drawn

    @cached_property
    def adjusted(self) -> Adjusted | None:
        return adjusted(self.study)

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        return self.adjusted.models.columns if self.adjusted else ()

    @property
    def overall(self) -> ChiSquare:
        """The log-rank test of all groups, drawn or not, without adjusting."""
        return self.study.memo(log_rank, self._groups)

    @property
    def wary_overall(self) -> ChiSquare:
        """What a verdict goes by. It is `overall`, unless some groups are small."""
        return self.study.memo(cautious, self.overall, self._groups)

    def hazard_ratios(self, reference: ShownGroup) -> dict[str, Estimate]:
        """By group label, from one model of all the groups. Empty where there can be no tests."""
        if not self.are_possible:
            return {}
        label, level = reference.label, reference.level
        if self.adjusted:
            models = self.adjusted.models
            others = (line.label for line in self.lines if line.label != label)
            return {other: models.ratio(other, label, level) for other in others}
        ratios = self.study.memo(hazard_ratios, self._groups, label, level)
        return {
            other: UNKNOWN if self.is_tiny(other, label) else ratio
            for other, ratio in ratios.items()
        }

    def pairs(self) -> list[Pair[str]]:
        """Of the drawn groups: log-rank tests or, when adjusting, Wald's tests."""
        labels = [line.label for line in self.lines]
        if not self.adjusted:
            return self.study.memo(pairwise_log_rank, {each: self._groups[each] for each in labels})
        pairs = list(combinations(labels, 2))
        tests = [self.adjusted.models.pair_test(*pair) for pair in pairs]
        rows = zip(pairs, tests, holm(tests), strict=True)
        return [Pair(*pair, test, corrected) for pair, test, corrected in rows]

    def is_tiny(self, *labels: str) -> bool:
        return any(self._groups[label].people < HANDFUL for label in labels)

    def proportionality(self, contrast: Contrast) -> Proportionality:
        line = contrast.line
        return line.group.memo(proportionality, line.counts, contrast.reference.counts)

    @cached_property
    def _groups(self) -> dict[str, Counts]:
        return {group.label: group.counts for group in self.study.groups}
