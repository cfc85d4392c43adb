"""In rows that stand for several people, whether an amount is each one's or the sum of theirs."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.errors import DataError
from kmcore.inputs.text.vocabulary import Vocabulary

_OF_EACH = Vocabulary("avg average mean each per_(?:person|head|customer|user|employee) arpu arpa")
_OF_ALL = Vocabulary("total* sum* combined payroll")
_A_PRICE = Vocabulary("price preis prix precio preco prezzo")
_SAMPLE = 20_000
_FEWEST_ROWS = 8


def is_sum_of_row(name: str, amounts: Floats, counts: Floats) -> bool:
    """The values decide where they plainly can, and otherwise the header."""
    used = np.flatnonzero((amounts > 0) & (counts > 0))
    used = used[:: 1 + len(used) // _SAMPLE]
    amounts, counts = amounts[used], counts[used]
    if (counts == 1).all():
        return False
    as_each, as_sum = _repeats(amounts, counts), _repeats(amounts / counts, counts)
    if max(as_each, as_sum) >= max(3, 4 * min(as_each, as_sum), len(_pairs(amounts, counts)) / 3):
        return as_sum > as_each
    if _OF_EACH.within(name):
        return False
    if _OF_ALL.within(name) or _grows_with_count(amounts, counts):
        return True
    if _A_PRICE.within(name):
        return False
    raise DataError(
        f"A row stands for several people, and '{name}' could be the amount of each or of all "
        "together. Put “average” or “total” in its header."
    )


def _pairs(prices: Floats, counts: Floats) -> Floats:
    return np.unique(np.column_stack([prices.round(6), counts]), axis=0)


def _repeats(prices: Floats, counts: Floats) -> int:
    """How often a price comes again in a row of another size, as one from a price list does."""
    pairs = _pairs(prices, counts)
    return len(pairs) - len(np.unique(pairs[:, 0]))


def _grows_with_count(amounts: Floats, counts: Floats) -> bool:
    """The reverse would prove nothing: small rows of dear plans can sum to as much as others."""
    if len(counts) < _FEWEST_ROWS:
        return False
    (of_count, shared), (_, of_amount) = np.cov(np.log(counts), np.log(amounts))
    is_clear = shared**2 > max(0.5, 9 / len(counts)) * of_count * of_amount > 1e-12
    return bool(is_clear and shared > 0.7 * of_count)
