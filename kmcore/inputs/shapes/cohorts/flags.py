"""A row for each person, with a yes or no for each period: was this person active then?"""

import numpy as np
import pandas as pd

from kmcore.arrays import Floats
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.period_columns import person_of_amounts
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.shapes.cohorts.layout import NO_NUMBERS, Layout, labels_at, refuse_overflow
from kmcore.inputs.shapes.cohorts.order import length_before
from kmcore.inputs.shapes.cohorts.side_columns import is_trait, label_guess, names_people
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.periods import period_headers

_MOST_GROUPS = 50


def has_flags(table: Table) -> bool:
    names = list(period_headers(table.names))
    if not names or len(table) < 2:
        return False
    if not all(_are_flags(table[name]) for name in names):
        return _has_amounts(table, names)
    has_sizes = any(map(vocabulary.SIZE.match, table.names))
    return any(table[name].kinds for name in names) and not has_sizes


def _has_amounts(table: Table, names: list[str]) -> bool:
    """A person's fee above 0 is a yes."""
    return bool(roles.person(table).sure and person_of_amounts(table, names))


def _are_flags(cells: Cells) -> bool:
    if len(cells.kinds) > 6:
        return False
    return not cells.kinds or sum(_flag(text) >= 0 for text in cells.sample[:50]) >= 0.9 * len(
        cells.sample[:50]
    )


def _flag(text: str) -> float:
    """1 for yes, 0 for no, and -1 for anything else."""
    if text[0].isdigit() or text[0] == "-":
        return {"1": 1, "1.0": 1, "0": 0, "0.0": 0}.get(text, -1)
    if vocabulary.NO.match(text) or vocabulary.LEAVING.match(text):
        return 0
    return 1 if vocabulary.YES.match(text) or vocabulary.STAYING.match(text) else -1


def tallied(context: ReadingContext) -> tuple[Layout, Floats, Floats]:
    """The people as a cohort table: its layout, how many were active, and how many there are."""
    table = context.table
    periods = period_headers(table.names)
    names = list(periods)
    groups = [name for name in table.names if name not in periods and _is_group(name, table[name])]
    counts = [n for n in table.names if vocabulary.COUNT.match(n) or vocabulary.PEOPLE.match(n)]
    counts = [name for name in counts if table[name].holds_numbers and names_people(name)]
    size = Guess(
        "Does a column say how many people each row stands for?",
        None if counts else "",
        tuple(counts),
        without="No",
    )
    cohort, count = context.columns(cohort=label_guess(table, groups), size=size)
    refuse_overflow(table)
    active = _active(context, names)
    reach = length_before(np.isnan(active))
    context.set_aside(reach == 0, NO_NUMBERS)
    weights = context.amounts(count, whole=True) if count else np.ones(len(table))
    context.require_rows()
    rows = np.flatnonzero(context.kept)
    active, weights = np.nan_to_num(active[rows]), weights[rows]
    came_back = weights[(np.diff(active, axis=1) > 0).any(axis=1)].sum()
    # With people coming back, the numbers of small groups would rise.
    traits = [name for name in groups if name != cohort and not came_back]
    owner = reach[rows]
    for name in filter(None, (cohort, *traits)):
        owner = pd.factorize(owner * len(table) + table[name].labelled[0][rows])[0]
    _, firsts, owner = np.unique(owner, return_index=True, return_inverse=True)
    first = rows[firsts]
    values = np.column_stack([np.bincount(owner, weights * column) for column in active.T]).astype(
        float
    )
    values[np.arange(len(names)) >= reach[first][:, None]] = np.nan
    if came_back:
        context.caution(
            f"The curve is the share active at each time: {counted(came_back, 'person', 'people')} "
            "came back after being inactive."
        )
    at, columns = np.meshgrid(first, np.arange(len(names)), indexing="ij")
    layout = Layout(
        names,
        at,
        columns,
        np.array([period.number for period in periods.values()]),
        periods[names[0]].unit,
        cohort,
        labels_at(table, cohort, first) if cohort else ["Everyone"] * len(first),
        {name: labels_at(table, name, first) for name in traits},
    )
    return layout, values, np.bincount(owner, weights).astype(float)


def _is_group(name: str, cells: Cells) -> bool:
    if cells.holds_dates:
        return not cells.mostly(lambda text: ":" in text)
    is_few = len(cells.kinds) <= _MOST_GROUPS and len(cells.kinds) < len(cells.sample)
    return is_few and is_trait(name, cells)


def _active(context: ReadingContext, names: list[str]) -> Floats:
    """1 where a person was active, 0 where not, and NaN where the cell is blank."""
    table, columns = context.table, []
    are_amounts = not all(_are_flags(table[name]) for name in names)
    for name in names:
        if are_amounts:
            amounts = context.numbers(table[name])
            flags = np.where(np.isnan(amounts), -1.0, amounts > 0)
        else:
            codes, texts = table[name].encoded
            flags = np.array([_flag(t) if t else np.nan for t in texts.to_pylist()], float)[codes]
        columns.append(np.where(table[name].is_empty, np.nan, flags))
        if len(bad := np.flatnonzero(columns[-1] < 0)[:1]):
            place = context.fault(bad[0], name, "This is neither yes nor no.")
            raise DataError(
                f"'{table[name].at(bad)[0][:40]}' in {place} is neither yes "
                "nor no. Correct it, or leave it blank if that period is not reached."
            )
    active = np.column_stack(columns)
    if not (active == 0).any():
        active = np.nan_to_num(active)  # Only the yeses are marked.
    if all(map(vocabulary.LEAVING.within, names)):
        has_left = np.maximum.accumulate(np.nan_to_num(active), axis=1)
        active = np.where(np.isnan(active) & (has_left == 0), np.nan, 1 - has_left)
    return active
