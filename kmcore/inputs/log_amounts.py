"""The amounts in an activity log: payments that add up, or a person's rate repeated on each row."""

from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.checks import LARGEST_NUMBER
from kmcore.cohorts.activity import whole_periods
from kmcore.cohorts.revenue import Ledger
from kmcore.counts import sum_by
from kmcore.errors import DataError
from kmcore.immutable import Immutable
from kmcore.inputs.text.vocabulary import Vocabulary
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN

_RATE = Vocabulary(
    "mrr arr acv arpu arpa salary income monthly annual yearly plan average avg",
    "lifetime ltv clv balance limit",
)
_PAID = Vocabulary(
    "amount paid payment billed charged invoiced revenue sales donation",
    "betrag valor importe montant",
)
_UNIT_PRICE = Vocabulary("price unitprice preis prix precio preco prezzo")
_QUANTITY = Vocabulary("quantity qty units menge quantite cantidad quantidade quantita")
_OF_A_LINE = Vocabulary("total* line extended")
_SAMPLED_ROWS = 50_000
_FEWEST_STEPS = 20
_NEARLY_ALL = 0.97
_STRAY_OF_A_BILL = 0.15


@dataclass(frozen=True, eq=False)
class Payments(Immutable):
    """An entry for each row of the log. A refund is negative."""

    column: str
    quantity: str
    """The column by which a unit price was multiplied, if any."""
    row: Ints
    """The person's place among the lifetimes."""
    days: Ints
    """Since that person's first."""
    amount: Floats
    start: Ints
    """Each person's first day."""
    as_of: int
    gaps: Ints
    """The days from one payment to the next, for a sample of people."""

    @property
    def name(self) -> str:
        return f"{self.column} × {self.quantity}" if self.quantity else self.column

    def come_once_a(self, unit: str) -> bool:
        """Whether most are regular bills."""
        is_regular = np.abs(self.gaps / DAYS_IN[unit] - 1) <= _STRAY_OF_A_BILL
        return unit != "day" and 2 * int(is_regular.sum()) > len(self.gaps)

    def on_first_day(self) -> Floats:
        """Unlike a longer stretch's, this amount does not depend on staying."""
        return sum_by(self.row, self.amount * (self.days == 0), len(self.start)).clip(0)

    def ledger(self, unit: str) -> Ledger:
        """The sums for each finished period, counted from each person's own first day."""
        # A bill that comes a day early must not double the first period, so it goes to the nearest.
        early = int(DAYS_IN[unit] / 2) if self.come_once_a(unit) else 0
        reach = whole_periods(self.start, self.as_of + 1 + early - self.start, unit) - 1
        if reach.max() < 1:
            raise DataError(f"Nobody has been there for two whole {unit}s. Choose a shorter unit.")
        age, ages = (
            whole_periods(self.start[self.row], self.days + early, unit),
            int(reach.max()) + 1,
        )
        is_finished = age <= reach[self.row]
        slots, slot = np.unique(
            (self.row.astype(np.int64) * ages + age)[is_finished], return_inverse=True
        )
        amount = sum_by(slot, self.amount[is_finished], len(slots)).round(9)
        row, age = np.divmod(slots[amount > 0], ages)
        is_new = np.ones(len(reach), bool)
        return Ledger(self.column, unit, 1, row, age, amount[amount > 0], reach, is_new)


def payments_in(lifetimes: Lifetimes, name: str) -> Payments | None:
    """None if the column describes the person, so that its rows must not be added up."""
    log, visits = lifetimes.log, lifetimes.visits
    if log is None or visits is None or lifetimes.started is None or _RATE.within(name):
        return None
    if name not in log.columns or (amount := _numbers(lifetimes, name)) is None:
        return None
    row = log.person[log.kept]
    if visits.counted is not None:
        row = (np.cumsum(visits.counted, dtype=np.int32) - 1)[row]
    days = log.day[log.kept] - lifetimes.started[row]
    if days.any() and not amount[days > 0].any():  # As from a table of people joined to the log.
        return None
    gaps, steps = _steps_between_days(row, days, amount)
    changes = steps[steps != 0]
    if len(changes) >= max(_FEWEST_STEPS, len(steps) / 2) and np.mean(changes > 0) > _NEARLY_ALL:
        raise DataError(
            f"'{name}' rises from each of a person's rows to the next, like a running total, "
            "so it cannot be added up. Add a column with each row's own amount."
        )
    quantity = _quantity_column(lifetimes, name)
    is_repeated = len(steps) > 0 and np.mean(steps == 0) > _NEARLY_ALL
    is_paid_again = _PAID.within(name) and not _OF_A_LINE.within(name)
    if is_repeated and not (quantity or is_paid_again):
        return None
    if quantity and (units := _numbers(lifetimes, quantity)) is not None:
        amount = np.where(units < 0, np.abs(amount), amount) * units  # A return may negate both.
    return Payments(name, quantity, row, days, amount, lifetimes.started, visits.as_of, gaps)


def _numbers(lifetimes: Lifetimes, name: str) -> Floats | None:
    """Of each row that counts; 0 where it has none."""
    assert lifetimes.log
    column = lifetimes.log.columns[name]
    if column.numbers is None:
        return None
    numbers = np.where(np.abs(column.numbers) <= LARGEST_NUMBER, column.numbers, 0)
    return numbers[column.codes[lifetimes.log.kept]]


def _quantity_column(lifetimes: Lifetimes, name: str) -> str:
    if not _UNIT_PRICE.within(name) or _OF_A_LINE.within(name):
        return ""
    named = (other for other in lifetimes.columns if other != name and _QUANTITY.within(other))
    return next((other for other in named if _numbers(lifetimes, other) is not None), "")


def _steps_between_days(row: Ints, days: Ints, amount: Floats) -> tuple[Ints, Floats]:
    """From each of a person's days to the next: the gap, and the change in amount. A sample."""
    used = np.flatnonzero((row % (1 + len(row) // _SAMPLED_ROWS) == 0) & (amount != 0))
    used = used[np.lexsort((days[used], row[used]))]
    is_next_day = (np.diff(row[used]) == 0) & (np.diff(days[used]) > 0)
    return np.diff(days[used])[is_next_day], np.diff(amount[used])[is_next_day]
