"""The side panel's Refresh and the query to copy. The dialog is tested in a browser."""

import io
import zipfile

import pytest
from streamlit.testing.v1 import AppTest

from kmcore.database import Database, fetch_table, fetching
from kmcore.database.running import run
from kmcore.grouping import Split
from kmcore.inputs import load_table
from kmdash import export_command
from kmdash.analysis import saved
from kmdash.analysis.settings import Analysis, Data, Origin, Source
from kmdash.paths import SITE
from kmdash.results.study import Study
from kmdash.ui.state import Session
from tests.database.servers import PASSWORD, USER, execute
from tests.database.shop import counts_of, read_as_file, subscriptions

PEOPLE = subscriptions(600)[0]


def fetched_analysis(shop, table, max_rows=1000):
    fetched = fetch_table(shop.database(max_rows=max_rows), table, columns=["plan"])
    source = Source(table, fetched.data, origin=Origin("shop", table, bool(fetched.note)))
    return Analysis(Data(source, fetched.choices)).set("naming.title", "Mine")


def opened(analysis, **connection):
    app = AppTest.from_string(
        f"import runpy; runpy.run_path({str(SITE / 'app.py')!r})", default_timeout=120
    )
    app.secrets["connections"] = {"shop": connection}
    app.session_state["session"] = Session(analysis)
    return app.run()


def refresh_buttons(app):
    return [button for button in app.sidebar.button if button.label == "Refresh"]


@pytest.mark.parametrize("max_rows", [100, 1000])
def test_refresh_brings_the_new_rows_under_the_same_settings(shop, max_rows):
    table, more = shop.add(PEOPLE.head(400)), shop.add(PEOPLE.tail(200))
    analysis = fetched_analysis(shop, table, max_rows)
    app = opened(analysis, url=shop.url, tables=[table], max_rows=max_rows)
    execute(shop.url, f"INSERT INTO {table} SELECT * FROM {more}")
    refresh_buttons(app)[0].click().run()
    session = app.session_state["session"]
    now = session.analysis
    assert "600" in session.refreshed.changes.summary
    assert now.data.naming.title == "Mine"
    assert now.data.source.origin == analysis.data.source.origin
    assert counts_of(Study(now).reading, "plan") == counts_of(read_as_file(PEOPLE), "plan")


def test_a_refresh_that_fails_costs_nothing(shop):
    table = shop.add(PEOPLE)
    analysis = fetched_analysis(shop, table)
    app = opened(analysis, url=shop.url, tables=[table])
    execute(shop.url, f"DROP TABLE {table}")
    refresh_buttons(app)[0].click().run()
    assert "unchanged" in app.error[0].value
    assert app.session_state["session"].analysis.data == analysis.data


def test_a_saved_file_holds_no_address_and_runs_no_query(shop, monkeypatch):
    table = shop.add(PEOPLE)
    file = saved.dump(fetched_analysis(shop, table))
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode("latin-1")
    assert not any(secret in content for secret in (USER, PASSWORD, "127.0.0.1", "shop.db"))

    queries = []
    monkeypatch.setattr(fetching, "run", lambda *arguments: queries.append(arguments))
    app = opened(saved.load(file), url=shop.url, tables=[table])
    assert (len(refresh_buttons(app)), len(app.get("plotly_chart")), queries) == (1, 1, [])
    assert not refresh_buttons(opened(saved.load(file), url=shop.url, tables=["another"]))


def test_the_query_to_copy_has_the_users_names(shop):
    names = {"started_at": "Joined", "ended_at": "left on", "customer_id": "member_id"}
    frame = PEOPLE.rename(columns=names)
    table = shop.add(frame)
    analysis = Analysis.of(Source("a few.csv", frame.head(200).to_csv(index=False).encode()))
    app = opened(analysis.set("splits", (Split("plan"),)))
    app.switch_page(SITE / "pages" / "data.py")
    app.session_state["session"].screen |= {
        "query Database": shop.engine.replace("mariadb", "mysql"),
        "query Table": table,
    }
    app.session_state["fold Too big to upload? Count it where it lives"] = True
    counting, repeats = (code.value for code in app.run().code)
    result = load_table(run(Database.at(shop.url), counting).parquet, "result").frame()
    assert counts_of(read_as_file(result), "plan") == counts_of(read_as_file(frame), "plan")
    assert run(Database.at(shop.url), repeats).number == 0


@pytest.mark.parametrize("max_rows", ["100", "1000"])
def test_an_analysis_of_a_file_is_exported_from_the_database(shop, tmp_path, max_rows):
    analysis = Analysis.of(Source("a few.csv", PEOPLE.head(200).to_csv(index=False).encode()))
    before, after = tmp_path / "before.kmdash", tmp_path / "after.kmdash"
    before.write_bytes(saved.dump(analysis.set("splits", (Split("plan"),))))
    data = ["--data", shop.url, "--from", shop.add(PEOPLE), "--max-rows", max_rows]
    for file in (before, after):
        assert export_command.main([str(file), *data, "--out", str(after)]) == 0
        reading = Study(saved.load(after.read_bytes())).reading
        assert counts_of(reading, "plan") == counts_of(read_as_file(PEOPLE), "plan")
