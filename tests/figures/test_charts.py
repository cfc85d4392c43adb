"""A chart's description, and what the screen and the deck make of it."""

import io
import subprocess
import sys

import numpy as np
import pytest
from pptx.util import Pt

from kmcore import Estimate
from kmcore.cohorts.triangle import Triangle
from kmcore.grouping import Split
from kmcore.models import MODELS
from kmdash.exports.deck import slides
from kmdash.exports.deck.presentation import deck
from kmdash.exports.deck.slide_chart import add_figure
from kmdash.exports.deck.slides import Box, Text
from kmdash.figures.axes import Axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.cohorts import milestones_figure, triangle_figure
from kmdash.figures.curves import curves_figure
from kmdash.figures.forecast import model_colour, residuals_figure
from kmdash.figures.heat import within_rows
from kmdash.figures.parts import Band, Hover, Intervals, Series, Values
from kmdash.figures.roles import LOOKS, Role
from kmdash.figures.screen.render import to_plotly
from kmdash.results.forecasts import Forecasts
from kmdash.wording import Wording
from tests.dashboard.studies import ODD_FILES, study_of, traces
from tests.exports.examples import (
    HOSTILE,
    charts_of,
    customers,
    points_of,
    slides_of,
    study_named,
    tables_of,
)
from tests.harness import ROOT

WORDS = Wording("people", "still active", "left", "month", 0.95)
BOX = Box(40, 90, 880, 380)
X, Y, UNKNOWN = np.array([0.0, 1.0]), np.array([1.0, 0.5]), np.full(2, np.nan)


def chart_of(*parts, keys=()):
    return Chart([Panel(Axis("Across", 0, 2), Axis("Up", 0, 1), parts)], 300, keys)


def slide_of(chart):
    """As it is read back from a saved file."""
    presentation, file = slides.new_presentation(), io.BytesIO()
    add_figure(slides.new_slide(presentation, Text("Title", 20), Box(40, 40, 880, 30)), BOX, chart)
    presentation.save(file)
    return slides_of(file.getvalue())[0]


def native_series(chart):
    (native,) = charts_of(slide_of(chart))
    return {series.name: series for series in native.plots[0].series}


def test_every_role_has_a_look():
    assert set(LOOKS) == set(Role)


def test_a_look_reaches_the_screen_the_legend_and_the_deck(monkeypatch):
    monkeypatch.setitem(LOOKS, Role.FIT, LOOKS[Role.FIT]._replace(width=8, dash="dot"))
    chart = chart_of(Series(Role.FIT, "line", X, Y, "#112233"), keys=[Key(Role.FIT, "key")])
    on_screen, on_slide = traces(chart), native_series(chart)
    for name in ("line", "key"):
        assert (on_screen[name]["line"]["width"], on_screen[name]["line"]["dash"]) == (8, "dot")
        line = on_slide[name].format.line
        assert (line.width, line.dash_style.name) == (Pt(8 * 0.85), "SQUARE_DOT")


def test_the_projector_enlarges_type_and_lines_and_leaves_the_chart_as_it_was():
    chart = chart_of(Series(Role.CURVE, "line", X, Y, "#112233"))
    sizes = [
        (figure.layout.font.size, figure.data[0].line.width)
        for figure in (to_plotly(chart, projector_height=500), to_plotly(chart))
    ]
    assert sizes == [pytest.approx((1.25 * 13, 1.25 * 2.5)), (13, 2.5)]


def test_what_is_unknown_throughout_is_neither_drawn_nor_told():
    rows = [["At ", Values(Y, "share")], [Values(UNKNOWN, "people"), " at risk"]]
    intervals = Intervals(UNKNOWN, UNKNOWN, "y")
    chart = chart_of(
        Band(Role.BAND, X, UNKNOWN, UNKNOWN, "#112233"),
        Series(Role.TREND, "line", X, Y, "#112233", hover=Hover("A", rows), intervals=intervals),
    )
    assert list(traces(chart)) == list(native_series(chart)) == ["line"]
    assert traces(chart)["line"]["hovertemplate"] == "<b>A</b><br>At %{y:.1%}<extra></extra>"
    assert not {"customdata", "error_y"} & set(traces(chart)["line"])


def test_hover_tells_intervals_and_numbers_at_risk_only_where_sizes_are_known():
    sized = traces(curves_figure(study_of(customers(), splits=(Split("plan"),))))["Basic"]
    assert sized["customdata"][:4, 2].tolist() == [100, 100, 60, 50]
    assert "%{customdata[2]:,.0f} at risk" in sized["hovertemplate"]
    chart = curves_figure(study_of(ODD_FILES["shares without sizes"]))
    assert traces(chart)["Everyone"]["hovertemplate"] == (
        "<b>Everyone</b><br>Month %{x:,.6~r}: %{y:.1%} still active<extra></extra>"
    )
    assert Role.BAND not in [key.role for key in chart.keys]


def test_an_interval_has_the_same_ends_on_screen_and_on_a_slide():
    chart = milestones_figure(["Jan"], {3.0: [Estimate(0.5, 0.25, 0.625)]}, WORDS)
    bars = traces(chart)["At 3 months"]["error_y"]
    assert (bars["arrayminus"].tolist(), bars["array"].tolist()) == ([0.25], [0.125])
    assert points_of(*charts_of(slide_of(chart)), "At 3 months: interval") == [
        (0, 0.25),
        (0, 0.625),
    ]


