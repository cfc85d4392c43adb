import math

import pytest

import kmcore
from kmcore.inputs import load_table, read


def counts_of(text):
    return read(load_table(text.encode(), "table.csv")).lifetimes.counts()


def test_a_table_that_skips_periods_gives_the_true_rate():
    # Exactly halving each day: 1024 / 2**day.
    fit = kmcore.fit(counts_of("Cohort,Day 0,Day 1,Day 3,Day 7\nA,1024,512,128,8\n"), "exponential")
    assert fit.parameters["rate"] == pytest.approx(math.log(2), rel=1e-6)
    chances = {512: 1 / 2, 384: 3 / 8, 120: 15 / 128, 8: 1 / 128}
    assert fit.log_likelihood == pytest.approx(sum(n * math.log(p) for n, p in chances.items()))


def test_a_beta_geometric_table_that_skips_periods():
    # With alpha = beta = 1, the share still there is 1 / (day + 1).
    counts = counts_of("Cohort,Day 0,Day 1,Day 7,Day 29\nA,2400,1200,300,80\n")
    parameters = kmcore.fit(counts, "beta-geometric").parameters
    assert parameters == pytest.approx({"alpha": 1, "beta": 1}, rel=1e-4)
