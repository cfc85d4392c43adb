"""Rows that give a cohort's numbers again in another form: as shares, as leavers or as money."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.shapes.cohorts.row_labels import RowLabels
from kmcore.inputs.text import vocabulary


def restated(layout: Layout, numbers: Numbers, labels: RowLabels) -> tuple[Bools, Layout]:
    """Those rows, and the layout in which each row of counts has the label of its pair."""
    values, is_filled = numbers.values, ~np.isnan(numbers.values)
    has_bare = (~numbers.is_percent & (values > 0)).sum(axis=1) > 0
    is_share: Bools = ~has_bare & numbers.is_percent.any(axis=1)
    is_share |= ~(values > 1).any(axis=1) & (values % 1 > 0).any(axis=1)
    is_count: Bools = ~is_share & ~numbers.is_percent.any(axis=1) & (values > 1).any(axis=1)
    has_size_only = ~is_filled.any(axis=1) & ~labels.says_rate
    if not is_count.any() or is_share.sum() > 3 * is_count.sum():
        return np.zeros(len(values), bool), layout
    namesake = _first_namesakes(layout.labels, is_count | has_size_only)
    is_repeat = (namesake >= 0) & (namesake != np.arange(len(values)))
    is_marked = labels.is_blank | labels.is_unlike
    found: Bools = is_share & (is_marked | is_repeat)
    is_measure = labels.marking(_names_another_measure) | labels.says_rate
    found |= is_repeat & (
        is_measure | numbers.is_money.any(axis=1) & ~numbers.is_money[namesake].any(axis=1)
    )
    identities, names = layout.identities, list(layout.labels)
    is_whole = np.isin(values[np.arange(len(values)), (values > 0).argmax(axis=1)], (1, 100))
    pairs = []
    may_restate = is_filled.any(axis=1) & (is_share | is_whole | is_marked | is_measure)
    for row in np.flatnonzero(may_restate).tolist():
        for other in dict.fromkeys((row - 1, int(namesake[row]), row + 1)):
            if other == row or not 0 <= other < len(values) or not is_count[other]:
                continue
            is_twin = identities[other] == identities[row] or labels.is_blank[other]
            may_be = is_share[row] or is_marked[row] or is_measure[row] or is_twin
            if may_be and not found[other] and _restates(numbers, row, other):
                pairs.append((row, other))
                break
    is_telling = is_filled.sum(axis=1) > 1
    if any(is_telling[row] for row, _ in pairs):
        for row, other in pairs:
            found[row] = True
            if not names[other] and not labels.is_unlike[row]:
                names[other] = names[row]
    return found, replace(layout, labels=names)


def _names_another_measure(text: str) -> bool:
    rest = vocabulary.PEOPLE.removed_from(text)
    return vocabulary.LEAVING.match(rest) or (words.REVENUE.match(rest) and rest != "sales")


def _first_namesakes(labels: list[str], is_count: Bools) -> Ints:
    """For each row, the first row of counts with its label, or -1."""
    first: dict[str, int] = {}
    for row in np.flatnonzero(is_count).tolist():
        first.setdefault(labels[row], row)
    return np.array([first.get(label, -1) if label else -1 for label in labels])


def _restates(numbers: Numbers, row: int, other: int) -> bool:
    cells, counts = numbers.values[row], numbers.values[other]
    start = counts[(counts > 0).argmax()] if numbers.sizes is None else numbers.sizes[other]
    if not start > 0 or np.array_equal(cells, counts, equal_nan=True):
        return False
    is_shown = ~np.isnan(cells) & ~((cells == 0) & ~(counts > 0))
    for form, tolerance in _forms(counts, start, rounding_of(cells)):
        if (np.abs(form - cells)[is_shown] <= tolerance).all() and cells[is_shown].any():
            return True
    return False


def _forms(counts: Floats, start: float, rounding: float) -> Iterator[tuple[Floats, float]]:
    """Each way to restate a cohort's counts, and how closely it must fit."""
    before = np.append(start, counts[:-1])
    yield before - counts, 0
    yield start - counts, 0
    for base in (start, np.where(before > 0, before, np.nan)):
        for share in (counts / base, 1 - counts / base):
            yield share, min(rounding, 0.00501)
            yield 100 * share, rounding


def rounding_of(cells: Floats) -> float:
    """Half of the last decimal place that the numbers use."""
    known = cells[~np.isnan(cells)]
    places = next((p for p in range(6) if np.allclose(known, known.round(p), rtol=0, atol=1e-9)), 6)
    return 0.501 / 10.0**places