def test_a_moments_caption_keeps_clear_of_the_curves_on_a_slide():
    study = study_of(customers(), splits=(), display__moments=((0.5, "Early"),))
    ((time, height),) = points_of(*charts_of(slide_of(curves_figure(study))), "Early")
    assert (time, 0.4 < height < 0.5) == (0.5, True)  # At the foot of an axis cut at 40%.


def test_the_deck_draws_residuals_about_a_rule_at_zero():
    study = study_named("TV show")
    fit = Forecasts(study).forecast(study.everyone).fits["exponential"]
    (native,) = charts_of(slide_of(residuals_figure(study.everyone.curve, [fit], study.words)))
    assert {height for _, height in points_of(native, "rule")} == {0}
    # 1,650 of 2,000 stayed through day 1, and the fitted rate is 0.18678 a day.
    residual = dict(points_of(native, "Exponential"))[1]
    assert residual == pytest.approx(100 * (0.825 - np.exp(-0.18678)), abs=0.01)


@pytest.mark.parametrize("name", [*HOSTILE, "a &lt; b"])
def test_the_heat_map_is_a_coloured_table_with_names_as_typed(name):
    shares = np.array([[1, 0.5, 0.25], [1, 0, np.nan]])
    triangle = Triangle([name, "Feb"], np.full(2, np.nan), np.array([0.0, 1, 7]), shares)
    slide = slide_of(triangle_figure(triangle, {"All": triangle.average}, "active", WORDS))
    assert tables_of(slide) == [
        [
            [" ", "0", "1", "7"],
            [name, "100%", "50%", "25%"],
            ["Feb", "100%", "0%", " "],
            [" "] * 4,
            ["All", "100%", "25%", "25%"],
        ]
    ]
    (table,) = [shape.table for shape in slide.shapes if shape.has_table]
    colours = [str(table.cell(*place).fill.fore_color.rgb) for place in ((1, 1), (1, 2), (2, 2))]
    assert colours == ["F3F4F6", "62A0E3", "F0924A"]  # Level with all, above and below.
    assert table.cell(2, 3).fill.type is None


@pytest.mark.parametrize(("cohorts", "periods"), [(1, 1), (60, 4), (3, 61)])
def test_the_heat_table_stays_within_its_box(cohorts, periods):
    names = [f"A cohort with a rather long name, number {n}" for n in range(cohorts)]
    shares = np.full((cohorts, periods), 0.5)
    triangle = Triangle(names, np.full(cohorts, 50.0), np.arange(periods), shares)
    slide = slide_of(triangle_figure(triangle, {"All": triangle.pooled}, "active", WORDS))
    (shape,) = [shape for shape in slide.shapes if shape.has_table]
    assert shape.left + shape.width <= Pt(BOX.left + BOX.width)
    assert shape.top + shape.height <= Pt(BOX.bottom)
    # A viewer makes a row higher if its type does not fit.
    for row in shape.table.rows:
        sizes = [cell.text_frame.paragraphs[0].runs[0].font.size for cell in row.cells]
        assert 1.2 * max(sizes) <= row.height
        assert min(sizes) >= Pt(8)


@pytest.mark.parametrize("most", [9, 14, 20, 61])
def test_a_triangle_with_little_room_keeps_both_ends_and_the_named_cohort(most):
    names = [f"c{n}" for n in range(60)]
    triangle = Triangle(names, np.full(60, np.nan), np.arange(1), np.arange(60)[:, None] / 100)
    chart = triangle_figure(triangle, {"All": triangle.pooled}, "active", WORDS, named={"c1"})
    panel = within_rows(chart.panels[0], most)
    *cohorts, _, total = panel.y.names.values()
    assert len(panel.y.names) <= most
    assert (cohorts[:2], cohorts[-2:], total) == (["c0", "c1"], ["c58", "c59"], "All")
    assert panel.parts[0].texts[:-2] == [[f"{name[1:]}%"] for name in cohorts]
    assert "Shown: the last" in panel.x.title


def test_cohorts_with_only_period_zero_give_a_deck():
    text = "Cohort,Month 0,Month 1,Month 2\n2024-01,100%,80%,70%\n2024-02,100%,,\n"
    curves = slides_of(deck(study_of(text, display__picked=("2024-02",))))[0]
    assert set(points_of(*charts_of(curves), "2024-02")) == {(0, 1)}


def test_a_chart_with_nothing_to_draw_keeps_its_axes_on_a_slide():
    (native,) = charts_of(slide_of(chart_of()))
    assert native.value_axis.axis_title.text_frame.text == "Up"


def test_further_models_get_colours_and_the_others_keep_theirs(monkeypatch):
    before = [model_colour(name) for name in MODELS]
    for turn in range(20):
        monkeypatch.setitem(MODELS, f"extra {turn}", MODELS["weibull"])
    after = [model_colour(name) for name in MODELS]
    assert after[: len(before)] == before
    assert after[len(before)] not in before


def test_the_figures_can_be_imported_with_a_further_model():
    code = (
        "from kmcore.models import MODELS; MODELS['extra'] = MODELS['weibull'];"
        "import kmdash.figures.forecast"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
