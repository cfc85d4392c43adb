import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore import DataError, models
from kmcore.inputs import load_table, read
from kmcore.units import months_after


def lifetimes_of(text):
    return read(load_table(text.encode(), "test")).lifetimes


@pytest.mark.parametrize(
    ("start", "end", "months"),
    [
        ("2024-01-15", "2024-02-15", 1),
        ("2024-01-31", "2024-02-29", 1),
        ("2024-01-31", "2024-03-30", 1 + 30 / 31),
        ("2024-02-29", "2025-02-28", 12),
        ("2023-02-01", "2023-02-15", 0.5),
        ("1965-12-31", "1965-12-31", 0),
    ],
)
def test_months_by_hand(start, end, months):
    first, last = np.array([start, end], "M8[D]").astype(int)
    assert months_after(np.array([first]), np.array([last - first])) == pytest.approx([months])


def test_every_anniversary_is_a_whole_number():
    starts = pd.date_range("2023-01-01", "2024-12-31")
    for months in (1, 2, 11, 12, 49):
        days = (starts + pd.DateOffset(months=months) - starts).days.to_numpy()
        first = starts.to_numpy("M8[D]").astype(int)
        assert set(months_after(first, days)) == {months}
        assert (np.floor(months_after(first, days - 1)) == months - 1).all()


def test_a_file_without_a_unit_cannot_be_converted():
    with pytest.raises(DataError, match="no known unit"):
        lifetimes_of("time,event\n3,1\n").in_unit("month")


@pytest.mark.parametrize(("unit", "month"), [("year", 1 / 12), ("day", 365.25 / 12)])
def test_whole_periods_stay_whole_in_another_unit(unit, month):
    header = ",".join(f"Month {n}" for n in range(7))
    cells = ",".join(str(4**6 * 3**n // 4**n) for n in range(7))  # A quarter leave each month.
    counts = lifetimes_of(f"Cohort,{header}\nA,{cells}\n").in_unit(unit).counts()
    fit = kmcore.fit(counts, "exponential")
    assert fit.survival(5 * month) == pytest.approx(0.75**5)
    assert not models.fits_badly(fit, kmcore.kaplan_meier(counts))
    assert models.back_test(counts, 3.5 * month).cut == pytest.approx(3 * month)
    value = models.lifetime_value(
        models.forecast(counts),
        "exponential",
        revenue=1,
        period=month,
        periods_per_year=12,
        discount_rate=0,
        horizon=12 * month,
    )
    payments = (1 - 0.75**12) / 0.25
    assert (value.value.value, value.lifetime.value / month) == pytest.approx((payments, payments))
