"""A time stayed that is split into whole years and the months beyond them."""

import numpy as np

from kmcore.inputs.sampling import rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary

_ROWS_COMPARED = 1000


def months_beyond(table: Table, years: str) -> str | None:
    """The column of months that is named alike, and stays under 12 however many the years."""
    if vocabulary.unit_in(years) != "year":
        return None
    subject = vocabulary.UNITS["year"].removed_from(years)
    for name in table.names:
        if vocabulary.unit_in(name) != "month":
            continue
        if vocabulary.UNITS["month"].removed_from(name) not in (subject, ""):
            continue
        sample = sample_of(table, _ROWS_COMPARED, names=(years, name))
        whole, rest = (np.nan_to_num(rough_numbers(sample[n])) for n in (years, name))
        is_calendar = whole.max(initial=0) > 100 or (rest == 12).any()
        if whole.any() and rest.any() and not (is_calendar or (whole % 1).any() or rest.max() > 12):
            # Years that are the months rounded say nothing more.
            return name if (np.abs(whole - rest / 12) >= 1).any() or whole.max() > 1 else None
    return None
