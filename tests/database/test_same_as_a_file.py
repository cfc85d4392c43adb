"""Whole or reduced, on every engine, a table gives what its rows give as a file."""

from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore import DataError
from kmcore.database import Unsettled, fetch_table, fetching
from kmcore.database.running import run
from kmcore.database.sql import SPELLINGS, Reduction, reducing_query
from kmcore.inputs import Choices, amount_of, load_table, read
from tests.database.servers import execute
from tests.database.shop import LAST_DAY, counts_of, read_as_file, subscriptions, visits
from tests.harness import ROOT

PEOPLE, DURATION, LEFT = subscriptions()
TRUTH = {
    label: [counts.time.tolist(), counts.events.tolist(), counts.censored.tolist()]
    for label, counts in kmcore.by_group(PEOPLE["plan"], DURATION, LEFT).items()
}
BY_PLAN = Reduction(("started_at", "ended_at", "plan"), ("started_at", "ended_at"), "count")


@pytest.fixture(scope="session")
def people(shop):
    return shop.add(PEOPLE)


@pytest.fixture(autouse=True)
def few_first_rows(monkeypatch):
    monkeypatch.setattr(fetching, "_SAMPLE_ROWS", 500)


def test_a_table_fetched_whole(shop, people):
    reading = shop.read(people)
    assert counts_of(reading, "plan") == counts_of(read_as_file(PEOPLE), "plan") == TRUTH
    assert reading.summary == read_as_file(PEOPLE).summary


def test_a_large_table_is_counted_by_the_engine(shop, people):
    reading = shop.read(people, ["plan"], max_rows=100)
    assert counts_of(reading, "plan") == TRUTH
    days = PEOPLE[["started_at", "ended_at"]].apply(lambda column: column.str[:10])
    assert reading.report.read == len(days.assign(plan=PEOPLE["plan"]).drop_duplicates())


def test_labels_that_a_collation_would_merge_stay_apart(shop, people):
    counted = counts_of(shop.read(people, ["REGION"], max_rows=100), "region")
    assert counted == counts_of(read_as_file(PEOPLE), "region")
    assert len(counted) == 3


def test_the_query_to_copy_needs_no_choices(shop, people):
    rows = run(shop.database(), reducing_query(shop.spelling, people, BY_PLAN))
    exported = load_table(rows.parquet, "result").frame()
    assert counts_of(read_as_file(exported), "plan") == TRUTH


def test_the_docs_give_the_same_query():
    query = reducing_query(SPELLINGS["postgresql"], "subscriptions", BY_PLAN)
    assert query in (ROOT / "docs" / "large-data.md").read_text("utf-8")


def test_a_table_that_is_counted_by_time_stayed():
    people = pd.DataFrame({"segment": PEOPLE["plan"], "duration_days": DURATION, "event": 1 * LEFT})
    reading = read_as_file(people.value_counts().reset_index())
    assert counts_of(reading, reading.lifetimes.suggested_group) == TRUTH


def test_the_query_for_other_engines():
    warehouse = duckdb.connect()
    warehouse.register("texts", PEOPLE)
    warehouse.execute(
        "CREATE TABLE people AS SELECT plan, started_at::TIMESTAMP AS started_at, "
        "ended_at::TIMESTAMP AS ended_at FROM texts"
    )
    result = warehouse.sql(reducing_query(SPELLINGS["other"], "people", BY_PLAN)).df()
    assert counts_of(read_as_file(result), "plan") == TRUTH


def test_a_timestamp_is_cut_to_the_day_that_it_shows(shop):
    frame = pd.DataFrame(
        [
            ["2024-01-31 23:59:59", "2024-01-31", "2024-01-31T23:30:00-05:00"],
            ["2024-02-01 00:00:00", "2024-02-01", "31 January 2024"],
            [None, None, "soon"],
        ],
        columns=["seen_at", "day", "written"],
    )
    names = tuple(frame)
    query = reducing_query(shop.spelling, shop.add(frame, day="DATE"), Reduction(names, names))
    found = load_table(run(shop.database(), query).parquet, "days").frame()
    assert sorted(found.to_numpy().tolist()) == [
        ["", "", "soon"],
        ["2024-01-31", "2024-01-31", "2024-01-31"],
        ["2024-02-01", "2024-02-01", "31 January 2024"],
    ]


