"""One group against another at one time."""

from dataclasses import dataclass, replace

from propcache.api import cached_property

from kmcore import Curve, Estimate
from kmcore.compare import enough_at_risk, retention_difference, time_gained
from kmcore.estimate import UNKNOWN
from kmdash.results.shown import ShownGroup


@dataclass(frozen=True)
class Contrast:
    line: ShownGroup
    reference: ShownGroup
    horizon: float

    @cached_property
    def obstacle(self) -> str | None:
        """Why the two cannot be compared at this horizon, if they cannot."""
        for line, whose in ((self.line, ""), (self.reference, "reference has ")):
            if not enough_at_risk(line.counts, self.horizon):
                counts = line.counts
                is_new = counts.last_time < self.horizon and counts.left < counts.people
                return "too new" if is_new and not whose else f"{whose}too few at risk"
        return None

    def difference(self, level: float | None = None) -> Estimate:
        if self.obstacle:
            return UNKNOWN
        return retention_difference(*self._curves(level), self.horizon)

    def time_gained(self, level: float | None = None) -> Estimate:
        if self.obstacle:
            return UNKNOWN
        own, other = self._curves(level)
        return self.line.group.memo(time_gained, own, other, self.horizon, slot=own.level)

    def reversed(self) -> "Contrast":
        return replace(self, line=self.reference, reference=self.line)

    def _curves(self, level: float | None) -> tuple[Curve, Curve]:
        level = level or self.line.level
        return self.line.group.curve(level), self.reference.group.curve(level)
