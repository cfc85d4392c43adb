"""Colours, the vertical axis and censoring ticks."""

from itertools import pairwise

import numpy as np
import pytest

from kmcore.grouping import Filter, Split
from kmdash.analysis import saved
from kmdash.figures.curves import curves_figure
from kmdash.palette import GROUP_COLOURS, OFF_SCALE, ORDERED_SCALE, on_scale
from tests.dashboard.simulated import groups_study
from tests.dashboard.studies import counted, study_of
from tests.exports.examples import charts_of
from tests.figures.test_charts import slide_of

# Luminance, and what protanopes and deuteranopes see (Viénot, Brettel and Mollon), in linear RGB.
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
RED_GREEN = {"protanopia": [0.1124, 0.8876, 0], "deuteranopia": [0.2928, 0.7072, 0]}


def linear(colour):
    values = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def colours(labels, **settings):
    text = counted(*((label, time, time < 5, 20) for label in labels for time in (3, 5)))
    study = study_of(text, splits=(Split("group"),), **settings)
    return {line.label: line.colour for line in study.lines}


def axis(left, **settings):
    text = counted(("a", 3, 1, left), ("a", 9, 0, 10_000 - left))
    return curves_figure(study_of(text, display__layers=(), **settings))


def test_the_scale_keeps_its_order_in_grey_and_for_colour_blind_readers():
    scale = [linear(on_scale(ORDERED_SCALE, place)) for place in np.linspace(0, 1, 9)]
    assert all(a @ LUMINANCE < b @ LUMINANCE for a, b in pairwise(scale))
    for yellow in RED_GREEN.values():
        assert all(a @ yellow / a[2] < b @ yellow / b[2] for a, b in pairwise(scale))


@pytest.mark.parametrize("background", ["#FFFFFF", "#10151C"])
def test_the_scale_shows_on_light_and_dark(background):
    for colour in ORDERED_SCALE:
        dark, light = sorted(linear(each) @ LUMINANCE + 0.05 for each in (colour, background))
        assert light / dark >= 3


@pytest.mark.parametrize(
    "labels",
    [["2024-01-01", "2024-02-01", "2024-03-01"], ["2", "10", "30"], ["Under 25", "25-34", "35+"]],
)
def test_groups_with_an_order_take_the_scale(labels):
    found = colours([*labels, ""])
    assert [found[label] for label in labels] == list(ORDERED_SCALE[::2])
    assert found["(missing)"] == OFF_SCALE


@pytest.mark.parametrize("labels", [["a", "b", "c"], ["0", "1"], [str(n) for n in range(20)]])
def test_other_groups_take_colours_of_their_own(labels):
    assert set(colours(labels).values()) <= set(GROUP_COLOURS)


def test_a_users_colour_wins_and_a_filter_moves_none():
    settings = {
        "naming__colours": {"group: 1": "#112233"},
        "filters": (Filter("group", ("1", "2")),),
    }
    assert colours(["1", "2", "3"], **settings) == {"1": "#112233", "2": ORDERED_SCALE[2]}


@pytest.mark.parametrize(
    ("left", "title"),
    [
        (9000, "Still active"),
        (4500, "Still active (axis cut at 50%)"),
        (300, "Still active (axis cut at 96%)"),
        (0, "Still active"),
    ],
)
def test_the_axis_fits_the_curves_and_says_when_it_is_cut(left, title):
    assert axis(left).panels[0].y.title == title


def test_the_axis_can_be_set_and_is_the_same_on_a_slide_flipped_and_reopened():
    assert axis(300, display__lowest_share=0.0).panels[0].y.title == "Still active"
    chart = axis(4500, display__lowest_share=0.35)
    (native,) = charts_of(slide_of(chart))
    assert native.value_axis.minimum_scale == chart.panels[0].y.low == 0.35
    flipped = axis(4500, display__lowest_share=0.35, display__flipped=True).panels[0].y
    assert (flipped.low, flipped.high) == pytest.approx((0, 0.65), abs=0.02)
    analysis = study_of("duration,event\n4,1\n", display__lowest_share=0.35).analysis
    assert saved.load(saved.dump(analysis)).view.display.lowest_share == 0.35


@pytest.mark.parametrize(("low", "high"), [(1.0, None), (None, 0.0), (None, 0.2), (0.9, 0.1)])
def test_ends_that_miss_the_curves_still_give_an_axis(low, high):
    chart = axis(4500, display__lowest_share=low, display__highest_share=high)
    assert chart.panels[0].y.low < chart.panels[0].y.high
    assert charts_of(slide_of(chart))


def test_censoring_ticks_start_off_where_they_would_be_a_smear():
    few, many = (groups_study(np.random.default_rng(0), [n] * 2, 0.04) for n in (30, 500))
    assert (few.display.shows("marks"), many.display.shows("marks")) == (True, False)
    assert many.having("display.layers", ("marks",)).display.shows("marks")
