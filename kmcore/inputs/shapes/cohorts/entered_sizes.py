"""Cohort sizes that the user gives."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.construct import LARGEST_NUMBER
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext


def of_every_cohort(context: ReadingContext, names: list[str]) -> Floats | None:
    pairs: tuple[tuple[str, int], ...] = context.choose("sizes", (), [(n, n) for n in names])
    entered = {name: size for name, size in pairs if 0 < size <= LARGEST_NUMBER}
    if missing := [name for name in names if name not in entered]:
        if entered:
            context.notes.append(f"Sizes are still missing for {listed(missing)}.")
        return None
    return np.array([entered[name] for name in names], float)
