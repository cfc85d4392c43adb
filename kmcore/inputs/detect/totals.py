"""Rows that are the sum of other rows, whatever their label, or a copy of one."""

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext

TOTAL = "A total of other rows"
COPY = "The row is a copy of another"
_MOST_ROWS_COMPARED = 100_000
_FEWEST_ADDENDS = 4
_MOST_LABELS = 1000


def set_aside_sum(context: ReadingContext, values: Floats, column: str) -> None:
    """The row whose value is the sum of all others, and those that each sum a run of rows."""
    total = values.sum(where=context.kept)
    if values.max(where=context.kept, initial=0) < total / _MOST_LABELS:
        return
    rows = np.flatnonzero(context.kept)
    if len(rows) <= _FEWEST_ADDENDS or not total:
        return
    largest = rows[values[rows].argmax()]
    others = rows[rows != largest]
    # Among a few small numbers, one can be the sum of the others by chance.
    is_at_edge = largest in (rows[0], rows[-1]) and values[largest] > 2.5 * values[others].max()
    is_total = np.zeros(len(values), bool)
    if (len(rows) > 10 or is_at_edge) and np.isclose(2 * values[largest], total, rtol=1e-4):
        is_total[largest] = True
    elif subtotals := _subtotals(rows, values):
        is_total[subtotals] = True
    elif np.isclose(3 * values[largest], total, rtol=1e-4) and (
        subtotals := _subtotals(others, values)
    ):
        is_total[[largest, *subtotals]] = True
    context.set_aside(is_total, TOTAL, column)


def _subtotals(rows: Ints, values: Floats) -> list[int]:
    """If the whole table is runs of rows, each with its sum below it or each with it above."""
    for rest in (rows, rows[::-1]) if len(rows) > 10 else ():
        found: list[int] = []
        while len(rest) > 2:
            is_sum = np.isclose(2 * values[rest], np.cumsum(values[rest]), rtol=1e-6)[2:]
            if not is_sum.any() or len(found) > _MOST_LABELS:
                break
            found.append(int(rest[place := int(is_sum.argmax()) + 2]))
            rest = rest[place + 1 :]
        if len(found) > 1 and not len(rest):
            return found
    return []


def summing_rows(labels: Ints, keys: Ints, amounts: Floats) -> Bools:
    """The rows of a label whose amount, for every key, is the sum of the other labels' amounts."""
    by_label = np.bincount(labels, amounts)
    label = int(by_label.argmax())
    is_total: Bools = labels == label
    if np.count_nonzero(by_label) > 2 and np.isclose(
        2 * by_label[label], by_label.sum(), rtol=1e-4
    ):
        balance = np.bincount(keys, np.where(is_total, amounts, -amounts))
        if np.allclose(balance, 0, atol=1e-4 * amounts.max()):
            return is_total
    return np.zeros(len(labels), bool)


def set_aside_summing_groups(
    context: ReadingContext, keys: list[np.ndarray], counts: Floats, taken: tuple[str, ...]
) -> None:
    """In counted rows, a group like 'All plans' that repeats the people of the other groups."""
    for name, cells in context.table.columns.items():
        rows = np.flatnonzero(context.kept)
        if name in taken or cells.holds_numbers or not len(rows):
            continue
        codes, labels = cells.labelled
        if not 2 < len(labels) <= _MOST_LABELS:
            continue
        key = pd.MultiIndex.from_arrays([values[rows] for values in keys]).factorize()[0]
        is_total = np.zeros(len(cells), bool)
        is_total[rows] = summing_rows(codes[rows], key, counts[rows])
        context.set_aside(is_total, TOTAL, name)


def set_aside_copies(context: ReadingContext) -> None:
    """In a table of counts, where no two rows should be alike."""
    if len(context.table) > _MOST_ROWS_COMPARED:
        return
    is_copy = context.table.frame().duplicated().to_numpy()
    if copies := int((is_copy & context.kept).sum()):
        context.set_aside(is_copy, COPY)
        context.caution(f"{counted(copies, 'row is a copy', 'rows are copies')}, and left out.")
