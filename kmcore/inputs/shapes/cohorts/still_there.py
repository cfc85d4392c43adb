"""From a cohort table's cells to how many people were still there at each time."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.display import counted, number
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts import cell_values
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.text import vocabulary

_RATES = ("staying-of-previous", "leaving-of-previous")
NOMINAL_SIZE = 1000
"""What each cohort weighs where the table gives shares and no sizes."""
_MOST_MISSED = 7
"""Where this many leavers are due, none come in one table of a thousand."""


def staying(
    context: ReadingContext, layout: Layout, values: Floats, full: Floats | None, are_counts: bool
) -> Floats:
    """A table of those who left, or of rates, is turned into one of those who are still there."""
    offered = [pair for pair in SPECS["tally"].values if not (are_counts and pair[1] in _RATES)]
    tally = context.pins["tally"] = _tally(context, layout, values, full, offered)
    if tally == "staying":
        return values
    if tally in _RATES:
        if are_counts or full is None:
            raise DataError("Rates out of the period before must be percentages or fractions.")
        rates = values / full[:, None]
        context.notes.append("Each cell is a share of the period before, and they are multiplied.")
        return np.asarray(full[:, None] * (rates if tally == _RATES[0] else 1 - rates).cumprod(1))
    if full is None:
        raise DataError("A table of those who left needs cohort sizes. Add a column 'Size'.")
    remaining: Floats = full[:, None] - (values.cumsum(axis=1) if tally == "leaving" else values)
    remedy = "Correct it, or the cohort's size."
    cell_values.refuse(context, layout, remaining < -1e-9, "makes more leave than started", remedy)
    context.notes.append("The cells count those who left, and are subtracted from the cohort.")
    return np.maximum(remaining, 0)


def _tally(
    context: ReadingContext,
    layout: Layout,
    values: Floats,
    full: Floats | None,
    offered: list[tuple[str, object]],
) -> str:
    steps = np.diff(values, axis=1)
    only_rises = (steps > 0).sum() > 1 and not (steps < 0).any()
    named = 2 * sum(map(vocabulary.LEAVING.within, layout.names)) >= len(layout.names)
    has_rates = any(value in _RATES for _, value in offered)
    tally = context.choose("tally", None if only_rises or named else "staying", offered)
    if tally is None:
        text = "The table seems to count those who left. What does each cell count?"
        suggested = "left-so-far" if only_rises else None if has_rates else "leaving"
        context.ask("tally", text, [pair for pair in offered if pair[1] != _RATES[0]], suggested)
    if full is None or context.given.tally:
        return tally
    rivals, suggested = [], None
    if _may_be_leavers(context, layout, values, full):
        rivals, titles = ["leaving", _RATES[1]], " ".join(context.table.titles)
        suggested = "leaving" if vocabulary.LEAVING.within(titles) and not has_rates else None
    elif has_rates and _hover_near_all(values / full[:, None]):
        rivals = [_RATES[0]]
    if not rivals:
        return tally
    answers = [(label, str(value)) for label, value in offered if value in (tally, *rivals)]
    return context.doubt("tally", "What does each cell count?", answers, tally, suggested)


def _may_be_leavers(context: ReadingContext, layout: Layout, values: Floats, full: Floats) -> bool:
    """No cohort's cells add up to more than its size, and nothing says that they are stayers."""
    names = [*layout.names, *context.table.titles]
    says_stayers = any(map(vocabulary.STILL_THERE.within, names))
    says_leavers = any(map(vocabulary.LEAVING.within, context.table.titles))
    has_every_period = len(layout.times) > 1 and (np.diff(layout.times) == 1).all()
    if (says_stayers and not says_leavers) or not (has_every_period or says_leavers):
        return False
    return bool((np.nansum(values, axis=1) <= full).all())


def _hover_near_all(shares: Floats) -> bool:
    """Shares of the period before are all high, and rise about as often as they fall."""
    steps = np.diff(shares, axis=1)
    is_high = np.nanmin(shares) > 0.5 and np.nanmax(shares) <= 1
    return bool(is_high and 3 * (steps > 0).sum() >= max((steps < 0).sum(), 4))


