"""Groups against a reference at one horizon."""

from dataclasses import dataclass, replace

from propcache.api import cached_property

from kmcore import Curve, DataError, Estimate
from kmcore.compare import enough_at_risk, retention_difference, time_gained
from kmcore.estimate import UNKNOWN
from kmdash.results.study import ShownGroup, Study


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
                reached = line.counts.last_time >= self.horizon
                return f"{whose}too few at risk" if reached or whose else "too new"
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


@dataclass(frozen=True)
class Comparison:
    reference: ShownGroup
    horizon: float
    contrasts: list[Contrast]

    @cached_property
    def comparable(self) -> list[Contrast]:
        return [contrast for contrast in self.contrasts if not contrast.obstacle]

    @cached_property
    def strict_level(self) -> float:
        """Picking the widest of several gaps invites chance, so a claim must hold at this level."""
        return 1 - (1 - self.reference.level) / max(1, len(self.comparable))

    @cached_property
    def lead(self) -> Contrast | None:
        return self.lead_of(self.comparable)

    def lead_of(self, contrasts: list[Contrast]) -> Contrast | None:
        """The gap to speak of: the widest of those that are clear, or else the widest."""

        def weight(contrast: Contrast) -> tuple[bool, float]:
            gap = contrast.difference(self.strict_level)
            return is_clear(gap), abs(gap.value)

        return max(contrasts, key=weight, default=None)


def compare(study: Study) -> Comparison:
    """The drawn groups against the chosen reference: by default the largest, or oldest cohort."""
    lines, settings = study.drawn, study.view.comparing
    if len(lines) < 2:
        raise DataError(
            "There is only one group. Choose a column to group by, to compare its values."
        )
    horizon = settings.horizon or study.usual_horizon
    reference = max(
        lines,
        key=lambda line: (
            line.label == settings.reference,
            enough_at_risk(line.counts, horizon),
            0 if study.groups.are_date_cohorts else line.counts.people,
        ),
    )
    others = [Contrast(line, reference, horizon) for line in lines if line is not reference]
    return Comparison(reference, horizon, others)


def is_clear(difference: Estimate) -> bool:
    """Whether the interval leaves out zero."""
    return difference.lower > 0 or difference.upper < 0