@pytest.mark.parametrize("max_rows", [100, 100_000])
def test_the_engines_own_stand_in_for_no_end(shop, max_rows):
    none = {"postgresql": "infinity", "trino": "9999-12-31 23:59:59"}.get(
        shop.engine, "0000-00-00 00:00:00"
    )
    frame = PEOPLE.assign(ended_at=PEOPLE["ended_at"].fillna(none))
    assert counts_of(shop.read(shop.add(frame), ["plan"], max_rows), "plan") == TRUTH


@pytest.mark.parametrize("max_rows", [100, 100_000])
def test_a_log(shop, max_rows):
    log = visits()
    reading = shop.read(shop.add(log), ["channel"], max_rows, inactive_after=30)
    expected = read_as_file(log, inactive_after=30)
    assert counts_of(reading, "channel") == counts_of(expected, "channel")
    days = log.assign(event_at=log["event_at"].str[:10]).drop_duplicates()
    assert reading.report.read == (len(days) if max_rows == 100 else len(log))


@pytest.mark.parametrize("max_rows", [100, 100_000])
def test_times_stayed(shop, max_rows):
    frame = PEOPLE[["customer_id", "plan"]].assign(days=DURATION, churned=LEFT.astype(int))
    table = shop.add(frame, days="DECIMAL", churned="INTEGER")
    assert counts_of(shop.read(table, ["plan"], max_rows), "plan") == TRUTH


def test_a_tables_own_counts_are_added_up(shop):
    frame = PEOPLE.drop(columns="customer_id").assign(count=np.arange(len(PEOPLE)) % 4 + 1)
    reading = shop.read(shop.add(frame, count="INTEGER"), ["plan"], max_rows=100)
    assert counts_of(reading, "plan") == counts_of(read_as_file(frame), "plan")


def test_columns_that_the_reading_rests_on_are_kept_unasked(shop):
    status = np.where(LEFT, "cancelled", "active")
    status[1000:][LEFT[1000:] & (np.arange(2000) % 8 == 0)] = "upgraded"
    frame = PEOPLE.assign(status=status, report_date="2025-01-10")
    expected = read_as_file(frame)
    assert counts_of(expected, "plan") != TRUTH
    reading = shop.read(shop.add(frame), ["plan"], max_rows=100)
    assert counts_of(reading, "plan") == counts_of(expected, "plan")


def with_second_rows(days_later):
    """The last few leavers have another row, which no look at the first rows can find."""
    again = PEOPLE[LEFT & (PEOPLE["ended_at"] < str(LAST_DAY - 10))].tail(5)
    started = pd.to_datetime(again["ended_at"]) + pd.Timedelta(days=days_later)
    return pd.concat([PEOPLE, again.assign(started_at=started.astype(str), ended_at=None)])


def test_renewals_stop_the_counting(shop):
    frame = with_second_rows(days_later=1)
    table = shop.add(frame)
    with pytest.raises(DataError, match=r"'customer_id' can have several rows.*as renewals do"):
        shop.read(table, max_rows=100)
    assert counts_of(shop.read(table)) == counts_of(read_as_file(frame))
    each_alone = shop.read(table, max_rows=100, customer="")
    assert counts_of(each_alone) == counts_of(read_as_file(frame, customer=""))


def test_people_who_came_back_after_a_gap_do_not(shop):
    frame = with_second_rows(days_later=5)
    table = shop.add(frame)
    assert counts_of(shop.read(table, max_rows=100)) == counts_of(read_as_file(frame))
    with pytest.raises(DataError, match="too many such rows"):
        shop.read(table, max_rows=9)


def test_copies_of_a_persons_row_stop_the_counting(shop):
    frame = PEOPLE[["customer_id"]].assign(days=DURATION, churned=LEFT.astype(int))
    with pytest.raises(DataError, match="can have several rows"):
        shop.read(shop.add(pd.concat([frame, frame.tail(3)])), max_rows=100)


def test_a_row_for_each_person_and_month_is_not_reduced(shop):
    months = [(f"C{n}", f"2024-{m:02}", "active") for n in range(60) for m in range(1, n % 9 + 3)]
    table = shop.add(pd.DataFrame(months, columns=["customer_id", "month", "status"]))
    with pytest.raises(DataError, match="too large to fetch, and only"):
        shop.read(table, max_rows=100)


