"""Short ways to read a typed file and look at its curve."""

from pathlib import Path

from kmcore import kaplan_meier
from kmcore.inputs import Choices, load_table, read

SAMPLES = Path(__file__).parents[2] / "sample_data"


def reading_of(content, **choices):
    data = content.encode() if isinstance(content, str) else content
    return read(load_table(data, "test", Choices(**choices)), Choices(**choices))


def lifetimes_of(reading):
    assert reading.lifetimes is not None, reading.question or reading.problem
    return reading.lifetimes


def survival(reading, *times):
    return kaplan_meier(lifetimes_of(reading).counts()).points(times).survival.tolist()


def people(reading):
    """Each row as (duration, left), in order of duration."""
    rows = lifetimes_of(reading).rows
    return sorted(zip(rows.duration.tolist(), rows.event.tolist(), strict=True))


def labels(reading, name):
    column = lifetimes_of(reading).columns[name]
    return column.labels.take(column.codes).to_pylist()


def asked(reading):
    assert reading.lifetimes is None
    assert reading.question is not None, reading.problem
    assert reading.question.field in [option.field for option in reading.options]
    return reading.question.field
