"""Which columns hold money, and whether one can weight a curve."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats
from kmcore.checks import LARGEST_NUMBER
from kmcore.errors import DataError
from kmcore.immutable import Immutable
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.counted_amounts import is_sum_of_row
from kmcore.inputs.log_amounts import Payments, payments_in
from kmcore.inputs.text.vocabulary import BILLED, Vocabulary
from kmcore.lifetimes import Column, Lifetimes

_RECURRING = Vocabulary(
    "mrr arr acv arpu arpa price fees? charges? salary wages? income compensation",
    "premium rent dues preis gehalt beitrag prix salaire precio salario preco mensalidade prezzo",
)
_MONEY = (
    BILLED
    | _RECURRING
    | Vocabulary("pay payroll cost unitprice donation gift usd eur gbp receita ingresos")
)
_AT_START = Vocabulary("start* initial first original signup opening")
_SUMMED = Vocabulary("total* lifetime ltv clv cumulative cum to_date")
_SIGN = re.compile(r"(?:\b[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪₫₱₦฿]|\b(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN)\b")
_SIGN_OF_CODE = {"USD": "$", "EUR": "€", "GBP": "£"}
_INITIALS = {"mrr", "arr", "acv", "arpu", "arpa"}
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Amount(Immutable):
    column: str
    weights: Floats
    """The amount of each person in a row; 0 where it has none."""
    currency: str
    """The sign in the cells or the header, if there is one."""
    is_at_start: bool
    """Whether it is known to be what each person started with."""
    unknown: int
    """How many rows have a blank, negative or unreadable one."""
    changes_later: bool = False
    """Whether it is each person's first of several amounts, which are not all the same."""
    payments: Payments | None = None
    """Of a log. The weights are then the sums of each person's first day."""
    is_shared_out: bool = False
    """Whether a row has the sum for several people, of which each is given an equal part."""

    @property
    def name(self) -> str:
        """What the weights are, within a sentence."""
        if self.payments:
            return "first-day revenue"
        return f"starting {self.column_name}" if self.changes_later else self.column_name

    @property
    def column_name(self) -> str:
        return spoken_column(self.payments.name if self.payments else self.column)


def spoken_column(name: str) -> str:
    """A column of money within a sentence: 'starting MRR' for starting_mrr."""
    words = name.replace("_", " ").split()
    return (
        " ".join(word.upper() if word.lower() in _INITIALS else word for word in words) or "money"
    )


def holds_money(columns: FileColumns, name: str) -> bool:
    is_named = _MONEY.within(name) or currency_of(columns, name)
    return bool(is_named) and columns.cells(name).holds_numbers


def amount_columns(lifetimes: Lifetimes) -> list[str]:
    """The columns of numbers that are named or written as money, likeliest first."""
    columns = lifetimes.columns
    if not isinstance(columns, FileColumns):
        return []
    taken = {*lifetimes.outcome_columns, lifetimes.id_column, lifetimes.cohort_column}
    billed = lifetimes.ledger.column if lifetimes.ledger else None
    names = [
        name
        for name in columns
        if name not in taken
        and (holds_money(columns, name) or (name == billed and columns.cells(name).holds_numbers))
    ]
    return sorted(
        names,
        key=lambda name: (
            name != billed,
            _SUMMED.within(name),
            not _AT_START.within(name),
            not _RECURRING.within(name),
        ),
    )


