"""The simulated lesson: its lines, their errors, and sentences that follow from them."""

import numpy as np
import pytest

from kmcore import from_cohorts
from kmdash.learn import shapes
from kmdash.learn.simulation import (
    DOTS,
    EXPONENTIAL,
    SIZES,
    STRAIGHT,
    TRUTH,
    WEIBULL,
    Draw,
    draw,
    draw_lines,
)


def off_by(dots, exponential, weibull):
    points = {STRAIGHT: 20, EXPONENTIAL: exponential, WEIBULL: weibull, DOTS: dots}
    lines = {method: TRUTH + error / 100 for method, error in points.items()}
    return Draw(40, lines[DOTS], lines)


def test_lines_through_a_cohort_that_halves():
    halving = draw_lines(from_cohorts([[100, 50, 25]]))
    assert halving.lines[EXPONENTIAL][:4] == pytest.approx([1, 0.5, 0.25, 0.125])
    # The slope is (1 * 0.5 + 2 * 0.75) / (1 + 4), which misses by 10 and 5 points.
    assert halving.lines[STRAIGHT][:4] == pytest.approx([1, 0.6, 0.2, 0])
    assert halving.miss(STRAIGHT) == pytest.approx(7.5)
    # The truth is 80.44% at month 1 and 72.71% at month 2.
    assert halving.error(DOTS) == pytest.approx((30.44 + 47.71) / 2, abs=0.01)


def test_draws_are_seeded():
    assert np.array_equal(draw(100, 3).dots, draw(100, 3).dots)
    assert not np.array_equal(draw(100, 3).dots, draw(100, 4).dots)
    assert [draw(size, 0).size for size in SIZES] == list(SIZES)


def test_a_large_sample_mends_luck_but_not_a_wrong_shape():
    large = draw(20_000, 1)
    assert max(large.error(DOTS), large.error(WEIBULL)) < 1  # The standard error is about 0.4.
    assert large.error(EXPONENTIAL) > 5


@pytest.mark.parametrize(
    ("errors", "claims"),
    [
        ((9, 4, 6), ["the exponential comes closest", "are 9.0 points off", "does better"]),
        ((0.3, 7, 0.2), ["the Weibull comes closest", "only 0.3 points", "no amount of data"]),
        ((5, 7, 6), ["connecting the dots comes closest", "7.0 points off, does worse"]),
        ((3.01, 3.02, 5), ["the exponential and connecting the dots come closest", "as well"]),
    ],
)
def test_claims_follow_from_the_errors(errors, claims):
    verdict = shapes.verdict(off_by(*errors))
    assert [claim for claim in claims if claim not in verdict] == []


def test_a_sample_without_leavers_has_no_fits():
    flat = draw_lines(from_cohorts([[20, 20, 20]]))
    assert shapes.score(flat, WEIBULL).value == "No fit"
    assert "exponential" not in shapes.verdict(flat)
    assert WEIBULL not in [trace.name for trace in shapes.method_figure(flat, WEIBULL).data]
