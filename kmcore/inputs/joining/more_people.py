"""A table of other people with the same columns, such as leavers beside the current staff."""

from dataclasses import replace

import numpy as np

from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.choices import Choices
from kmcore.inputs.joining.identifiers import NOBODY
from kmcore.inputs.joining.kinds import Profile
from kmcore.inputs.joining.sides import (
    Pair,
    as_cells,
    blanks,
    on_one_calendar,
    stacked,
    taken,
    yes_or_no,
)
from kmcore.inputs.table import Table


def with_more_people(pair: Pair, main: Profile, other: Profile) -> Table:
    """One table under the other. A stay that is in both is taken from the other table."""
    upper, lower, (of_main, of_other, _, _) = pair.main.table, pair.other.table, pair.matches
    if not (timing := main.shared_timing(other)):
        raise DataError(
            f"'{pair.main.name}' and '{pair.other.name}' need a start date or a time stayed under "
            "the same heading, to be put one under the other."
        )
    own = dict(upper.columns)
    known = {name.casefold(): name for name in upper.names}
    cells = {known.get(name.casefold(), name): pair.added_cells(name) for name in pair.other.extras}
    cells[pair.main.key] = lower[pair.other.key]
    own_stay, their_stay = of_main, of_other
    if timing in main.dated:
        began, theirs = pair.dates(pair.main, timing), pair.dates(pair.other, lower.spelled(timing))
        own_stay, their_stay = on_one_calendar(of_main, began), on_one_calendar(of_other, theirs)
        own[timing], cells[timing] = as_cells(began, own[timing]), as_cells(theirs, cells[timing])
    is_repeat = (of_main != NOBODY) & np.isin(own_stay, their_stay[of_other != NOBODY])
    if repeats := pair.main.list_rows(is_repeat, f"Also in '{pair.other.name}', which counts"):
        pair.context.notes.append(f"{counted(repeats, 'stay')} in both tables count once.")
    rows = np.flatnonzero(~is_repeat)
    columns = {
        name: stacked(
            taken(own[name], rows) if name in own else blanks(len(rows)),
            cells[name] if name in cells else blanks(len(lower)),
        )
        for name in dict.fromkeys([*upper.names, *cells])
    }
    numbers = lower.row_numbers + pair.offset
    unusable = [("The row has more cells than the header", numbers[pair.other.is_overlong])]
    implied = Choices()
    if other.lists_leavers and other.ends and timing in main.dated:
        is_undated = np.all([lower[name].lacks_date for name in other.ends], axis=0)
        unusable.append((f"Has left, but '{pair.other.name}' gives no date", numbers[is_undated]))
    elif other.lists_leavers and not main.status:
        left = pair.unused_name("Left")
        columns[left] = yes_or_no(np.arange(len(rows) + len(lower)) >= len(rows))
        implied = Choices(event=left)
    return replace(
        upper,
        columns=columns,
        row_numbers=np.append(upper.row_numbers[rows], numbers),
        implied=implied,
        unusable=tuple(part for part in unusable if len(part[1])),
    )
