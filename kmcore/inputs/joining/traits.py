"""More columns about people. Each row of the main table gets one value of each."""

import numpy as np

from kmcore.arrays import Bools, Ints
from kmcore.display import counted, listed
from kmcore.inputs.joining.identifiers import NOBODY
from kmcore.inputs.joining.sides import Pair, count_people, is_among, row_of_each, taken, yes_or_no
from kmcore.inputs.table import Table


def with_traits(pair: Pair) -> Table:
    other, (of_main, of_other, people, _) = pair.other, pair.matches
    if not other.extras:
        name = pair.unused_name("In the other table")
        return pair.widened({name: yes_or_no(is_among(of_main, of_other, people))})
    is_overlong = other.is_overlong
    other.list_rows(is_overlong, "The row has more cells than the header")
    rows = np.flatnonzero((of_other != NOBODY) & ~is_overlong)
    rows_of_person = np.bincount(of_other[rows], minlength=people)
    shared = rows[rows_of_person[of_other[rows]] > 1]
    filled = {name: _filled(pair, name, shared) for name in other.extras}
    disputed = {name: _disputed(pair, name, theirs) for name, theirs in filled.items()}
    rule = _rule(pair, disputed)
    usual, columns = row_of_each(of_other, rows, people), {}
    for name, theirs in filled.items():
        chosen = usual
        if len(theirs):
            chosen = row_of_each(of_other, theirs[::-1] if rule == "last" else theirs, people)
            chosen = np.where(chosen == NOBODY, usual, chosen)
        if rule == "neither":
            chosen = np.where(disputed[name], NOBODY, chosen)
        columns[pair.added[name]] = taken(pair.added_cells(name), chosen[of_main])
    missing = count_people(of_main[usual[of_main] == NOBODY])
    text = f"{counted(missing, 'person has', 'people have')} no row in '{other.name}'"
    pair.tell(f"{text}, so its columns are blank for them.", missing, people)
    return pair.widened(columns)


def _filled(pair: Pair, name: str, rows: Ints) -> Ints:
    return rows[~pair.other.table[name].is_empty[rows]] if len(rows) else rows


def _disputed(pair: Pair, name: str, rows: Ints) -> Bools:
    """For each person, whether their rows give different values. A blank disputes nothing."""
    person, found = pair.matches.of_other, np.zeros(pair.matches.people + 1, bool)
    if len(rows):
        codes = pair.other.table[name].labelled[0]
        first = row_of_each(person, rows, pair.matches.people)[person[rows]]
        found[person[rows[codes[rows] != codes[first]]]] = True
    return found


def _rule(pair: Pair, disputed: dict[str, Bools]) -> str:
    names = [f"'{name}'" for name, whose in disputed.items() if whose.any()]
    if not names:
        return "first"
    people = int(np.any(list(disputed.values()), axis=0).sum())
    text = (
        f"{counted(people, 'person has', 'people have')} rows in '{pair.other.name}' that differ "
        f"in {listed(names, 3)}"
    )
    rule: str | None = pair.context.choose("repeated", None)
    if rule is None:
        answers = [
            ("The first in the file", "first"),
            ("The last in the file", "last"),
            ("Neither: leave it blank", "neither"),
        ]
        pair.context.ask("repeated", f"{text}. Which value counts?", answers)
    done = "those cells are left blank" if rule == "neither" else f"the {rule} value counts"
    pair.tell(f"{text}; {done}.", people, pair.matches.people)
    return rule
