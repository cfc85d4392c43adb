import math

import pytest


def choose(visitor, name):
    visitor.page.get_by_role("radio", name=name).click()
    visitor.settle()


def test_the_three_lessons_by_direct_link(visit):
    visitor = visit("learn")
    curves = visitor.plotted("shortcuts")
    day_four = [
        curves[f"{name}: chosen"]["y"][0] for name in ("Kaplan-Meier", "Dropped", "Counted as gone")
    ]
    assert day_four == pytest.approx([0.675 * 900 / 1100 * 700 / 900, 100 / 1150, 700 / 2000])
    assert set(visitor.plotted("timelines")["Too new to say"]["x"]) == {2}

    choose(visitor, "Step by step")
    visitor.click("Next step")
    visitor.click("Next step")
    visitor.sees("Day 3: 900 / 1100 = 81.82%, times 67.5% is 55.23%")
    assert visitor.page.locator("td.there").all_inner_texts() == ["800", "300", "1100"]
    grown = visitor.plotted("growing", lambda traces: traces["So far"]["x"][-1] == 3)["So far"]
    assert grown["y"][-3:] == pytest.approx([0.825, 0.675, 0.675 * 900 / 1100])

    choose(visitor, "Shapes")
    first = visitor.plotted("Connect the dots")
    assert first["Truth"]["y"][16] == pytest.approx(math.exp(-1))
    visitor.click("Draw again")
    again = visitor.plotted("Connect the dots", lambda traces: traces != first)
    assert again["Sample"]["y"] != first["Sample"]["y"]
    pairs = zip(again["Sample"]["y"][1:], again["Truth"]["y"][1:], strict=True)
    error = 100 * sum(abs(dot - truth) for dot, truth in pairs) / 24
    visitor.sees(f"{error:.1f} points")


def test_the_users_own_cohorts_keep_their_names(visit):
    visitor = visit("learn")
    visitor.upload("own.csv", "Cohort,Day 0,Day 1,Day 2\n<script>,100,80,70\n![x](y),100,20,\n")
    choose(visitor, "Step by step")
    choose(visitor, "Your data")
    visitor.click("Next step")
    visitor.sees("Day 2: 70 / 80 = 87.5%, times 50% is 43.75%")
    visitor.sees("![x](y) is too young")
    visitor.sees("<script>")


def test_unreadable_data_leaves_the_example(visit):
    visitor = visit("learn")
    visitor.upload("notes.csv", "name,colour\nAda,red\nBo,blue\n")
    visitor.sees("only the example is offered")
    assert visitor.page.get_by_role("radio", name="Your data").count() == 0
    assert visitor.plotted("shortcuts")["Counted as gone: chosen"]["y"] == pytest.approx([0.35])
