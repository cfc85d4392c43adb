"""Rows with a count give what the same people give on a row each, guesses included."""

import numpy as np
import pytest

from tests.database.shop import LAST_DAY, counts_of, read_as_file, subscriptions

PEOPLE, _, LEFT = subscriptions(20_000, span=100)
PEOPLE = PEOPLE.assign(
    started_at=PEOPLE["started_at"].str[:8] + "01", ended_at=PEOPLE["ended_at"].str[:10]
)[["started_at", "ended_at"]]
STAYERS = np.flatnonzero(~LEFT)


def counted(frame):
    return frame.value_counts(dropna=False).reset_index()


@pytest.mark.parametrize(
    ("column", "rows", "days_ahead"), [("ended_at", 150, 365), ("started_at", 40, 600)]
)
def test_scheduled_and_stray_dates_do_not_move_the_as_of_date(column, rows, days_ahead):
    frame, random = PEOPLE.copy(), np.random.default_rng(0)
    frame.loc[STAYERS[:rows], column] = (LAST_DAY + random.integers(20, days_ahead, rows)).astype(
        str
    )
    reading = read_as_file(counted(frame))
    assert reading.choices.as_of == str(LAST_DAY)
    assert counts_of(reading) == counts_of(read_as_file(frame))


def test_monthly_starts_with_few_blank_ends_are_no_cohort_table():
    people, _, _ = subscriptions(20_000, span=400)
    frame = people.assign(
        started_at=people["started_at"].str[:8] + "01", ended_at=people["ended_at"].str[:10]
    )[["started_at", "ended_at"]]
    assert counts_of(read_as_file(counted(frame))) == counts_of(read_as_file(frame))


def test_one_row_at_fault_may_stand_for_many():
    frame = PEOPLE.copy()
    frame.loc[STAYERS[:900], ["started_at", "ended_at"]] = ["", "9999-12-31"]
    reading = read_as_file(counted(frame))
    assert reading.report.set_aside == 1
    assert "The rows at fault stand for 900 of 20,000 people." in reading.cautions
