"""Groups within the values of another column, for comparing like with like."""

import numpy as np

from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.grouping import Grouping, Split, split_rows
from kmcore.lifetimes import Lifetimes

_MAX_CELLS = 10_000


def stratify(lifetimes: Lifetimes, grouping: Grouping, split: Split) -> list[dict[str, Counts]]:
    """Divide each group by another column, for the stratified tests and hazard ratios.

    Parameters
    ----------
    lifetimes
        The people and their columns, from `kmcore.inputs.read`.
    grouping
        The groups to compare.
    split
        The column to adjust for, and how to cut it into strata.

    Returns
    -------
    For each stratum, the counts of the groups that have someone in it.

    Examples
    --------
    >>> from kmcore.grouping import group_rows
    >>> from kmcore.inputs import load_table, read
    >>> text = b"months,churned,plan,area\\n1,1,a,N\\n2,1,b,N\\n3,0,a,S\\n"
    >>> lifetimes = read(load_table(text, "people.csv")).lifetimes
    >>> plans = group_rows(lifetimes, [Split("plan")])
    >>> [list(groups) for groups in stratify(lifetimes, plans, Split("area"))]
    [['a', 'b'], ['a']]
    """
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