def amount_of(lifetimes: Lifetimes, name: str) -> Amount:
    """Take a column as each person's weight.

    Parameters
    ----------
    lifetimes
        The people, as read.
    name
        The column. In a log of payments, a person's weight is the sum on their first day. Where a
        row stands for several people and has the sum of their amounts, each gets an equal part.

    Returns
    -------
    The weights, for `Lifetimes.weighted`. It is a `DataError` if the column tells who left or how
    long they stayed, as a running total does, or an amount that is cleared when people leave.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> table = load_table(b"months,churned,mrr\\n3,1,$10\\n5,0,$30\\n", "a.csv")
    >>> amount = amount_of(read(table).lifetimes, "mrr")
    >>> amount.weights.tolist(), amount.currency
    ([10.0, 30.0], '$')
    """
    columns, ledger = lifetimes.columns, lifetimes.ledger
    currency = currency_of(columns, name)
    if ledger and ledger.column == name:
        first = ledger.first_amount
        changes = bool((ledger.amount != first[ledger.row]).any())
        return Amount(name, first, currency, bool(ledger.is_new.all()), 0, changes)
    if payments := payments_in(lifetimes, name):
        return _of_first_day(payments, currency)
    if name not in columns or (numbers := columns[name].numbers) is None:
        raise DataError(f"'{name}' does not hold a number for most people.")
    values = numbers[columns[name].codes]
    is_known = (values >= 0) & (values <= LARGEST_NUMBER)
    weights = np.where(is_known, values, 0)
    if not weights.any():
        raise DataError(f"Nobody has '{name}' above 0.")
    counts = lifetimes.rows.count
    is_sum = counts is not None and is_sum_of_row(name, weights, counts)
    if counts is not None and is_sum:
        weights = np.divide(weights, counts, np.zeros(len(weights)), where=counts > 0)
    _refuse_cleared(name, weights, lifetimes)
    _refuse_running_total(name, weights, lifetimes)
    is_at_start = _AT_START.within(name) or bool(ledger and ledger.is_new.all())
    return Amount(
        name, weights, currency, is_at_start, int((~is_known).sum()), is_shared_out=is_sum
    )


def _of_first_day(payments: Payments, currency: str) -> Amount:
    weights = payments.on_first_day()
    if not weights.any():
        raise DataError(
            f"Nobody has '{payments.column}' above 0 on their first day. A later amount would "
            "favour those who stayed."
        )
    unpaid = int((weights == 0).sum())
    return Amount(payments.column, weights, currency, True, unpaid, payments=payments)


def currency_in(texts: list[str]) -> str:
    """The first currency sign in these texts."""
    found = _SIGN.search(" ".join(texts).replace("_", " "))
    return _SIGN_OF_CODE.get(found[0], found[0]) if found else ""


def currency_of(columns: Mapping[str, Column], name: str) -> str:
    if not isinstance(columns, FileColumns) or name not in columns:
        return ""
    return currency_in([*columns.cells(name).sample[:50], name.upper()])


def _refuse_cleared(name: str, weights: Floats, lifetimes: Lifetimes) -> None:
    left = lifetimes.rows.event
    if not left.any() or left.all():
        return
    of_leavers, of_others = (float(np.mean(weights[who] == 0)) for who in (left, ~left))
    # Those on a free plan may leave sooner too, but some of them stay.
    if of_leavers > min(0.9, 0.05 + 8 * of_others) and of_leavers > of_others + 0.05:
        raise DataError(
            f"'{name}' is 0 or blank for {of_leavers:.0%} of those who left and {of_others:.0%} "
            "of the others, so it would hide what was lost. Add a column with the amount that "
            "each started with."
        )


def _refuse_running_total(name: str, weights: Floats, lifetimes: Lifetimes) -> None:
    """A total grows in proportion to the time stayed, which no price or salary does."""
    step = 1 + len(weights) // _SAMPLE
    amount, duration = weights[::step], lifetimes.rows.duration[::step]
    used = (amount > 0) & (duration > 0)
    if used.sum() < 10:
        return
    (of_time, shared), (_, of_amount) = np.cov(np.log(duration[used]), np.log(amount[used]))
    is_clear = shared**2 * used.sum() > 9 * of_time * of_amount > 1e-12
    if is_clear and shared > (0.25 if _SUMMED.within(name) else 0.55) * of_time:
        raise DataError(
            f"'{name}' grows with the time stayed, like a running total, so weighting by it would "
            "favour those who stayed. Add a column with the amount for one period."
        )
