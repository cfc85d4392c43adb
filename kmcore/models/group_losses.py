"""What each group loses of a forecast's total, in people or in amounts, with its range."""

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.counts import sum_by
from kmcore.estimate import Estimate, z_score

_MISPLACED = 0.2
"""The standard deviation of the log of a small group's share, however large the file."""


def group_losses(
    total: Estimate,
    chances: Floats,
    people: Floats,
    amounts: Floats,
    codes: Ints,
    past_leavers: Floats,
    level: float,
) -> list[Estimate]:
    """One for each group. `past_leavers` is by group, and the other arrays are by active row.

    A range adds three doubts as standard errors add: the group's share of the total's range, the
    chance of who it is that goes, and the error of that share.
    """

    def sums(each: Floats) -> Floats:
        return sum_by(codes, people * each, len(past_leavers))

    lost, spread = sums(chances * amounts), chances * (1 - chances)
    least, most = sums(np.minimum(amounts, 0)), sums(np.maximum(amounts, 0))
    heads = np.maximum(sums(np.ones(len(people))), 1e-12)
    per_leaver = lost / total.value if total.value else (least + most) / people.sum()
    others = 1 - sums(chances) / total.value if total.value else np.zeros(len(lost))
    chance = sums(spread * amounts**2) - 2 * per_leaver * sums(spread * amounts)
    chance = np.maximum(chance + per_leaver**2 * (people @ spread), 0)
    unseen = others * ((least + most) / heads) ** 2  # One may go where none is expected to.
    sampling = 1 / (past_leavers + 1) - 1 / (past_leavers.sum() + 1)
    factor = np.exp(z_score(level) * np.sqrt(sampling + (_MISPLACED * others) ** 2))

    def margin(of_total: float, variance: Floats, of_share: Floats) -> Floats:
        squares = (per_leaver * of_total) ** 2 + (lost * of_share) ** 2
        return np.sqrt(squares + z_score(level) ** 2 * np.maximum(variance, 0))

    lower = np.maximum(lost - margin(total.value - total.lower, chance, 1 - 1 / factor), least)
    upper = np.minimum(lost + margin(total.upper - total.value, chance + unseen, factor - 1), most)
    return [Estimate(*row) for row in np.column_stack([lost, lower, upper]).tolist()]
