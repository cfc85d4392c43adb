"""Calendar periods within a sentence."""

import re
from collections.abc import Iterable

from kmcore.display import listed

_MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]


def spoken(label: str) -> str:
    """'June 2024' for 2024-06. A cohort's own name stays as it is."""
    if found := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", label):
        return f"{_MONTHS[int(found[2]) - 1]} {found[1]}"
    return label


def spoken_periods(labels: Iterable[str], period: str | None) -> str:
    names = [spoken(label) for label in labels]
    if period != "week":
        return listed(names, 3)
    return f"the {'weeks' if len(names) > 1 else 'week'} of {listed(names, 3)}"
