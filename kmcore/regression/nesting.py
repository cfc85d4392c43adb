"""Columns that subdivide others, as managers do departments, are judged within them."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.construct import Rows
from kmcore.counts import sum_by
from kmcore.regression.design import Term
from kmcore.regression.traits import OTHER, Trait

_STRAYS = 0.1
"""Of those outside a coarse column's commonest label, the share that a finer one may misplace."""
_SAMPLE_ROWS = 50_000


def nested(traits: list[Trait], chosen: Ints, rows: Rows) -> list[Trait]:
    """The traits, each after those that it subdivides and with only what it adds to them."""
    people = np.ones(len(chosen)) if rows.count is None else rows.count
    sample = np.s_[:: 1 + len(chosen) // _SAMPLE_ROWS]
    labelled = {trait: trait.classes[chosen[sample]] for trait in traits if not trait.is_number}
    found: dict[str, Trait] = {}

    def add(trait: Trait) -> None:
        if trait.name in found:
            return
        coarser = [
            other
            for other in labelled
            if trait in labelled
            and 0 < other.width < _named_labels(trait) - 1
            and _subdivides(trait, labelled[trait], labelled[other], people[sample])
        ]
        for other in coarser:
            add(other)
        found[trait.name] = _within(trait, coarser, chosen, rows, people) if coarser else trait

    for trait in traits:
        add(trait)
    return list(found.values())


def _named_labels(trait: Trait) -> int:
    """Their classes come before that of the rare labels."""
    return trait.width + (OTHER not in trait.contrasts)


def _crossed(fine: Trait, classes: Ints, coarse: Ints, people: Floats) -> Floats:
    """The people with each of the named labels, in each coarse class."""
    size = int(coarse.max()) + 1
    cells = sum_by(classes.astype(np.intp) * size + coarse, people, (fine.width + 1) * size)
    return cells.reshape(-1, size)[: _named_labels(fine)]


def _subdivides(fine: Trait, classes: Ints, coarse: Ints, people: Floats) -> bool:
    cells = _crossed(fine, classes, coarse, people)
    misplaced = cells.sum() - cells.max(axis=1).sum()
    return bool(misplaced < _STRAYS * (cells.sum() - cells.sum(axis=0).max()))


def _within(fine: Trait, coarser: list[Trait], chosen: Ints, rows: Rows, people: Floats) -> Trait:
    """Its features average 0 within each coarse class, which so keeps its own ratio.

    Rare labels, and people outside their label's usual class, count as that class's average.
    """
    coarse = np.zeros(len(fine.classes), np.intp)
    for trait in coarser:
        crossed = coarse * (trait.width + 1) + trait.classes
        coarse = (np.cumsum(np.bincount(crossed) > 0) - 1)[crossed]
    cells = _crossed(fine, fine.classes[chosen], coarse[chosen], people)
    home, sizes, other = cells.argmax(axis=1), cells.max(axis=1), len(cells)
    codes = np.where(np.append(home, -1)[fine.classes] == coarse, fine.classes, other)
    followed = rows.duration - (0 if rows.entry is None else rows.entry)
    left, time = (sum_by(codes[chosen], people * x, other + 1) for x in (rows.event, followed))
    pace = left / np.maximum(time, np.finfo(float).eps)
    features, typical_of = [], {}
    for place in np.unique(home):
        peers = np.flatnonzero(home == place)
        peers = peers[np.argsort(pace[peers], kind="stable")]
        # Against an extreme peer, all the ordinary ones would seem to stand out.
        typical = peers[np.searchsorted(np.cumsum(sizes[peers]), sizes[peers].sum() / 2)]
        for code in peers[peers != typical]:
            feature = np.zeros(other + 1)
            feature[peers] = (peers == code) - sizes[code] / sizes[peers].sum()
            features.append(feature)
            typical_of[code] = typical
    basis, labels = np.reshape(features, (-1, other + 1)), [fine.reference, *fine.contrasts]
    pairs = sorted(typical_of.items())
    return replace(
        fine,
        term=Term(basis, codes),
        contrasts={labels[code]: basis[:, code] - basis[:, peer] for code, peer in pairs},
        within=tuple(trait.name for trait in coarser),
        peers={labels[code]: labels[peer] for code, peer in pairs},
    )
