"""Whether a table is a life table: times, with how many were at risk and how many left."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Floats
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.duration_column import DURATION_RULES
from kmcore.inputs.sampling import rough_numbers
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.intervals import holds_intervals, interval_ends
from kmcore.inputs.text.leaving_words import is_way_of_leaving

_ROWS_COMPARED = 60
_MOST_COLUMNS = 14


class LifeTableColumns(NamedTuple):
    time: str
    leavers: str
    at_risk: str


def life_table_columns(table: Table) -> LifeTableColumns | None:
    """Those at risk fall by at least those who left. Unless exactly so, a header must agree."""
    if len(table.names) > _MOST_COLUMNS:
        return None
    head = np.arange(min(len(table), _ROWS_COMPARED))
    names = [name for name, cells in table.columns.items() if roles.may_be_numbers(cells)]
    if len(names) < 2:
        return None
    spans = [name for name, cells in table.columns.items() if holds_intervals(cells)]
    if len(names) + len(spans) < 3:
        return None
    rows = pd.DataFrame({n: rough_numbers(Cells.of(table[n].at(head))) for n in names})
    is_total = (rows > 0) & (2 * rows == rows.sum())
    rows = rows[(is_total.sum(axis=1) < 2) | (len(rows) <= 3)].drop_duplicates()
    for name in spans:
        ends = interval_ends(table[name])[rows.index]
        rows[name] = np.where(np.isinf(ends), np.nan, ends)
    times = [name for name in (*names, *spans) if _rises(rows[name]) or _rises(-rows[name])]
    times.sort(key=lambda name: -(roles.SURE if name in spans else _time_rank(name, table[name])))
    found: list[tuple[tuple[bool, bool], LifeTableColumns]] = []
    for leavers, at_risk in permutations(names, 2):
        time = next((name for name in times if name not in (leavers, at_risk)), None)
        says_left = _counts_leavers(leavers)
        says_risk = vocabulary.AT_RISK.within(at_risk)
        if time is None or not (says_left or _falls(rows[at_risk], rows[time])):
            continue
        if not says_risk and _time_rank(at_risk, table[at_risk]) >= roles.SURE:
            continue
        order = slice(None, None, 1 if _rises(rows[time]) else -1)
        when, left, there = (rows[name].to_numpy()[order] for name in (time, leavers, at_risk))
        goes_on = np.diff(when) > 0
        lost = (there[:-1] - left[:-1] - there[1:])[goes_on]
        lost = lost[~np.isnan(lost)]
        is_whole = not (np.nan_to_num(left) % 1).any() and np.nansum(left) > 0
        is_exact = bool(len(lost) >= 2 and is_whole and not lost.any())
        could_be = len(lost) >= 2 and is_whole and (lost >= 0).all() and not (left > there).any()
        is_after = len(lost) >= 2 and is_whole and counts_those_remaining(left, there, goes_on)
        is_many = np.nanmax(left, initial=0) > 1
        if (
            (says_left and says_risk and (could_be or is_after or len(lost) < 2 or is_many))
            or (says_left and is_many and (could_be or is_after))
            or (is_exact and is_many and len(lost) >= 4 and np.nanstd(left) > 0)
        ):
            found.append(
                ((says_left and says_risk, is_exact), LifeTableColumns(time, leavers, at_risk))
            )
    return max(found, key=lambda item: item[0])[1] if found else _tally_columns(table, names, rows)


def _tally_columns(table: Table, names: list[str], rows: pd.DataFrame) -> LifeTableColumns | None:
    """As a query gives them: each time stayed, with its leavers beside its stayers or its total."""
    time = max(names, key=lambda name: _time_rank(name, table[name]))
    if _time_rank(time, table[time]) < roles.QUALIFIED or roles.person(table).sure:
        return None
    labels = [name for name in table.names if name not in names]
    if table.frame(0, _ROWS_COMPARED).drop_duplicates().duplicated([time, *labels]).mean() > 0.1:
        return None
    counts = [n for n in names if n != time and table[n].holds_whole_numbers and rows[n].max() > 2]
    for leavers, others in permutations(counts, 2):
        is_total = vocabulary.PEOPLE.within(others) and not (rows[leavers] > rows[others]).any()
        is_total &= not vocabulary.SIZE.within(others)  # That is a whole cohort's.
        if _counts_leavers(leavers) and (counts_stayers(others) or is_total):
            return LifeTableColumns(time, leavers, others)
    return None


def _counts_leavers(name: str) -> bool:
    says_left = vocabulary.LEAVING.within(name) or vocabulary.EVENT.within(name)
    return says_left or is_way_of_leaving(name)


def counts_stayers(name: str) -> bool:
    return vocabulary.STAYING.within(name) or "cens" in name.lower()


def counts_those_remaining(left: Floats, there: Floats, goes_on: np.ndarray) -> bool:
    """Whether `there` is counted after each time's leavers, and not before them."""
    fall = (there[:-1] - there[1:])[goes_on]
    is_known = ~np.isnan(fall)
    after, before = (fall == left[1:][goes_on])[is_known], (fall == left[:-1][goes_on])[is_known]
    return bool(after.all() and not before.all())


def _rises(times: "pd.Series[float]") -> bool:
    """Allowing for a fresh start with each group."""
    steps = np.diff(times.dropna().to_numpy())
    return bool((steps > 0).sum() >= 2 * (steps <= 0).sum())


def _falls(there: "pd.Series[float]", times: "pd.Series[float]") -> bool:
    return _rises(-there if _rises(times) else there)


def _time_rank(name: str, cells: Cells) -> float:
    if vocabulary.ROW_NUMBER.match(name):
        return roles.ABSURD
    rank = roles.rank_by(DURATION_RULES, name, cells)
    return max(rank, roles.LIKELY) if vocabulary.PERIOD.within(name) else rank
