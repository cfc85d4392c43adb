import pytest

from kmcore import from_durations, models


@pytest.mark.parametrize(("first_left", "expected"), [(True, 3), (False, 1)])
def test_a_curve_known_to_a_quarter_point_is_followed_down_to_thirty_people(first_left, expected):
    # At risk: 10,000, 80, 40, 20. The error at time 2 is 0.06 points, or 5.6 if 9,920 are censored.
    counts = from_durations([1, 2, 3, 4], [first_left, True, True, True], count=[9920, 40, 20, 20])
    assert models.observed_until(counts) == expected
