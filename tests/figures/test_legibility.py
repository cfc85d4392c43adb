import numpy as np
import pytest

from kmdash.figures.axes import Axis, named_axis
from kmdash.figures.chart import Panel
from kmdash.figures.heat import within_columns
from kmdash.figures.labels import at_end
from kmdash.figures.parts import Band, Caption, Cells, Labels, Rule, Series
from kmdash.figures.placement import with_texts_placed
from kmdash.figures.roles import Role
from kmdash.palette import GROUP_COLOURS, legible
from tests.dashboard.simulated import groups_study
from tests.dashboard.studies import told


def placed(*parts):
    return with_texts_placed(Panel(Axis("", 0, 36), Axis("", 0, 1), parts), 60, 28).parts


def contrast(*colours):
    """As WCAG 2 defines it."""
    shares = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(light @ [0.2126, 0.7152, 0.0722] + 0.05)
    return lighter / darker


@pytest.mark.parametrize("page", ["#FFFFFF", "#10151C"])
def test_text_in_any_colour_stands_out_in_both_themes(page):
    colours = (*GROUP_COLOURS, "#000000", "#FFFFFF", "#FFFF00")
    assert min(contrast(legible(colour), page) for colour in colours) > 4.2


def test_names_of_lines_that_end_together_are_in_the_order_of_the_lines():
    time = np.array([0, 18, 36.0])
    net = Series(Role.CURVE, "Net", time, np.array([1, 0.6, 0]), GROUP_COLOURS[0])
    gross = Series(Role.CURVE, "Gross", time, np.array([1, 0.4, 0]), GROUP_COLOURS[1])
    names = placed(net, gross, Labels(Role.END_LABEL, [at_end(net), at_end(gross)]))[-1]
    height = {name.text: name.y for name in names.texts}
    assert height["Net"] > height["Gross"]


def test_a_rule_leaves_out_the_caption_of_its_neighbour():
    moments = [(Rule(Role.MOMENT, "x", at), Caption(at, "A long label")) for at in (12, 13)]
    first, _, second, _ = placed(*moments[0], *moments[1])
    # One line of text is 1.4 of the 28 units of height.
    assert (first.reach, second.reach) == ((0, 1), (0, pytest.approx(0.95, abs=0.005)))


def test_a_narrow_triangle_keeps_the_first_period_and_round_ages():
    ages = [*range(7), *range(9, 37, 3)]
    texts = [[str(age) for age in ages]]
    cells = Cells(Role.HEAT, np.array([ages]), texts, texts, ages=ages)
    panel = within_columns(Panel(named_axis("", texts[0]), named_axis("", ["A"]), [cells]), 5)
    assert list(panel.x.names.values()) == panel.parts[0].texts[0] == ["1", "4", "12", "24", "36"]


def test_everyone_leads_the_rates_of_several_groups():
    chart = told("rates", groups_study(np.random.default_rng(0), [300] * 4, 0.04)).chart
    roles = {part.name: part.role for part in chart.parts if isinstance(part, Series)}
    assert (roles.pop("Everyone"), set(roles.values())) == (Role.LEADING_CURVE, {Role.QUIET_CURVE})
    assert [part.group for part in chart.parts if isinstance(part, Band)] == ["Everyone"]


@pytest.mark.parametrize("cohorts", [6, 12, 24])
def test_a_young_cohorts_name_stands_by_its_end_or_is_tied_to_it(cohorts):
    for seed in range(20):
        random, lines = np.random.default_rng(seed), []
        for age in range(1, cohorts + 1):
            stayed = np.cumprod([1, *random.normal(0.4 ** (1 / cohorts), 0.02, age).clip(max=1)])
            time = np.arange(age + 1) * 36 / cohorts
            lines.append(Series(Role.CURVE, f"Cohort {age}", time, stayed, "#000000", steps=True))
        parts = placed(*lines, Labels(Role.END_LABEL, [at_end(line) for line in lines]))
        tied = [x for part in parts if part.role is Role.LINE_END for x in part.x]
        names = {name.text: name.x for name in parts[-1].texts}
        for line in lines:
            assert abs(names[line.name] - line.x[-1]) < 6 or np.isclose(tied, line.x[-1]).any()
