import numpy as np
import pytest

import kmcore
from kmcore import compare
from tests import cases


def followed_until(last, people=1000):
    return kmcore.from_durations([last / 2, last], [1, 0], count=[people // 5, people])


@pytest.mark.parametrize(
    ("last", "unit", "expected"),
    [
        (72, "month", [1, 3, 6, 12, 24, 36, 48, 60]),
        (400, "day", [1, 7, 14, 30, 60, 90, 180, 365]),
        (52, "week", [1, 2, 4, 8, 13, 26, 52]),
        (60, None, [1, 2, 5, 10, 20, 50]),
        (0.3, "year", [0.005, 0.01, 0.02, 0.05, 0.1, 0.2]),
        (0, "day", []),
    ],
)
def test_round_times(last, unit, expected):
    assert compare.round_times(last, unit) == expected


@pytest.mark.parametrize(
    ("lasts", "expected"),
    [([40, 38], 36), ([40, 26], 24), ([40, 38, 4], 36), ([40, 2], 36), ([40, 14], 12), ([0], 0)],
)
def test_a_group_too_new_does_not_shorten_the_horizon(lasts, expected):
    groups = dict(enumerate(map(followed_until, lasts)))
    assert compare.default_horizon(groups, "month") == expected


def test_small_studies_get_a_horizon():
    groups = cases.groups("aml")
    assert compare.default_horizon(groups, "week") == 26  # 6 and 6 are at risk; at 52, 1 and 0.
    assert all(compare.enough_at_risk(counts, 26) for counts in groups.values())
    assert compare.default_horizon(kmcore.by_group(list("ab"), [3, 4], [1, 0])) == 3


def test_enough_at_risk():
    everyone_left = kmcore.from_durations(np.arange(100), np.ones(100))
    assert [compare.enough_at_risk(everyone_left, t) for t in (90, 95, 200)] == [True, False, True]
    straggler = kmcore.from_durations([12, 13], [0, 1], count=[1000, 1])
    assert [compare.enough_at_risk(straggler, t) for t in (12, 13, 20)] == [True, False, False]
    assert not compare.enough_at_risk(kmcore.from_durations([4], [1]), 5)


@pytest.mark.parametrize(
    ("last", "whole", "unit", "length", "periods"),
    [
        (72, True, "month", 3, 24),
        (372, True, "day", 30, 13),
        (6, True, None, 1, 6),
        (2.4, False, "year", 0.1, 24),
        (0, False, None, 1, 1),
    ],
)
def test_rate_edges(last, whole, unit, length, periods):
    assert compare.rate_edges(last, whole, unit) == pytest.approx(np.arange(periods + 1) * length)
