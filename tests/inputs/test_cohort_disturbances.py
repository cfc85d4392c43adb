"""A disturbed cohort table gives the curve of the clean one, or a question."""

import random

import pytest

from tests.inputs.cohort_tables import LAYOUTS, cohorts_of, written
from tests.inputs.reading import reading_of, survival

SUMMARIES = ("total", "subtotals", "average", "percent rows", None)


def case(layout, seed, disturbed):
    chance = random.Random(f"{layout} {seed}")
    naming = None
    if layout == "calendar":
        naming = chance.choice(["iso", "named", "short year", "no year", "quarters", "weeks"])
    cohorts = cohorts_of(chance, naming)
    summary = SUMMARIES[seed % len(SUMMARIES)] if disturbed else None
    if summary == "percent rows" and layout in ("percents", "long", "transposed"):
        summary = "total"
    if summary == "average" and layout in ("percents", "calendar"):
        summary = "subtotals"
    shuffle, side_column = (disturbed and chance.random() < 0.5 for _ in range(2))
    return cohorts, written(cohorts, layout, seed, summary, shuffle, side_column)


def is_asked(cohorts, text):
    """Anything but a question must be the true curve, and so must a suggested answer."""
    reading = reading_of(text)
    question = reading.question
    if question and question.suggested is not None:
        reading = reading_of(text, **{question.field: question.suggested})
    if reading.question is None:
        truth = cohorts.survival()
        assert survival(reading, *range(1, len(truth) + 1)) == pytest.approx(truth), text
        assert reading.lifetimes.rows.count.sum() == cohorts.cells[:, 0].sum(), text
        column = reading.lifetimes.columns[reading.lifetimes.cohort_column]
        assert column.ordered == cohorts.are_times, text
        assert not column.ordered or column.labels.to_pylist() == cohorts.labels, text
    return question is not None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_clean_table_is_read_without_a_question(layout):
    assert not any(is_asked(*case(layout, seed, disturbed=False)) for seed in range(6))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_disturbed_table_gives_the_same_curve_or_a_question(layout):
    assert sum(is_asked(*case(layout, seed, disturbed=True)) for seed in range(15)) <= 4
