"""Leave out the rows that are not cohorts, and ask about those that the values leave open."""

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.layout import A_SUMMARY, NO_NUMBERS, Layout, set_aside_cohorts
from kmcore.inputs.shapes.cohorts.restated_rows import restated
from kmcore.inputs.shapes.cohorts.row_labels import RowLabels
from kmcore.inputs.shapes.cohorts.summary_rows import SummarySearch

_MOST_LEVELS = 6


def cohorts_only(context: ReadingContext, layout: Layout, numbers: Numbers) -> tuple[Layout, Ints]:
    """The layout of the cohorts alone, and their places in the one given."""
    labels = RowLabels(layout)
    is_restated, relabelled = restated(layout, numbers, labels)
    set_aside_cohorts(context, layout, is_restated, "Shares or another measure, not a cohort")
    if relabelled.labels != layout.labels:
        layout, labels = relabelled, RowLabels(relabelled)
    search, layout = SummarySearch(layout, numbers, labels), layout.with_every_label(context.table)
    starts = np.nan_to_num(numbers.values[:, 0] if numbers.sizes is None else numbers.sizes)
    adds_up, was_asked = np.zeros(len(starts), bool), np.zeros(len(starts), bool)
    for _ in range(_MOST_LEVELS):
        found, doubtful = search.among(~(is_restated | adds_up), bool(adds_up.any()))
        if not found.any() and (doubtful := doubtful & ~was_asked).any():
            what = "has the numbers of other cohorts taken together"
            found = _asked(context, layout, doubtful, what, suggest_total=True)
            was_asked |= doubtful
        if not found.any():
            break
        adds_up |= found
    is_summary = (adds_up | labels.says_summary) & ~is_restated
    kept = ~(is_restated | is_summary)
    if (is_larger := is_summary & ~adds_up & (starts > max(100, starts[kept].sum()))).any():
        name = layout.cohort_names()[int(is_larger.argmax())]
        context.caution(f"'{name}' is left out as a total, but has more people than the rest.")
    is_large = starts > starts[kept & ~labels.is_blank].max(initial=0)
    is_stranger = (labels.is_unlike & ~labels.is_earlier) | (labels.is_blank & is_large)
    is_stranger = (is_stranger | _below_the_total(is_summary, kept, starts, labels)) & kept
    is_footnote = is_stranger & ~(starts > 0) & np.isnan(numbers.values).all(axis=1)
    is_footnote &= ~numbers.is_bad.any(axis=1)
    set_aside_cohorts(context, layout, is_footnote, NO_NUMBERS)
    kept &= ~is_footnote
    is_stranger &= ~was_asked & ((numbers.values > 0).any(axis=1) | (starts > 0))
    if is_stranger.any() and (kept & ~is_stranger).any():
        what = "stands out from the other cohorts"
        is_summary |= _asked(context, layout, is_stranger, what, suggest_total=False)
    set_aside_cohorts(context, layout, is_summary, A_SUMMARY)
    return layout.take(cohorts := np.flatnonzero(kept & ~is_summary)), cohorts


def _below_the_total(is_summary: Bools, kept: Bools, starts: Floats, labels: RowLabels) -> Bools:
    """What follows the total of everything above it is usually worked out from that."""
    last = len(kept) - 1 - int(is_summary[::-1].argmax())
    is_below = np.arange(len(kept)) > last
    above = starts[kept & ~is_below]
    is_grand = len(above) > (kept & is_below).sum() and starts[last] == above.sum()
    return np.asarray(is_below & ~labels.is_time & is_grand)


def _asked(
    context: ReadingContext, layout: Layout, rows: Bools, what: str, suggest_total: bool
) -> Bools:
    """Which of the rows are no cohorts. Answers are kept as 'Target=total' or 'Target=cohort'."""
    names = np.array(layout.cohort_names(), object)
    offered = context.options["odd_rows"].values if "odd_rows" in context.options else ()
    ways = [
        (f"{n} is a {kind}", f"{n}={kind}") for n in names[rows] for kind in ("total", "cohort")
    ]
    given: tuple[str, ...] = context.choose("odd_rows", (), dict.fromkeys([*offered, *ways]))
    answered = {answer.rpartition("=")[0] for answer in given}
    if open_names := [name for name in names[rows] if name not in answered]:
        totals = (*given, *(f"{name}=total" for name in open_names))
        cohorts = (*given, *(f"{name}=cohort" for name in open_names))
        quoted = listed(f"'{name}'" for name in open_names)
        subject = quoted if len(open_names) == 1 else f"Each of {quoted}"
        context.ask(
            "odd_rows",
            f"{subject} {what}. Is it a total or an average, or a cohort of its own?",
            [("A total or an average: leave it out", totals), ("A cohort of its own", cohorts)],
            totals if suggest_total else None,
        )
    return np.asarray(rows & [f"{name}=total" in given for name in names])
