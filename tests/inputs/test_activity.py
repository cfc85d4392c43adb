import numpy as np
import pytest

from tests.inputs.reading import asked, labels, people, reading_of, survival

LOG = """user,date,device
a,2024-01-11,Laptop
a,2024-01-01,Phone
a,2024-01-22,Laptop
b,2024-01-10,Laptop
b,2024-01-18,Phone
b,2024-01-26,Phone
c,2024-01-21,Phone
d,2024-01-31,Phone
"""


def test_the_silence_is_asked_for_with_a_suggestion():
    reading = reading_of(LOG)
    assert asked(reading) == "inactive_after"
    assert reading.question.suggested == 14  # The longest gap is 11 days.


def test_the_rule_by_hand():
    # The cut-off is 21 January. a returns on the tenth day, in time, and then on the eleventh.
    # b is still active, c starts on the cut-off day and is never seen again, d is too new.
    reading = reading_of(LOG, inactive_after=10)
    assert people(reading) == [(0, True), (10, True), (11, False)]
    assert labels(reading, "device") == ["Phone", "Laptop", "Phone"]
    assert labels(reading, reading.lifetimes.cohort_column)[0] == "2024-01-01"
    assert reading.report.frame()["Row"].tolist() == [9]
    assert "50% of those who left (1 of 2) came back" in " ".join(reading.notes)


def test_a_log_without_a_header_has_one_column_that_can_be_the_person():
    text = " 007  19970101 2.50\n 007  19970105 3.10\n 008  19970301 1.00\n"
    assert reading_of(text).choices.customer == "Column 1"
    assert people(reading_of(text, customer="1", inactive_after=30)) == [(4, True)]


def test_cancelled_orders_are_not_taken_for_subscriptions():
    text = (
        "order_id,email,created_at,cancelled_at\n"
        "1,a@x.example,2024-01-01,\n2,a@x.example,2024-01-09,2024-01-10\n"
    )
    assert asked(reading_of(text)) == "shape"


def test_the_curve_is_unbiased():
    """After each visit, 1 in 10 never return, and the others do after 1 to 14 days."""
    random, users, stay = np.random.default_rng(7), 12_000, 0.9
    gaps = random.integers(1, 15, (users, 120))
    gaps[:, 0] = random.integers(0, 150, users)
    days = gaps.cumsum(axis=1)
    seen = (np.arange(120) < random.geometric(1 - stay, users)[:, None]) & (days < 150)
    dates = (np.datetime64("2024-01-01") + days[seen]).astype(str)
    rows = map("{},{}".format, np.nonzero(seen)[0].tolist(), dates.tolist())
    visit = [1.0]  # The chance of a visit on each day since the start.
    for _ in range(90):
        visit.append(stay * sum(visit[-14:]) / 14)
    truth = 1 - (1 - stay) * np.cumsum(visit)
    reading = reading_of("\n".join(["user,date", *rows]), inactive_after=14)
    assert survival(reading, 0, 30, 60, 90) == pytest.approx(truth[[0, 30, 60, 90]], abs=0.012)