def offset(
    context: ReadingContext, layout: Layout, values: Floats, full: Floats | None, are_counts: bool
) -> int:
    """How much the table's period numbers exceed the time since the start."""
    first = int(layout.times[0])
    if first == 0:
        return 0
    period = f"{layout.unit or 'period'} {first}"
    if full is None:
        text = (
            f"The table begins at {period} and gives no cohort sizes. Is that first number how "
            "many started?"
        )
        if not context.confirm("first_is_start", text, "Yes", "No, some had left by then", None):
            raise DataError(
                f"Without knowing how many started, the loss up to {period} is unknown. "
                "Add a column 'Size' or a period 0."
            )
    elif first == 2 and (np.diff(layout.times) == 1).all():
        return _offset_from_second(context, period)
    else:
        has_people = values[:, 0] > 0
        all_there = has_people.any() and bool((values[:, 0] == full)[has_people].all())
        counts_from_one = np.array_equal(layout.times, np.arange(len(layout.times)) + 1)
        is_start = bool(all_there and counts_from_one)
        context.pins["first_is_start"] = context.choose("first_is_start", is_start)
        if is_start and are_counts and _could_all_stay(values):
            text = f"Nobody has left by {period}. Is that the start, or one period after it?"
            answers = [("The start", True), ("One period after it", False)]
            context.doubt("first_is_start", text, answers, True, None)
        if not context.pins["first_is_start"]:
            return 0
    context.notes.append(f"The table's {period} is taken as the start, so it is time 0 here.")
    return first


def _offset_from_second(context: ReadingContext, period: str) -> int:
    """A table that goes from the sizes to 'Year 2' may call the starting year 1."""
    text = f"The table goes from the cohorts' sizes to {period}. How long after the start is that?"
    context.choose("first_is_start", False)
    answers = [("One period, as the start is period 1", True), ("Two periods", False)]
    if context.doubt("first_is_start", text, answers, False, True):
        context.notes.append(f"The table's {period} is one period after the start.")
        return 1
    return 0


def _could_all_stay(counts: Floats) -> bool:
    """Whether so few people might all get through one period by chance, at the later rate."""
    lost = -np.diff(counts, axis=1)
    exposed = counts[:, :-1][~np.isnan(lost)].sum()
    return bool(np.nansum(counts[:, 0]) * np.nansum(lost) < _MOST_MISSED * exposed)


def without_rises(context: ReadingContext, layout: Layout, table: Floats) -> tuple[Floats, bool]:
    """`table` has each cohort's start before its periods."""
    rises = np.diff(table, axis=1) > 1e-9
    capped = np.minimum.accumulate(table, axis=1)
    if not rises.any():
        return capped, False
    places = layout.faults(context, rises, "This is more than in the period before.")
    cells = [
        f"{place} ({number(table[cohort, period], 4)} to {number(table[cohort, period + 1], 4)})"
        for place, (cohort, period) in zip(places, np.argwhere(rises)[:3], strict=False)
    ]
    where = "; ".join(cells)
    if rises.sum() > 3:
        where += f"; and {rises.sum() - 3:,} more"
    fault = (
        f"The numbers rise in {rises.any(axis=1).sum():,} of {counted(len(table), 'cohort')}: "
        f"{where}. A survival curve needs how many have not left yet, which can only fall; "
        "a table that rises counts who was active in each period."
    )
    cap: bool | None = context.choose("cap_rises", None)
    if cap is None:
        text = f"{fault} Correct the cells, or cap each at the one before for an upper bound?"
        context.ask("cap_rises", text, [("Cap each count at the one before", True)])
    if not cap:
        raise DataError(f"{fault} Correct the cells, cap them, or use the activity log itself.")
    context.notes.append(
        f"The curve is only an upper bound: {counted(int((capped < table).sum()), 'cell')} "
        "rose and had to be capped at the one before."
    )
    return capped, True


def people(shares: Floats, sizes: Floats | None) -> Floats:
    if sizes is not None:
        return np.round(shares * sizes[:, None])
    grain = 2.0**30  # Sums of multiples of a power of two are exact, so none is left at risk.
    is_empty = np.isnan(shares[:, 1:2]) | ((shares[:, 1:2] == 0) & (shares[:, 1] == 1).any())
    return np.where(is_empty, 0, np.round(shares * NOMINAL_SIZE * grain) / grain)
