"""An account's age goes on growing after it is closed. Another column may say when that was."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import share
from kmcore.inputs.detect.duration_column import DURATION_RULES
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.sampling import rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.units import DAYS_IN

_ROWS_COMPARED = 1000
_FEWEST_LEAVERS = 3


def leavers_time_guess(table: Table, duration: str, event: str, taken: roles.Taken) -> roles.Guess:
    """Its rivals are shorter than the duration for leavers, and the same or empty for others."""
    ranked = roles.ranks(table, DURATION_RULES, (duration, event, *taken))
    names = [name for name, rank in ranked.items() if rank >= roles.SURE]
    rivals = tuple(name for name in names if _ends_sooner(table, name, duration, event))
    text = (
        f"'{duration}' seems to go on counting after people have left. Does another column say "
        "how long they had stayed by then?"
    )
    without = f"No: '{duration}' does"
    return roles.Guess(
        text, "", rivals, without=without, rivals=rivals, has_evidence=len(rivals) == 1
    )


def in_unit_of(duration: str, name: str, times: Floats) -> Floats:
    own, wanted = vocabulary.unit_in(name), vocabulary.unit_in(duration)
    return times * (DAYS_IN[own] / DAYS_IN[wanted]) if own and wanted else times


def _ends_sooner(table: Table, name: str, duration: str, event: str) -> bool:
    sample = sample_of(table, _ROWS_COMPARED, names=(name, duration, event))
    left, stayed = evident_statuses(sample, event)
    age, time = rough_numbers(sample[duration]), rough_numbers(sample[name])
    time = in_unit_of(duration, name, time)
    if left.sum() < _FEWEST_LEAVERS or share((~(time > 0) | (time == age))[stayed]) < 0.95:
        return False
    with np.errstate(divide="ignore", invalid="ignore"):
        parts = (time / age)[left & (age > 0)]
    is_shorter = share(parts <= 1.05) > 0.95 and share(parts < 0.8) > 0.25
    # The same time in another unit would be the same part of it for everyone.
    return bool(is_shorter and np.nanstd(parts) > 0.2 * np.nanmean(parts))
