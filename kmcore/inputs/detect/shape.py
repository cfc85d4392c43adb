"""Tell which of the four shapes a table has."""

import numpy as np
import pandas as pd

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.cohort_table import cohort_layout_of
from kmcore.inputs.detect.roles import SURE
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells, spread


def recognise(table: Table) -> str | None:
    """None where the table is not clearly of any shape."""
    duration = roles.duration(table)
    event = roles.event(table, (duration.sure,))
    has_durations = duration.score >= SURE and event.score > SURE
    layout = None if has_durations and duration.score > 3 else cohort_layout_of(table)
    if layout == "wide" or (layout and not has_durations):
        return "cohorts"
    start, end = roles.start(table), roles.end(table)
    has_dates = start.score >= SURE and end.score >= SURE
    if has_durations and (duration.score >= 3 or not has_dates):
        is_disputed = has_dates and _dates_disagree(table, duration.sure, start.sure, end.sure)
        return None if is_disputed else "durations"
    if has_dates:
        # Orders and sessions too begin and end, but that is not when people come and go.
        is_log = any(map(vocabulary.SALE_OR_VISIT.within, table.names)) and _people_recur(table)
        return None if is_log else "dates"
    dated = [
        n for n, cells in table.columns.items() if cells.sample and roles.may_be_dates(n, cells)
    ]
    is_bare_log = not table.has_header and len(dated) == 1 < len(table.names)
    if is_bare_log or (dated and _people_recur(table)):
        return "activity" if len(dated) == 1 or end.score < 1 else "dates"
    if len(dated) > 1:
        return "dates"
    if not len(table) and roles.person(table).sure and roles.timestamp(table).sure:
        return "activity"
    is_likely = min(duration.score, event.score) >= 0.3 and duration.score + event.score > 1.5
    return "durations" if duration.score >= 3 or (is_likely and not dated) else None


def _dates_disagree(table: Table, *duration_start_end: str | None) -> bool:
    """A 'duration' that does not grow with the time between the dates may be the plan's length."""
    columns = [Cells.of(table[n].at(spread(len(table)))) for n in duration_start_end if n]
    if len(columns) < 3:
        return False
    duration, start, end = columns
    stated = duration.numbers("," if duration.decimal_votes[","] else ".")
    verdicts = []
    for day_first in (False, True):
        between = (end.days.read(day_first) - start.days.read(day_first)) / np.timedelta64(1, "D")
        pairs = pd.DataFrame({"stated": stated, "between": between}).dropna()
        if pairs.between.nunique() > 4:
            verdicts.append(pairs.corr().to_numpy()[0, 1] > 0.7)
    return bool(verdicts) and not any(verdicts)


def _people_recur(table: Table) -> bool:
    guess = roles.person(table)
    if not guess.candidates:
        return False
    cells = table[guess.candidates[0]]
    return len(cells.encoded[1]) < 0.95 * len(cells)
