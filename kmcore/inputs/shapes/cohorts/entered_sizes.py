"""Cohort sizes that the user gives."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.construct import LARGEST_NUMBER
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext


class Size(NamedTuple):
    cohort: str
    people: int

    def __str__(self) -> str:
        """As the command line takes it."""
        return f"{self.cohort}={self.people}"


def given(context: ReadingContext, names: list[str]) -> dict[str, int]:
    """Every size that was given. `names` join the cohorts for which one can be."""
    offered = context.options["sizes"].values if "sizes" in context.options else ()
    values = dict.fromkeys([*((name, name) for name in names), *offered])
    pairs: tuple[tuple[str, int], ...] = context.choose("sizes", (), values)
    return dict(pairs)


def of_every_cohort(context: ReadingContext, names: list[str]) -> Floats | None:
    entered = {n: size for n, size in given(context, names).items() if 0 < size <= LARGEST_NUMBER}
    if missing := [name for name in names if name not in entered]:
        if entered:
            context.notes.append(f"Sizes are still missing for {listed(missing)}.")
        return None
    return np.array([entered[name] for name in names], float)
