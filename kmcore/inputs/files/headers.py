"""Tell a header from the titles above it and the data below it."""

from statistics import median_low

from kmcore.inputs.files.grid import Row
from kmcore.inputs.text.cells import NO_VALUE
from kmcore.inputs.text.days import looks_like_date
from kmcore.inputs.text.numerals import looks_numeric
from kmcore.inputs.text.periods import period_headers


def _extent(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


def title_rows(top: list[Row]) -> int:
    """How many rows come before the header, or before the data if there is no header."""
    extents = [_extent(row) for row in top if filled(row) > 1]
    if not extents:
        return len(top)
    usual = median_low(extents)
    for place, row in enumerate(top):
        below = top[place + 1 :]
        is_data = sum(map(is_value, row)) > 1 and not row[0].endswith(":")
        shortfall = 1 if not any(map(is_value, row)) else 0  # A last column may lack its name.
        if filled(row) < 2 or (_extent(row) < usual - shortfall and not is_data):
            continue
        # A row is still a title if a header that is at least as full comes next.
        following, *rest = [other for other in below if filled(other) > 1] or [[]]
        if (
            filled(following) < filled(row)
            or period_headers(row)
            or not is_header(following, rest, is_first=False)
        ):
            return place
    return 0


def may_hold_header(top: list[Row], own: int) -> bool:
    """A quick test of whether one of the first `own` rows could start a further table."""
    has_values = [any(map(is_value, row)) for row in top[: own + 1]]
    is_above_values = (True in has_values[n + 1 :] for n, has in enumerate(has_values) if not has)
    return any(is_above_values) or any(period_headers(row, strict=True) for row in top[:own])


def is_header(row: Row, below: list[Row], is_first: bool) -> bool:
    """Vocabulary above values, or periods. Further down a file, it takes clearer signs."""
    if filled(row) < 2 and not is_first:
        return False
    if period_headers(row, strict=True):
        return True
    words_above_values = values = 0
    for place, cell in enumerate(row):
        column = [other[place] for other in below if other[place].lower() not in NO_VALUE]
        if is_value(cell) or (not is_first and cell in column):
            values += 1
        elif cell.lower() not in NO_VALUE and 2 * sum(map(is_value, column)) > len(column):
            words_above_values += 1
    if is_first:
        return not values or words_above_values >= min(values, 2) or _names_cohorts(row, below)
    return words_above_values > 0 and not values


def _names_cohorts(row: Row, below: list[Row]) -> bool:
    """A header like 'Month, 2024-01, 2024-02': dates or years above plain numbers."""
    if not below or is_value(row[0]):
        return False
    dates = [place for place, cell in enumerate(row) if looks_like_date(cell)]
    beneath = [other[place] for other in below for place in dates if other[place]]
    if len(dates) > 2 and beneath and all(map(looks_numeric, beneath)):
        return True  # Other columns may hold traits.
    if not all(map(looks_numeric, filter(None, below[0][1:]))):
        return False
    values = [cell for cell in row[1:] if is_value(cell)]  # A 'Size' or 'All' may stand among them.
    dated = all(looks_like_date(cell) or cell[:2] in ("19", "20") for cell in values)
    return dated and (not row[0] or is_value(below[0][0]) or all(map(looks_like_date, values)))


def has_row_names(top: list[Row], width: int) -> bool:
    """R writes its row numbers under no header, so that every row has one cell too many."""
    body = top[1:]
    return (
        len({tuple(row[1:2]) for row in body}) > 1  # Not 1,5 and 2,5 split at their decimal commas.
        and width == len(top[0]) - 1
        and all(row[-1] and row[0] == str(number) for number, row in enumerate(body, 1))
    )
