"""Several columns that each tell of other leavers, like 'Resigned' and 'Dismissed'."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.date_values import DateValues, is_last_seen, share
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.detect.statuses import says_left
from kmcore.inputs.sampling import sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import leaving_words, vocabulary
from kmcore.inputs.text.cells import Cells

_ROWS_COMPARED = 1000
_FEWEST_SHARED_BY_CHANCE = 4
"""Unrelated columns would share at least so many people, before sharing none means anything."""


class Ways(NamedTuple):
    names: tuple[str, ...] = ()
    is_sure: bool = True


def end_ways(table: Table, start: str | None, end: Guess) -> Ways:
    """Columns of dates that are each filled for other people."""
    if len(end.candidates) < 2 or start not in table.columns:
        return Ways()
    values, today = DateValues(table), np.datetime64("today").astype(int)
    marks = {
        name: ~np.isnan(values[name])
        for name in end.candidates
        if not (vocabulary.SIDE_DATE.within(name) or is_last_seen(name))
        and not leaving_words.happens_during_a_stay(name)
        and values.filled(name) < 0.98
        and share(values[name] > today) < values.filled(name) / 2
    }
    if end.candidates[0] not in marks:
        return Ways()
    if (statuses := values.statuses) is None:
        return _ways(marks)
    left, stayed = statuses
    lead = end.candidates[0]
    marks = {n: rows for n, rows in marks.items() if n == lead or share(stayed[rows]) < 0.5}
    return _ways(marks, [name for name, rows in marks.items() if share(left[rows]) >= 0.9])


def flag_ways(table: Table, status: Guess) -> Ways:
    """Columns of yes and no that each say yes for other people."""
    names = [name for name in status.candidates if _is_flag(name, table[name])]
    if len(names) < 2 or names[0] != status.candidates[0]:
        return Ways()
    if not leaving_words.mentions_leaving(names[0]):
        return Ways()
    sample = sample_of(table, _ROWS_COMPARED, names=tuple(names))
    return _ways({name: _says(sample[name], vocabulary.YES) for name in names})


def _is_flag(name: str, cells: Cells) -> bool:
    is_about_else = says_left(name) is False or vocabulary.NOT_EVENT.within(name)
    return not is_about_else and cells.mostly(vocabulary.YES_OR_NO.match)


def _says(cells: Cells, words: vocabulary.Vocabulary) -> Bools:
    codes, labels = cells.labelled
    return np.array([words.match(text) for text in labels.to_pylist()], bool)[codes]


def _ways(marks: dict[str, Bools], proven: Sequence[str] = ()) -> Ways:
    """`marks` has each column's people, the likeliest column first. `proven` mark only leavers."""
    lead, *others = marks
    named = [name for name in marks if leaving_words.is_way_of_leaving(name)]
    if any(share(marks[name][marks[lead]]) > 0.95 for name in named if name != lead):
        return Ways()  # That column has these leavers too.
    names, taken = [lead], marks[lead]
    for name in sorted(others, key=lambda name: name not in named):
        rows = marks[name]
        shared, by_chance = int((rows & taken).sum()), rows.sum() * taken.mean()
        if not rows.any() or leaving_words.is_censoring(name, lead):
            continue
        if leaving_words.is_censoring(lead, name):
            return Ways()
        if name in proven or (name in named and lead in named):
            is_way = shared <= min(rows.sum(), taken.sum()) / 4
        else:
            is_apart = by_chance >= _FEWEST_SHARED_BY_CHANCE and shared <= by_chance / 20
            is_complement = (rows | taken).all()
            is_way = is_apart and not (is_complement or leaving_words.covers_every_way(lead))
        if is_way:
            names.append(name)
            taken = taken | rows
    if len(names) < 2:
        return Ways()
    are_known = all(name in named or name in proven for name in names)
    return Ways(tuple(names), are_known and not any(map(leaving_words.is_endpoint, names)))


def chosen_ways(
    context: ReadingContext, found: Ways, single: str | None, offered: Sequence[str]
) -> tuple[str, ...]:
    """The columns by any of which people leave, or none if one column has the part.

    `single` is the one column that the user has chosen for the part, if any.
    """
    given = tuple(dict.fromkeys(map(context.spelled, context.given.left_by or ())))
    if not (given or found.names):
        return ()
    if unknown := [name for name in given if name not in context.table.columns]:
        raise DataError(f"There is no column '{unknown[0]}' to tell who left. Choose another.")
    values = [(name, name) for name in dict.fromkeys([*found.names, *given, *offered])]
    if single is not None and not given:
        context.choose("left_by", (context.spelled(single),) if single else (), values)
        return ()
    names = given or found.names
    context.choose("left_by", names, values)
    context.pins["left_by"] = names
    context.has_guessed_columns |= not given
    if not found.is_sure:
        text = f"{quoted(names, 'and')} each tell of other people. Which of them mean leaving?"
        answers = [("Either" if len(names) == 2 else "Any of them", names)]
        answers += [(f"Only {name}", (name,)) for name in names]
        context.doubt("left_by", text, answers, names, names)
    return names


def names_flags(context: ReadingContext) -> bool:
    """Whether the user's ways of leaving are columns of yes and no, and not of dates."""
    names = map(context.spelled, context.given.left_by or ())
    columns = [context.table[name] for name in names if name in context.table.columns]
    return any(cells.mostly(vocabulary.YES_OR_NO.match) for cells in columns)


def flagged(context: ReadingContext, names: Sequence[str]) -> tuple[Bools, str]:
    """The rows with a yes in any of these columns, and the rule in words. A blank is a no."""
    left = np.zeros(len(context.table), bool)
    for name in names:
        cells = context.table[name]
        is_yes = _says(cells, vocabulary.YES)
        is_known = is_yes | _says(cells, vocabulary.NO) | cells.is_empty
        context.reject(~is_known, f"'{name}' says neither yes nor no", name)
        left |= is_yes
    return left, f"left where {quoted(names)} says yes"


def quoted(names: Sequence[str], joint: str = "or") -> str:
    return listed((f"'{name}'" for name in names), joint=joint)
