"""The share who had left for each reason, overall and by group."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore import DataError, Estimate
from kmcore.compare import enough_at_risk
from kmcore.follow_up import HANDFUL
from kmcore.reasons import Incidence
from kmcore.reasons.columns import NOT_GIVEN, OTHER_REASONS, Reasons, reason_columns, reasons_in
from kmcore.reasons.incidence import incidences
from kmdash.results.groups import Groups
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study


class ReasonGap(NamedTuple):
    reason: str
    higher: ShownGroup
    lower: ShownGroup


@dataclass(frozen=True, eq=False)
class ReasonShares:
    study: Study

    @cached_property
    def column(self) -> str:
        offered, chosen = offered_columns(self.study), self.study.view.comparing.reason_column
        if not offered:
            raise DataError("No column gives a reason for leaving.")
        return chosen if chosen in offered else offered[0]

    @cached_property
    def reasons(self) -> Reasons:
        return self.study.shared(reasons_in, self.study.as_read, self.column)

    @property
    def horizon(self) -> float:
        return self.study.view.comparing.horizon or self.study.usual_horizon

    def of(self, line: ShownGroup) -> dict[str, Incidence]:
        study = self.study
        label = None if line.group is study.groups.everyone else line.label
        return line.group.memo(_incidences, study.groups, self.reasons, label, line.level)

    def at_horizon(self, line: ShownGroup, level: float | None = None) -> dict[str, Estimate]:
        """Empty where too few were followed for so long."""
        if not enough_at_risk(line.counts, self.horizon):
            return {}
        level = level or line.level
        shares = line.group.memo(_at, self.of(line), self.horizon, level, slot=level)
        return shares if all(share.known for share in shares.values()) else {}

    @property
    def named(self) -> list[str]:
        return [label for label in self.reasons.labels if label not in (NOT_GIVEN, OTHER_REASONS)]

    @property
    def _allowance(self) -> float:
        """For chance. The commonest reason and the widest gap get half each."""
        return (1 - self.study.words.level) / 2

    def leaders(self) -> tuple[list[str], bool]:
        """The two commonest reasons by the horizon, and whether the first is clearly ahead."""
        everyone = self.study.everyone
        shares, curves = self.at_horizon(everyone), self.of(everyone)
        given = [reason for reason in self.named if shares and shares[reason].value > 0]
        top = sorted(given, key=lambda reason: -shares[reason].value)[:2]
        if len(top) < 2:
            return top, True
        has_enough = shares[top[0]].value * everyone.counts.people >= 2 * HANDFUL
        lead = curves[top[0]].lead_over(curves[top[1]], self.horizon, 1 - self._allowance)
        return top, has_enough and lead.lower > 0

    def widest_gap(self) -> ReasonGap | None:
        """The largest difference between two groups in one reason that is beyond chance."""
        lines = [line for line in self.study.drawn if self.at_horizon(line)]
        if not (tries := len(self.named) * len(lines) * (len(lines) - 1) // 2):
            return None
        level = 1 - self._allowance / tries
        gaps = {}
        for high, low in permutations(lines, 2):
            highs, lows = self.at_horizon(high, level), self.at_horizon(low, level)
            for reason in self.named:
                above, below = highs[reason], lows[reason]
                ceiling = below.upper
                if not below.value:  # The exact bound for "none of those followed".
                    followed = max(float(low.counts.at_risk_at(self.horizon)), 1)
                    ceiling = 1 - ((1 - level) / 2) ** (1 / followed)
                gap = above.value - below.value
                has_enough = above.value * high.counts.people >= HANDFUL
                if has_enough and gap > np.hypot(above.value - above.lower, ceiling - below.value):
                    gaps[ReasonGap(reason, high, low)] = gap
        return max(gaps, key=gaps.__getitem__, default=None)


def offered_columns(study: Study) -> list[str]:
    if not study.words.has_intervals:
        return []
    return study.shared(reason_columns, study.as_read)


def reasons_frame(study: Study) -> pd.DataFrame:
    """The drawn groups' shares at the horizon, unrounded."""
    found = ReasonShares(study)
    records = [
        (line.name, reason, found.horizon, *share)
        for line in study.and_everyone(study.drawn)
        for reason, share in found.at_horizon(line).items()
    ]
    columns = ["group", "reason", "horizon", "share", "share_lower", "share_upper"]
    return pd.DataFrame(records, columns=columns)


def _incidences(
    groups: Groups, reasons: Reasons, label: str | None, level: float
) -> dict[str, Incidence]:
    codes, labels = groups.grouping.codes, groups.grouping.labels
    members = np.flatnonzero(codes >= 0 if label is None else codes == labels.index(label))
    own = reasons.codes[members]
    rows = replace(groups.lifetimes.rows.take(members), event=own >= 0)
    return incidences(rows, own, reasons.labels, level)


def _at(shares: dict[str, Incidence], time: float, level: float) -> dict[str, Estimate]:
    return {reason: share.at(time, level) for reason, share in shares.items()}
