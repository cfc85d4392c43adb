from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import kmcore
from kmcore.grouping import Split, group_rows
from kmcore.inputs import load_table, read
from kmcore.warehouse import COUNTING_QUERY


def test_the_query_gives_the_same_curves_tests_and_fits_as_the_full_table(tmp_path):
    random, people = np.random.default_rng(5), 50_000
    plan = random.choice(["basic", "plus", "pro"], people)
    age = random.integers(0, 400, people)
    life = np.floor(random.weibull(0.8, people) * np.where(plan == "basic", 150, 300)).astype(int)
    warehouse = duckdb.connect()
    warehouse.register("truth", pd.DataFrame({"plan": plan, "age": age, "life": life}))
    # Some ends lie in the future and some are blank; both mean still here.
    warehouse.execute("""
        CREATE TABLE subscriptions AS SELECT plan,
          CURRENT_DATE - age::INT + INTERVAL 20 HOUR AS started_at,
          CASE WHEN life <= age + 30
            THEN CURRENT_DATE - age::INT + life::INT + INTERVAL 21 HOUR END AS ended_at
        FROM truth""")
    warehouse.sql(COUNTING_QUERY).write_csv(str(file := tmp_path / "counted.csv"))

    lifetimes = read(load_table(file.read_bytes(), file.name)).lifetimes
    assert (lifetimes.suggested_group, lifetimes.unit) == ("segment", "day")
    assert len(lifetimes) <= 3 * 2 * 400
    counted = group_rows(lifetimes, [Split("segment")]).counts(lifetimes)
    full = kmcore.by_group(plan, np.minimum(life, age), life <= age)

    assert kmcore.log_rank(counted) == kmcore.log_rank(full)
    for label, counts in full.items():
        assert (
            kmcore.kaplan_meier(counted[label])
            .to_frame()
            .equals(kmcore.kaplan_meier(counts).to_frame())
        )
        assert (
            kmcore.fit(counted[label], "weibull").parameters
            == kmcore.fit(counts, "weibull").parameters
        )


def test_the_docs_give_the_same_query():
    assert COUNTING_QUERY in (Path(__file__).parents[2] / "docs" / "large-data.md").read_text()
