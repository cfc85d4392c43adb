"""Groups against a reference at one horizon."""

from dataclasses import dataclass

from propcache.api import cached_property

from kmcore import DataError, Estimate
from kmcore.compare import enough_at_risk
from kmcore.inputs.text.vocabulary import Vocabulary
from kmdash.results.adjusting import adjusted
from kmdash.results.contrast import Contrast
from kmdash.results.largest_gap import GapSearch
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

_CONTROL = Vocabulary(
    "([a-z0-9]_)?(control|ctrl|baseline|hold_?out|placebo|untreated|original|kontroll(e|gruppe))"
    "(_(group|arm|variant|[a-z0-9]))?"
)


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
    """Those on the curves chart against the reference: the control, largest or oldest group."""
    search, settings = GapSearch(study), study.view.comparing
    lines = search.drawn
    if len(lines) < 2:
        raise DataError(
            "There is only one group. Choose a column to group by, to compare its values."
        )
    horizon = settings.horizon or usual_horizon(search)
    held = adjusted(study)
    peer = held.telling_reference(lines) if held and settings.reference is None else None
    reference = max(
        lines,
        key=lambda line: (
            line.label == settings.reference,
            enough_at_risk(line.counts, horizon),
            _CONTROL.match(line.label),
            line.label == peer,
            0 if study.groups.are_date_cohorts else line.counts.people,
        ),
    )
    others = [Contrast(line, reference, horizon) for line in lines if line is not reference]
    return Comparison(reference, horizon, others)


def usual_horizon(search: GapSearch) -> float:
    """The study's, unless that would leave out a group that the sentence over the curves names."""
    usual, found = search.study.usual_horizon, search.largest or search.outlier
    if found and not all(enough_at_risk(line.counts, usual) for line in search.named):
        return found.horizon
    return usual


def is_clear(difference: Estimate) -> bool:
    """Whether the interval leaves out zero."""
    return difference.lower > 0 or difference.upper < 0
