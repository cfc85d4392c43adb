"""Turn a column of the file into features that a Cox model can be trusted with."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.counts import sum_by
from kmcore.display import number
from kmcore.immutable import Immutable
from kmcore.labels import MISSING, natural_key
from kmcore.lifetimes import Column
from kmcore.regression.design import Term

OTHER = "(rare values)"
MAX_LABELS = 50

_FEW_NUMBERS = 4
"""A column with no more different numbers than this is treated as labels."""
_SKEWED = 2
_KNOTS = {400: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), 30: (0.1, 0.5, 0.9)}
"""With at least so many leavers, the quantiles at which a number's curve may bend."""


@dataclass(frozen=True, eq=False)
class Trait(Immutable):
    """A column as a model sees it."""

    name: str
    term: Term
    """The features of every row of the file. They are 0 for the reference."""
    reference: str
    """The commonest label, or the median number."""
    contrasts: dict[str, Floats]
    """The features of each other label, or of a low and a high number."""
    classes: Ints
    """For each row of the file, its pooled label or its third of the numbers, to stratify on."""
    is_number: bool = False
    within: tuple[str, ...] = ()
    """The columns that it subdivides, within which it is judged."""
    peers: dict[str, str] = field(default_factory=dict)
    """Then each label is set against a typical one beside it, in place of the reference."""

    def against(self, label: str) -> str:
        return self.peers.get(label, self.reference)

    @property
    def width(self) -> int:
        return len(self.term.basis)


def trait_of(name: str, column: Column, rows: Ints, count: Floats | None, leavers: float) -> Trait:
    """Learn the features from these rows, which stand for `count` people each."""
    people = sum_by(column.codes[rows], count, len(column.labels))
    fewest = min(max(people.sum() / 20, 2), 20)
    values = column.numbers
    if column.dates is not None:
        values = (column.dates - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    if values is not None:
        seen = values[(people > 0) & np.isfinite(values)]
        if len(np.unique(seen)) > _FEW_NUMBERS:
            return _of_numbers(name, column, values, people, leavers, fewest)
    return of_labels(name, column.codes, column.labels.to_pylist(), people, fewest)


def of_labels(name: str, codes: Ints, texts: list[str], people: Floats, fewest: float) -> Trait:
    """A feature for each label but the commonest. Labels of under `fewest` people are pooled."""
    reference, *others = np.argsort(-people, kind="stable")[:MAX_LABELS].tolist()
    others = [code for code in others if people[code] >= fewest]
    others.sort(key=lambda code: natural_key(texts[code] or MISSING))
    labels = [texts[code] or MISSING for code in others]
    has_pool = people.sum() - people[[reference, *others]].sum() >= fewest
    if has_pool:
        labels.append(OTHER)
    classes = np.full(len(people), len(labels) if has_pool else 0, np.int16)
    classes[[reference, *others]] = np.arange(len(others) + 1)
    basis, pooled = np.eye(len(labels) + 1)[1:], classes[codes]
    contrasts = dict(zip(labels, basis.T[1:], strict=True))
    return Trait(name, Term(basis, pooled), texts[reference] or MISSING, contrasts, pooled)


def _of_numbers(
    name: str, column: Column, values: Floats, people: Floats, leavers: float, fewest: float
) -> Trait:
    """A smooth curve on a scale without skew. Blanks, and a heap at the least value, step apart."""
    known = np.isfinite(values)
    order = np.flatnonzero(known & (people > 0))
    order = order[np.argsort(values[order])]

    def quantiles(shares: tuple[float, ...], among: Ints = order) -> Ints:
        below = np.cumsum(people[among])
        return np.asarray(among[np.searchsorted(below, np.multiply(shares, below[-1]))])

    low, middle, high = quantiles((0.1, 0.5, 0.9))
    least = values[order[0]]
    is_heaped = people[values == least].sum() > people[order].sum() / 4 >= fewest
    spread = order[values[order] > least] if is_heaped else order
    lowest, median, highest = values[quantiles((0.01, 0.5, 0.99), spread)]
    filled = np.where(known, values, values[middle])
    if column.dates is None:
        filled = _unskewed(least, lowest, median, highest)(np.maximum(filled, least))
    first, last = filled[quantiles((0.01, 0.99), spread)]
    reach = (last - first) / 2 or np.ptp(filled[order])
    scaled = (np.clip(filled, first - reach, last + reach) - first) / reach  # Typos must not lead.
    shares = next((shares for needed, shares in _KNOTS.items() if leavers >= needed), ())
    features = [scaled, *_bends(scaled, np.unique(scaled[quantiles(shares, spread)]))]
    if is_heaped and shares:
        features.append(np.where(known, values == least, values[middle] == least).astype(float))
    has_blanks = people[~known].sum() >= fewest
    if has_blanks:
        features.append((~known).astype(float))
    basis = np.array(features)
    basis = basis - basis[:, [middle]]

    def text(code: int) -> str:
        return number(values[code], 4) if column.dates is None else column.labels[code].as_py()

    ends = [low, high] if values[low] < values[high] else [order[0], quantiles((0.5,), spread)[0]]
    contrasts = {text(code): basis[:, code] for code in ends if values[code] != values[middle]}
    if has_blanks:
        contrasts[MISSING] = basis[:, known.argmin()]
    thirds = np.searchsorted(np.unique(values[quantiles((1 / 3, 2 / 3))]), values).astype(np.int16)
    classes = np.where(known, thirds, thirds[middle])[column.codes]
    return Trait(name, Term(basis, column.codes), text(middle), contrasts, classes, is_number=True)


def _unskewed(least: float, low: float, median: float, high: float) -> Callable[[Floats], Floats]:
    """A logarithm for numbers with a long upper tail, shifted where they are not all positive."""
    if not high - median > _SKEWED * (median - low) or median <= least:
        return lambda values: values
    shift = 0 if least > 0 else (median - least) / 10 - least
    return lambda values: np.log(values + shift)


def _bends(values: Floats, knots: Floats) -> list[Floats]:
    """With the values themselves, these span the cubic splines that are straight at both ends."""
    if len(knots) < 3:
        return []
    last = np.maximum(values - knots[-1], 0) ** 3
    cubes = [(np.maximum(values - knot, 0) ** 3 - last) / (knots[-1] - knot) for knot in knots[:-1]]
    return [(cube - cubes[-1]) / np.ptp(knots) for cube in cubes[:-1]]