def test_a_doubt_about_the_columns_is_asked_before_counting(shop):
    earlier = (pd.to_datetime(PEOPLE["started_at"]) - pd.to_timedelta(DURATION, "D")).astype(str)
    table = shop.add(PEOPLE.assign(joined_at=earlier))
    with pytest.raises(Unsettled) as unsettled:
        shop.read(table, max_rows=100)
    assert unsettled.value.question.field == "start"
    assert counts_of(shop.read(table, ["plan"], 100, start="started_at"), "plan") == TRUTH


def test_an_earlier_fetchs_choices_give_the_same_columns_and_check_again(shop):
    table = shop.add(PEOPLE)
    first = fetch_table(shop.database(max_rows=100), table, columns=["plan"])
    choices = read(load_table(first.data, table), first.choices).pinned()
    names = load_table(first.data, table).names
    again = fetch_table(shop.database(), table, choices, names)
    assert load_table(again.data, table).names == names
    assert counts_of(read(load_table(again.data, table), choices), "plan") == TRUTH
    kinds = ["VARCHAR", "TIMESTAMP", "TIMESTAMP", "VARCHAR", "VARCHAR"]
    shop.insert(table, with_second_rows(days_later=0).tail(5), kinds)
    with pytest.raises(DataError, match="as renewals do"):
        fetch_table(shop.database(max_rows=100), table, choices, names)
    fetch_table(shop.database(max_rows=100), table, replace(choices, renewals=False), names)


def test_a_view(shop, people):
    execute(shop.url, f"CREATE VIEW basic AS SELECT * FROM {people} WHERE plan = 'Basic'")
    schema = {"sqlite": "main", "postgresql": "public", "mariadb": "shop"}.get(
        shop.engine, "memory.default"
    )
    assert counts_of(shop.read(f"{schema}.basic"), "plan") == {"Basic": TRUTH["Basic"]}


@pytest.mark.parametrize("max_rows", [100, 100_000])
def test_names_stay_names(shop, max_rows):
    column, table = 'plan "b" `c`  100% :x; --', f'odd "{max_rows}" `t`; %s.--'
    shop.add(PEOPLE.rename(columns={"plan": column}), table)
    tidy = " ".join(column.split())
    fetched = fetch_table(
        shop.database(max_rows=max_rows), '"' + table.replace('"', '""') + '"', Choices(), [tidy]
    )
    assert counts_of(read(load_table(fetched.data, "t"), fetched.choices), tidy) == TRUTH


def test_counted_people_are_weighted_by_their_own_price(shop):
    frame = PEOPLE.assign(mrr=PEOPLE["plan"].map({"Basic": 9, "Plus": 29, "NA": 99}))
    lifetimes = shop.read(shop.add(frame, mrr="INTEGER"), ["mrr"], max_rows=100).lifetimes
    weighted = lifetimes.weighted(amount_of(lifetimes, "mrr").weights).counts()
    expected = kmcore.from_durations(DURATION, LEFT, weight=frame["mrr"])
    assert kmcore.kaplan_meier(weighted).survival == pytest.approx(
        kmcore.kaplan_meier(expected).survival
    )


def test_a_log_is_not_cut_with_its_payments(shop):
    table = shop.add(visits().assign(amount=5), amount="INTEGER")
    with pytest.raises(DataError, match="would lose payments in 'amount'"):
        shop.read(table, ["amount"], max_rows=100, inactive_after=30)


def test_identifiers_that_are_bytes_stay_apart(shop):
    log = visits()
    table, numbers = shop.add(log), "CAST(SUBSTR(user_id, 2) AS INTEGER)"
    as_bytes = {
        "sqlite": "CAST(x'ff' || user_id AS BLOB)",
        "postgresql": "CAST('\\377' || user_id AS BYTEA)",
        "mariadb": f"CONCAT(CHAR(128 + {numbers}), CHAR(128 + ASCII(user_id)))",
        "trino": "md5(to_utf8(user_id))",
    }[shop.engine]
    execute(shop.url, f"CREATE VIEW hashed AS SELECT {as_bytes} AS user_id, event_at FROM {table}")
    reading = shop.read("hashed", max_rows=100, inactive_after=30)
    assert counts_of(reading) == counts_of(read_as_file(log, inactive_after=30))
