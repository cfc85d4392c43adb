"""Tables of revenue by cohort, which look like tables of people and must not be drawn as such."""

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.inputs.choices import Question
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.shapes.cohorts import cell_values, words
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.shapes.cohorts.side_columns import names_money, names_people, rough_numbers
from kmcore.inputs.text import vocabulary

_MEANING = (
    "This is net revenue retention, which may pass 100%, and not a share of people who stayed."
)
_REMEDY = "Give the number of customers in each cohort and period instead."
_TAKINGS = vocabulary.Vocabulary("income fees takings")
_FEWEST_STEPS, _FEWEST_COMPARED, _MANY_COMPARED = 6, 5, 10
_LUMPY, _VERY_LUMPY = 2, 8
"""The median squared miss over what was due. For people who leave by chance it is about 0.4."""
_UNEVEN = 0.01
"""The median miss as a share of what was due. Tables made by a formula stay under it."""


def refuse_named(context: ReadingContext, layout: Layout, numbers: Numbers) -> None:
    """Where the user, signs or headers say that the cells are money."""
    if context.given.money:
        context.choose("money", True)
        _refuse(context, "The cells are money")
    _refuse_cells(context, layout, numbers.is_money, "is an amount of money")
    if layout.size_cells:
        name = layout.size_cells[1][0]
        has_cents = numbers.sizes is not None and (numbers.sizes % 1 > 0).any()
        has_signs = context.table[name].mostly(lambda text: any(sign in text for sign in "$€£¥"))
        if has_signs or (has_cents and vocabulary.MONEY.within(name)):
            _refuse(context, f"'{name}' holds amounts of money")
    constant = [texts[0] for texts in layout.traits.values() if len(set(texts)) == 1]
    is_transposed = context.pins["layout"] == "transposed"
    corner = context.pins["period"] if is_transposed else layout.named_by
    for name in (corner, *constant):
        if words.REVENUE.within(name) and len(set(layout.labels)) > 1 and _is_about_cells(name):
            _refuse(context, f"The table is headed '{name}'")
    is_money = words.REVENUE.within if is_transposed else names_money
    if all(map(is_money, layout.names)):
        _refuse(context, f"'{layout.names[-1]}' is about money")


def _is_about_cells(name: str) -> bool:
    """'Sum of MRR' is, but an 'MRR band' or a 'Sales' team only groups the people."""
    rest = words.REVENUE.removed_from(name)
    for harmless in (words.SUMMARY, words.RATE, words.OF_A_SUMMARY):
        rest = harmless.removed_from(rest)
    return rest in ("", "net", "gross") and name.lower() != "sales"


def refuse_by_values(
    context: ReadingContext, layout: Layout, numbers: Numbers, whole: int | None
) -> None:
    """Where the cells are, or are shares of, a column of revenue. `whole` is None for counts."""
    table, values, sizes = context.table, numbers.values, numbers.sizes
    if whole is None and sizes is not None and (values[:, 0] > 2 * sizes).all():
        _refuse(context, "The cells are far larger than the cohorts")
    used = {
        *layout.names,
        layout.named_by,
        *(layout.size_cells[1][:1] if layout.size_cells else ()),
    }
    for name in table.names:
        if name in used or not (words.REVENUE.within(name) and table[name].holds_numbers):
            continue
        column = rough_numbers(table, [name], np.arange(len(table)))[:, 0]
        amounts = np.where(layout.rows >= 0, column[layout.rows], np.nan)
        if whole is None:
            is_start = layout.times[0] > 0 and words.AT_START.within(name)
            is_theirs = is_start or _agree(amounts[:, 0], values[:, 0], 0.5)
            is_theirs &= not (layout.size_cells or names_people(layout.names[0]))
        elif context.pins["layout"] == "long":
            with np.errstate(divide="ignore", invalid="ignore"):
                shares = amounts[:, 1:] / amounts[:, :1], values[:, 1:] / values[:, :1]
            is_theirs = _agree(*shares, 0.011)
            if sizes is not None:  # At one price for all, revenue does follow the people.
                people = shares[0] * sizes[:, None]
                is_theirs &= not _agree(people, np.round(people), 1e-3)
        else:
            is_beside = table.names.index(name) + 1 == table.names.index(layout.names[0])
            is_theirs = (is_beside or words.AT_START.within(name)) and not layout.size_cells
        if is_theirs:
            _refuse(context, f"The cells follow '{name}'")
    if whole and (above := values > whole * 1.005).sum() > 1:
        _refuse_cells(context, layout, above, "is over 100%, as only money can be")


