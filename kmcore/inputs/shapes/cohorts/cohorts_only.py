"""Leave out the rows that are not cohorts, and ask about those that the values leave open."""

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts import entered_sizes
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.entered_sizes import Size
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
            found = _asked(context, layout, doubtful, starts, what, suggest_summary=True)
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
        is_summary |= _asked(context, layout, is_stranger, starts, what, suggest_summary=False)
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
    context: ReadingContext,
    layout: Layout,
    rows: Bools,
    starts: Floats,
    what: str,
    suggest_summary: bool,
) -> Bools:
    """Which of the rows are no cohorts. The answer is a size, since nobody started in a total."""
    names = np.array(layout.cohort_names(), object)
    given = entered_sizes.given(context, list(names[rows]))
    if len(open_rows := [row for row in np.flatnonzero(rows) if names[row] not in given]):
        known = [Size(*pair) for pair in given.items()]
        none = (*known, *(Size(names[row], 0) for row in open_rows))
        own = (*known, *(Size(names[row], max(1, round(starts[row]))) for row in open_rows))
        quoted = listed(f"'{names[row]}'" for row in open_rows)
        subject = quoted if len(open_rows) == 1 else f"Each of {quoted}"
        context.ask(
            "sizes",
            f"{subject} {what}. Is it a total or an average, or a cohort of its own?",
            [("A total or an average: leave it out", none), ("A cohort of its own", own)],
            none if suggest_summary else None,
        )
    return np.array([row and given.get(name) == 0 for row, name in zip(rows, names, strict=True)])
