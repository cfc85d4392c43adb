"""A model's features, kept by column so that no table of people by features is ever built."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.counts import sum_by

_CELLS_AT_ONCE = 80_000
"""A block of this size stays in the processor's cache."""


class Term(NamedTuple):
    """One column's features. Row i has `basis[:, codes[i]]` or, without codes, `basis[:, i]`."""

    basis: Floats
    codes: Ints | None = None

    def take(self, rows: Ints | slice) -> "Term":
        if self.codes is None:
            return Term(self.basis[:, rows])
        return Term(self.basis, self.codes[rows])

    def for_rows(self, values: Floats) -> Floats:
        """What is known for each of the basis's columns, for each row."""
        return values if self.codes is None else values.take(self.codes, axis=-1)

    def times(self, coefficients: Floats) -> Floats:
        return self.for_rows(np.dot(coefficients, self.basis))

    def totals(self, weights: Floats) -> Floats:
        if self.codes is not None:
            weights = sum_by(self.codes, weights, self.basis.shape[1])
        return self.basis @ weights


class Design:
    """The matrix X, with a row for each of `length` people and a column for each feature."""

    def __init__(self, terms: Sequence[Term], length: int) -> None:
        self.terms, self.length = terms, length
        edges = [0, *accumulate(len(term.basis) for term in terms)]
        self.places = [slice(first, end) for first, end in pairwise(edges)]
        self.width = edges[-1]

    @classmethod
    def of(cls, features: Floats) -> "Design":
        return cls([Term(features)], features.shape[1])

    def take(self, rows: Ints) -> "Design":
        return Design([term.take(rows) for term in self.terms], len(rows))

    def times(self, coefficients: Floats) -> Floats:
        """X b"""
        total = np.zeros(self.length)
        for term, place in zip(self.terms, self.places, strict=True):
            total += term.times(coefficients[place])
        return total

    def totals(self, weights: Floats) -> Floats:
        """X' w"""
        return np.concatenate([np.empty(0), *(term.totals(weights) for term in self.terms)])

    def squares(self, weights: Floats) -> Floats:
        """X' diag(w) X"""
        total = np.zeros((self.width, self.width))
        size = max(_CELLS_AT_ONCE // max(self.width, 1), 2000)
        for first in range(0, self.length if self.terms else 0, size):
            rows = np.s_[first : first + size]
            parts = (term.take(rows) for term in self.terms)
            block = np.concatenate([part.for_rows(part.basis) for part in parts])
            total += (block * weights[rows]) @ block.T
        return total

    def features(self) -> Iterator[Floats]:
        """The columns of X."""
        return (term.for_rows(feature) for term in self.terms for feature in term.basis)
