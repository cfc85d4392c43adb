"""Groups within the values of another column, for comparing like with like."""

import numpy as np

from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.grouping import Grouping, Split, split_rows
from kmcore.lifetimes import Lifetimes

_MAX_CELLS = 10_000


def stratify(lifetimes: Lifetimes, grouping: Grouping, split: Split) -> list[dict[str, Counts]]:
    """For each stratum of `split`, the counts of the groups that have someone in it."""
    kept, width = grouping.codes >= 0, len(grouping.labels)
    layers = split_rows(lifetimes, split, kept)
    cells = width * len(layers.labels)
    if cells > _MAX_CELLS:
        raise DataError(
            f"Adjusting {width:,} groups for the {len(layers.labels):,} values of "
            f"'{split.column}' is over the limit of {_MAX_CELLS:,} combinations. "
            "Adjust for a column with fewer values, or cut it into ranges."
        )
    codes = np.where(kept, layers.codes.astype(np.int32) * width + grouping.codes, -1)
    parts = lifetimes.counts_by_code(codes, cells)
    strata: list[dict[str, Counts]] = [{} for _ in layers.labels]
    for code, counts in parts.items():
        strata[code // width][grouping.labels[code % width]] = counts
    return [groups for groups in strata if groups]
