import json

import pytest

from tests.database.servers import execute, sqlite
from tests.database.shop import Shop, subscriptions, visits
from tests.harness import DASHBOARD, serve

PEOPLE = subscriptions(900)[0]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with sqlite() as url:
        shop, secrets = Shop("sqlite", url), tmp_path_factory.mktemp("secrets") / "secrets.toml"
        shop.add(PEOPLE.head(300), "members")
        shop.add(PEOPLE, "subscriptions")
        shop.add(visits(), "events")
        secrets.write_text(
            f"[connections.shop]\nurl = {json.dumps(url)}\nmax_rows = 500\n"
            'tables = ["members", "subscriptions", "events", "dropped"]\n'
        )
        with serve((*DASHBOARD, "--secrets.files", str(secrets))) as address:
            yield address, url


def choose(visitor, table):
    visitor.click("From a database")
    visitor.select("Table or view", table)
    visitor.click("Read it")


def test_a_table_is_opened_and_refreshed_until_it_must_be_counted(visit, served):
    address, url = served
    visitor = visit(at=address)
    choose(visitor, "members")
    visitor.sees("300 customers, from")
    execute(url, "INSERT INTO members SELECT * FROM subscriptions LIMIT 100 OFFSET 300")
    visitor.click("Refresh")
    visitor.sees("400 customers, from")
    execute(url, "INSERT INTO members SELECT * FROM subscriptions LIMIT 200 OFFSET 400")
    visitor.click("Refresh")
    visitor.sees("This table has over 500 rows")
    visitor.click("Read it")
    visitor.sees("600 people, from")


def test_a_large_table_keeps_the_chosen_columns(visit, served):
    visitor = visit(at=served[0])
    choose(visitor, "dropped")
    visitor.sees("no such table")
    visitor.select("Table or view", "subscriptions")
    visitor.click("Read it")
    visitor.select("Columns to group or filter by", "region")
    visitor.page.get_by_text("This table has over").click()
    visitor.click("Read it")
    visitor.sees("900 people, from")
    assert "Everyone" in visitor.plotted()
    visitor.go("Data")
    visitor.sees("Zürich")


def test_a_large_log(visit, served):
    visitor = visit(at=served[0])
    choose(visitor, "events")
    visitor.sees("one row for each person and day")
    visitor.click("Read it")
    visitor.sees("After how many days without activity")
