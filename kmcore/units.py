"""Units of time. Between dates, months are calendar months."""

import numpy as np

from kmcore.arrays import Floats, Ints, Times, pieces

DAYS_IN = {
    "hour": 1 / 24,
    "day": 1.0,
    "week": 7.0,
    "month": 365.25 / 12,
    "quarter": 365.25 / 4,
    "year": 365.25,
}
"""Average lengths, for times that have no dates."""
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def months_after(start: Ints, days: Times) -> Floats:
    """How many calendar months lie between a date and so many days later.

    Whole months count by anniversary, and the rest as a share of the month that follows. In a
    month too short for it, the anniversary is the last day.

    Parameters
    ----------
    start
        Each first date, in days since 1970.
    days
        How many days after it, 0 or more.

    Returns
    -------
    The months, one number for each start.

    Examples
    --------
    >>> start = np.array(["2024-01-15", "2024-01-31", "2024-03-01"], "M8[D]").astype(int)
    >>> months_after(start, np.array([31, 29, 46])).tolist()
    [1.0, 1.0, 1.5]
    """
    start, days = np.broadcast_arrays(start, days)
    # A table of the days in range is several times faster than converting each row's date.
    earliest, latest = int(start.min()), int((start + days).max())
    calendar = np.arange(earliest, latest + 1).astype("M8[D]").astype("M8[M]")
    month_of = (calendar - calendar[0]).astype(np.int32)
    firsts = (calendar[0] + np.arange(month_of[-1] + 3)).astype("M8[D]").astype(np.int32)
    last_day = np.diff(firsts) - 1

    def between(start: Ints, end: Times) -> Floats:
        start_month = month_of[start - earliest]
        day_in_month = start - firsts[start_month]

        def anniversary(month: Ints) -> Ints:
            return np.asarray(firsts[month] + np.minimum(day_in_month, last_day[month]))

        month = month_of[(end - earliest).astype(np.intp)]
        month -= anniversary(month) > end
        passed = anniversary(month)
        return np.asarray(month - start_month + (end - passed) / (anniversary(month + 1) - passed))

    months = np.empty(start.shape)
    for rows in pieces(len(start)):
        months[rows] = between(start[rows], start[rows] + days[rows])
    return months


def periods_in_a_year(unit: str | None) -> float:
    """To the nearest whole one. Infinite for a unit of unknown length."""
    return round(DAYS_IN["year"] / DAYS_IN[unit]) if unit in DAYS_IN else np.inf
