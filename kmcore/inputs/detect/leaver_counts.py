"""A life table's leavers, where they are split over several columns."""

from collections.abc import Callable

import numpy as np

from kmcore.arrays import Floats
from kmcore.inputs.detect.ways_of_leaving import Ways
from kmcore.inputs.text import leaving_words


def count_ways(counts: dict[str, Floats], unexplained: Callable[[Floats], Floats]) -> Ways:
    """The columns that add up to all leavers, if the first of `counts` does not hold them all.

    `unexplained` gives what is left of each fall in the number at risk after so many leavers.
    """
    lead, *others = counts
    if not unexplained(counts[lead]).any():
        return Ways()
    others = [n for n in others if counts[n].any() and not leaving_words.is_censoring(n, lead)]
    named = [name for name in others if leaving_words.mentions_leaving(name)]
    is_whole = leaving_words.covers_every_way(lead)

    def total(names: list[str]) -> Floats:
        return np.asarray(sum((counts[name] for name in names), np.zeros(len(counts[lead]))))

    if named and np.array_equal(counts[lead], total(named)):
        return Ways()
    for name in others:
        parts = total([lead, *(other for other in named if other != name)])
        is_sum = len(named) > (name in named) and np.array_equal(counts[name], parts)
        holds_lead = leaving_words.covers_every_way(name) and (counts[name] >= parts).all()
        if (is_sum or holds_lead) and (unexplained(counts[name]) >= 0).all():
            return Ways((name,))
    if not (named or is_whole):
        # What explains the rest of each fall may as well count those who are out of sight.
        for more in (*([name] for name in others), others):
            if not unexplained(total([lead, *more])).any():
                return Ways((lead, *more), is_sure=False)
    rest = unexplained(total([lead, *named]))
    if not named or (rest < 0).any() or any(leaving_words.is_censoring(lead, n) for n in named):
        return Ways()
    return Ways((lead, *named), not (is_whole and rest.any()))
