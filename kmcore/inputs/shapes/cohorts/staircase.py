"""The edge of a cohort table, where each younger cohort has come one period less far."""

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.text.cells import Cells


def with_omitted_zeros(context: ReadingContext, labels: list[str], values: Floats) -> Floats:
    """A query that counts people gives no row, and its pivot no cell, where there are none."""
    days, blank = Cells.of(labels).days, np.isnan(values)
    started = days.read(day_first=bool(np.isnat(days.month_first).any()))
    if np.isnat(started).any():
        return values
    reach = np.logical_or.accumulate(~blank[:, ::-1], axis=1).sum(axis=1)
    order = np.argsort(started)
    furthest_from = np.append(np.maximum.accumulate(reach[order][::-1])[::-1], 0)
    due = furthest_from[np.searchsorted(started[order], started, side="right")]
    if not (short := (reach > 0) & (reach < due)).any():
        return values
    text = (
        f"There is no number for {listed(np.array(labels)[short])} in periods that younger "
        "cohorts have reached. Had everyone left by then?"
    )
    if context.confirm("zeros_unreached", text, "No, it is not known", "Yes, everyone left", None):
        return values
    context.notes.append("Blanks in periods that younger cohorts have reached are read as 0.")
    is_due = np.arange(values.shape[1]) < np.where(reach > 0, np.maximum(reach, due), 0)[:, None]
    return np.where(blank & is_due, 0, values)


def without_padding(context: ReadingContext, names: list[str], values: Floats) -> Floats:
    """Trailing zeros that only fill up the table become NaN."""
    width = values.shape[1]
    trailing = np.logical_and.accumulate(values[:, ::-1] == 0, axis=1)[:, ::-1]
    begin = width - trailing.sum(axis=1)
    ends_so = (begin > 0) & (begin < width)
    if not ends_so.any():
        return values
    padded, doubtful = _stairs(begin, ends_so), np.zeros(len(begin), bool)
    # Where blanks mark what is not reached, a zero was written on purpose.
    if not padded.any() and not np.isnan(values[:, -1]).any():
        doubtful = _newest_ending_early(begin, ends_so, width)
    if doubtful.any():
        text = (
            f"The zeros that end {listed(np.array(names)[doubtful])}: has everyone left, or are "
            "those periods not reached yet?"
        )
        context.confirm("zeros_unreached", text, "Not reached yet", "Everyone left", None)
    if context.choose("zeros_unreached", bool(padded.any())):
        padded = padded | doubtful if (padded | doubtful).any() else ends_so
        values = np.where(trailing & padded[:, None], np.nan, values)
        context.pins["zeros_unreached"] = True
        context.notes.append("Zeros at the end of the younger cohorts are read as not reached yet.")
    return values


def without_repeats(context: ReadingContext, table: Floats) -> Floats:
    """A query that asks "not cancelled by then?" carries the last count on into the future."""
    repeats = (table[:, 1:] == table[:, :-1]) & (table[:, 1:] > 0)
    trailing = np.logical_and.accumulate(repeats[:, ::-1], axis=1)[:, ::-1]
    padded = _stairs(repeats.shape[1] - trailing.sum(axis=1), trailing[:, -1])
    if padded.sum() < 2 or not (padded[0] or padded[-1]) or np.isnan(table[:, -1]).any():
        return table
    text = (
        "Each younger cohort stops falling one period earlier and repeats its last number. "
        "Are those periods not reached yet?"
    )
    if context.confirm("repeats_unreached", text, "Not reached yet", "Nobody left then", True):
        table = table.copy()
        table[:, 1:][trailing & padded[:, None]] = np.nan
    return table


def _stairs(begin: Ints, ends_so: Bools) -> Bools:
    """Cohorts on a diagonal along which successive cohorts' endings begin one period earlier."""
    successive, place = ends_so[:-1] & ends_so[1:], np.arange(len(begin))
    older_first, newer_first = (successive & (np.diff(begin) == step) for step in (-1, 1))
    pairs, diagonal = (
        (older_first, begin + place)
        if older_first.sum() >= newer_first.sum()
        else (newer_first, begin - place)
    )
    on_stairs = ends_so & np.isin(diagonal, diagonal[:-1][pairs])
    # Where a cohort is missing, the stairs go on with a longer step.
    steps = np.diff(begin) * (1 if pairs is newer_first else -1)
    flight = np.append(0, np.cumsum(~(successive & (steps > 0))))
    return np.isin(flight, flight[on_stairs]) & ends_so


def _newest_ending_early(begin: Ints, ends_so: Bools, width: int) -> Bools:
    """The cohorts at either end of the table whose zeros begin sooner than the older ones'."""
    for order in (np.s_[::-1], np.s_[:]):
        from_newest = np.logical_and.accumulate(ends_so[order])
        begins = begin[order][from_newest]
        is_older_longer = (np.diff(begins) >= 0).all() and begins[:1] < begin.max()
        if len(begins) and is_older_longer and (order.step or begin[-1] == width):
            return from_newest[order]
    return np.zeros(len(begin), bool)


def without_unfinished(context: ReadingContext, table: Floats, times: Ints) -> Floats:
    """`table` has each cohort's start before its periods."""
    newest = (~np.isnan(table)).sum(axis=1) - 1
    running = np.flatnonzero(_still_running(newest) & (newest > int(times[0] == 0)))
    if not len(running):
        return table
    if _looks_unfinished(table, running, newest[running]):
        text = (
            "The newest period of nearly every cohort shows far fewer leaving than older "
            "cohorts had then. Was that period still running when the table was made?"
        )
        context.confirm("drop_last_period", text, "Yes, leave it out", "No, keep it", True)
    if context.choose("drop_last_period", False):
        table = table.copy()
        table[running, newest[running]] = np.nan
        context.notes.append(f"The newest period of {len(running):,} cohorts is left out.")
    return table


def _still_running(newest: Ints) -> Bools:
    """Cohorts whose newest cell is the present: the short ones, and the last that is not."""
    short = (newest < newest.max()) & (newest >= 0)
    one_short = newest == newest.max() - 1
    is_oldest_first = newest[0] >= newest[-1]
    beside = (
        np.append(one_short[1:], False) if is_oldest_first else np.append(False, one_short[:-1])
    )
    running: Bools = short | beside
    return running


def _looks_unfinished(table: Floats, cohorts: Ints, newest: Ints) -> bool:
    lost = table[:, :-1] - table[:, 1:]
    finished = ~np.isnan(lost)
    finished[cohorts, newest - 1] = False
    exposed = np.where(finished, table[:, :-1], 0).sum(axis=0)
    usual_rate = np.where(finished, lost, 0).sum(axis=0) / np.maximum(exposed, 1)
    expected = usual_rate[newest - 1] * table[cohorts, newest - 1]
    telling = expected >= 5
    far_less = lost[cohorts, newest - 1][telling] < 0.5 * expected[telling]
    return len(far_less) >= 2 and bool(far_less.mean() >= 0.75)
