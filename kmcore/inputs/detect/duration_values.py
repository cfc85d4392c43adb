"""Whether the dates beside a column of numbers bear it out as the time stayed."""

import numpy as np
import pandas as pd

from kmcore.inputs.detect import roles
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.sampling import rough_days, rough_numbers, sample_of
from kmcore.inputs.table import Table

_ROWS_COMPARED = 1000


def grows_with(stated: np.ndarray, days: np.ndarray) -> bool | None:
    """None where too few rows tell. Ranks are compared, so that a mistyped year does not count."""
    pairs = pd.DataFrame({"stated": stated, "days": days}).dropna()
    if pairs.days.nunique() <= 4:
        return None
    return bool(pairs.rank().corr().to_numpy()[0, 1] > 0.8)


def counts_to_a_later_day(stated: np.ndarray, began: np.ndarray, ended: np.ndarray) -> bool:
    """A formula like TODAY() - start goes on counting after the data has stopped."""
    is_measured, is_open = (stated > 0) & (ended > began), np.isnan(ended) & (stated + began > 0)
    if min(is_measured.sum(), is_open.sum()) < 5:
        return False
    unit = np.median((ended - began)[is_measured] / stated[is_measured])
    last_start = np.nanmax(began)
    excess = np.median((began + stated * unit)[is_open]) - last_start
    return bool(np.nanmax(ended) - last_start <= 31 and excess > max(1.5 * unit, 90))


def may_have_duration(
    table: Table, duration: roles.Guess, start: roles.Guess, event: roles.Guess
) -> bool:
    """Among those still there, a time stayed is the longer the earlier they started."""
    sample = sample_of(table, _ROWS_COMPARED)
    stayed = evident_statuses(sample, str(event.sure))[1]
    age = -rough_days(sample, start.candidates[0])[stayed]
    return any(
        grows_with(rough_numbers(sample[name])[stayed], age) is not False
        for name in duration.candidates
    )
