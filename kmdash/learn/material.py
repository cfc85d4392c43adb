"""What the lessons on a study's own numbers share: its cohorts and its pooled curve."""

from kmcore import Counts, DataError
from kmcore.grouping import Split
from kmdash.analysis.settings import Display
from kmdash.figures.axes import Axis, time_axis
from kmdash.figures.drawing import Drawing
from kmdash.figures.screen.traces import literal
from kmdash.palette import GROUP_COLOURS
from kmdash.results.groups import Group, Groups
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import Wording

KAPLAN_MEIER = "Kaplan-Meier"
BLUE, ORANGE, GREEN, PINK, GOLD = GROUP_COLOURS[:5]
_LEVELS = 500


def table_cohorts(study: Study) -> list[Group]:
    """The rows of the cohort table, from old to new; none where the data is no such table."""
    lifetimes, filters = study.lifetimes, study.view.filters
    if not study.as_read.whole_periods or lifetimes.cohort_column is None:
        return []
    split = (Split(lifetimes.cohort_column),)
    groups = attempt(lambda: study.memo(Groups, lifetimes, split, filters, slot="lessons"))
    if isinstance(groups, DataError):
        return []
    return list(groups) if all(map(_is_table_row, groups)) else []


def _is_table_row(cohort: Group) -> bool:
    """Everyone is there at period 0, and followed to the same period unless they leave."""
    counts = cohort.counts
    leaves_at_zero = counts.time[0] == 0 and counts.events[0] > 0
    return not (counts.has_late_entry or leaves_at_zero or counts.censored[:-1].any())


def head_count(counts: Counts) -> float | None:
    """How many people there are; None where the data gives shares without sizes."""
    return counts.people if counts.sizes_known else None


def last_time(study: Study) -> float:
    """Where the time axis ends."""
    return study.everyone.counts.last_time or 1.0


def pooled_drawing(study: Study) -> Drawing:
    return Drawing(study.everyone, Display(layers=()), study.words, 0.0, last_time(study), _LEVELS)


def pooled_time_axis(study: Study) -> Axis:
    whole = study.everyone.counts.is_in_periods
    return time_axis(study.words, 0, last_time(study), whole)


def hover_time(words: Wording) -> str:
    return literal((words.unit or "time").capitalize()) + " %{x:,.6~r}"
