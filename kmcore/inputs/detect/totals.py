"""Rows that are the sum of other rows, whatever their label, or a copy of one."""

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.sampling import may_repeat

TOTAL = "A total of other rows"
COPY = "The row is a copy of another"
_MOST_ROWS_COMPARED = 100_000
_FEWEST_ADDENDS = 4
_MOST_LABELS = 1000


def set_aside_sum(context: ReadingContext, values: Floats, column: str) -> None:
    """A first or last row whose value is the sum of all the others."""
    kept = np.flatnonzero(context.kept)
    if len(kept) <= _FEWEST_ADDENDS:
        return
    row = max(kept[0], kept[-1], key=lambda place: values[place])
    others = values.sum(where=context.kept) - values[row]
    second = values.max(where=context.kept & (values < values[row]), initial=0)
    # Among a few small numbers, one can be the sum of the others by chance.
    is_no_chance = len(kept) > 10 or values[row] > 2.5 * second
    if others > 0 and is_no_chance and np.isclose(values[row], others, rtol=1e-4):
        context.set_aside(np.arange(len(values)) == row, TOTAL, column)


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


def set_aside_copies(context: ReadingContext, label: str | None = None) -> None:
    """In a table of counts. With `label`, only if that column gives each row a name of its own."""
    if len(context.table) > _MOST_ROWS_COMPARED or (label and not may_repeat(context.table[label])):
        return
    frame = context.table.frame()
    is_copy = frame.duplicated().to_numpy() & (frame != "").any(axis=1).to_numpy()
    if label is not None:
        names = frame[label][~is_copy]
        is_named = not context.table[label].holds_numbers and names.nunique() > 0.7 * len(names)
        is_copy &= is_named & (frame[label] != "").to_numpy()
    if copies := int((is_copy & context.kept).sum()):
        context.set_aside(is_copy, COPY)
        context.caution(f"{counted(copies, 'row is a copy', 'rows are copies')}, and left out.")