def ask_if_titled_as_money(context: ReadingContext, layout: Layout) -> None:
    """A title or a file's name may be about the cells, or about the whole report."""
    title = next(filter(_speaks_of_money, context.table.titles), None)
    if title and not any(map(_says_people, layout.names)):
        _ask_if_money(context, f"'{title[:80]}' speaks of money")


def ask_if_values_are_money(context: ReadingContext, layout: Layout, values: Floats) -> None:
    """Where nothing says what is counted, and the numbers do not fall as people's do."""
    texts = (*context.table.names, *context.table.titles)
    is_open = not any(map(_says_people, texts)) and layout.unit not in ("hour", "day", "week")
    sign = _sign_of_money(values) if is_open else ""
    _ask_if_money(context, sign and f"No header says what is counted, and {sign}")


def _ask_if_money(context: ReadingContext, sign: str) -> None:
    if context.choose("money", None if sign and not context.given.overrule else False) is None:
        answers = (("People", False), ("Money", True))
        text = f"{sign}. Are the cells people or money?"
        raise Unsure(Question(text, "money", answers, guess=False))


def _speaks_of_money(title: str) -> bool:
    return (words.REVENUE | _TAKINGS).within(title) or any(sign in title for sign in "$€£¥")


def _says_people(name: str) -> bool:
    return names_people(name) or vocabulary.PERSON.within(name)


def _sign_of_money(values: Floats) -> str:
    """People leave one by one, and money in lumps of a price."""
    before, lost = values[:, :-1], -np.diff(values, axis=1)
    is_known = (before > 0) & ~np.isnan(lost)
    is_known &= np.nansum(lost, axis=0) > 0  # The sizes may repeat period 0.
    if is_known.sum() < _FEWEST_STEPS:
        return ""
    amounts = np.unique(values[values > 0]).astype(np.int64)
    price = int(np.gcd.reduce(amounts))
    is_round = 30**12 % price == 0  # Typed and rounded tables have such factors throughout.
    if len(amounts) >= _FEWEST_STEPS and not is_round:
        return f"every number is a multiple of {price:,}"
    before, lost = np.where(is_known, before, 0), np.where(is_known, lost, 0)
    # What each period's rate would bring, scaled for how each cohort fares as a whole.
    due = before * lost.sum(axis=0) / before.sum(axis=0).clip(1)
    due *= (lost.sum(axis=1) / due.sum(axis=1).clip(1e-9))[:, None]
    has_others = (is_known.sum(axis=0) > 1) & (is_known.sum(axis=1) > 1)[:, None]
    if (telling := is_known & has_others & (due > 0)).sum() < _FEWEST_COMPARED:
        return ""
    miss, due = np.abs(lost - due)[telling], due[telling]
    is_few = len(due) < _MANY_COMPARED
    if is_few and price % 10 == 0:
        return ""  # Typed by hand.
    lumpy = _VERY_LUMPY if is_few or np.ptp(values[:, 0]) == 0 else _LUMPY
    is_lumpy = np.median(miss**2 / due) > lumpy and np.median(miss / due) > _UNEVEN
    return "the numbers fall more unevenly than chance explains" if is_lumpy else ""


def _agree(first: Floats, second: Floats, tolerance: float) -> bool:
    known = np.isfinite(first) & np.isfinite(second)
    return bool(known.any() and (np.abs(first[known] - second[known]) <= tolerance).all())


def _refuse(context: ReadingContext, sign: str) -> None:
    context.object_to(f"{sign}. {_MEANING}", _REMEDY)


def _refuse_cells(context: ReadingContext, layout: Layout, cells: Bools, fault: str) -> None:
    if not context.given.overrule:
        cell_values.refuse(context, layout, cells, fault, f"{_MEANING} {_REMEDY}")
    elif cells.any():
        _refuse(context, f"A cell {fault}")
