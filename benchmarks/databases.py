"""A table in a database, from the click that asks for it to the chart."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.measure import MILLION, duration, peak_memory, print_table, size
from tests.database import servers
from tests.harness import DASHBOARD, server

_HEADINGS = ["Engine", "Rows", "Read", "To the chart", "The app's memory"]
_PATIENCE = 1800
_MOST_MEMORY = 1e9
# Synthetic subscribers of three years and three plans. `n` numbers them, and the rest is hashed.
_PEOPLE = """
SELECT n, n % 3 AS plan, n * 7919 % 1096 AS age, n * 104729 % 86400 AS clock,
  CAST(FLOOR(-(200 + 150 * (n % 3)) * LN((n * 48271 % 1000003 + 1) / 1000004e0)) AS INTEGER) AS life
FROM {numbers}"""
_TABLE = """
CREATE TABLE subscriptions AS
SELECT n AS customer_id, CASE plan WHEN 0 THEN 'Basic' WHEN 1 THEN 'Plus' ELSE 'Pro' END AS segment,
  TIMESTAMP '2024-12-31 00:00:00' - age * INTERVAL '1' DAY + clock * INTERVAL '1' SECOND
    AS started_at,
  CASE WHEN life <= age THEN TIMESTAMP '2024-12-31 23:59:59' - (age - life) * INTERVAL '1' DAY END
    AS ended_at
FROM ({people}) people"""


def run(browser: Browser) -> None:
    def rows() -> Iterator[list[str]]:
        for people, how in ((MILLION, "whole"), (5 * MILLION, "counted")):
            numbers = f"generate_series(CAST(1 AS BIGINT), {people}) n"
            with servers.postgresql() as url:
                yield ["PostgreSQL", f"{people:,}", how, *_timed(browser, url, numbers, people)[0]]

    print_table("A table in a database", _HEADINGS, rows())


def run_trino(browser: Browser) -> None:
    """It needs `trino-server` on PATH, and 10 GB for that."""
    people = 50 * MILLION
    numbers = (
        "(SELECT high * 10000 + low AS n FROM UNNEST(sequence(0, 9999)) lows (low) "
        f"CROSS JOIN UNNEST(sequence(0, {people // 10_000 - 1})) highs (high))"
    )
    with servers.trino() as url:
        cells, memory = _timed(browser, url, numbers, people)
    print_table("A distributed engine", _HEADINGS, [["Trino", f"{people:,}", "counted", *cells]])
    if memory >= _MOST_MEMORY:
        raise SystemExit("The app took 1 GB or more.")


def _timed(browser: Browser, url: str, numbers: str, people: int) -> tuple[list[str], int]:
    servers.execute(url, _TABLE.format(people=_PEOPLE.format(numbers=numbers)))
    ((left,),) = servers.execute(url, "SELECT COUNT(ended_at) FROM subscriptions")
    with tempfile.TemporaryDirectory() as folder:
        secrets = Path(folder, "secrets.toml")
        secrets.write_text(
            f'[connections.shop]\nurl = {json.dumps(url)}\ntables = ["subscriptions"]\n'
            f"timeout = {_PATIENCE}\n"
        )
        with (
            server((*DASHBOARD, "--secrets.files", str(secrets))) as (address, process),
            peak_memory(process) as peak,
            browser.new_page() as page,
        ):
            page.set_default_timeout(1000 * _PATIENCE)
            page.goto(address)
            page.get_by_role("button", name="From a database").click()
            seconds = _until_chart(page, people)
            shown = page.get_by_test_id("stMain").inner_text()
    assert f"{left:,}" in shown, f"The page does not say that {left:,} left."
    return [duration(seconds), size(peak[0])], peak[0]


def _until_chart(page: Page, people: int) -> float:
    button, failure = page.get_by_role("button", name="Read it"), page.get_by_role("alert")
    done, asked = page.get_by_text(f"{people:,}").first, page.get_by_text("Columns to group")
    button.wait_for()
    began = time.perf_counter()
    button.click()
    done.or_(asked).or_(failure).first.wait_for()
    if asked.count():
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        button.click()
        done.or_(failure).first.wait_for()
    assert not failure.count(), failure.first.inner_text()
    page.locator(".js-plotly-plot").get_by_text("Plus").first.wait_for(state="attached")
    return time.perf_counter() - began
