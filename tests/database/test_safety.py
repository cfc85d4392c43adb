"""It only reads, ends in time, and tells nobody a credential."""

import socket
import sys
import time
import traceback

import pandas as pd
import pytest
from sqlalchemy import make_url

from kmcore import DataError
from kmcore.__main__ import main
from kmcore.database import Database, connection, fetch_table
from kmcore.database.running import run
from kmcore.inputs import load_table
from tests.database.servers import PASSWORD, USER, execute
from tests.database.shop import subscriptions
from tests.harness import free_port

PEOPLE = subscriptions(300)[0]


def refusal(database, table="people"):
    """With everything that a traceback of it would show."""
    with pytest.raises(DataError) as caught:
        fetch_table(database, table)
    return "".join(traceback.format_exception(caught.value.with_traceback(None)))


def only_on(shop, *engines):
    if shop.engine not in engines:
        pytest.skip(f"It does not apply to {shop.engine}.")


def test_the_engine_refuses_a_write(shop):
    only_on(shop, "sqlite", "postgresql", "mariadb")
    table = shop.add(PEOPLE)
    query = f"DELETE FROM {table}"
    if shop.engine == "postgresql":  # Where a view can write, by calling a function.
        execute(shop.url, f"CREATE FUNCTION wipe() RETURNS int AS '{query}; SELECT 1' LANGUAGE SQL")
        query = "SELECT wipe()"
    with pytest.raises(DataError, match=r"(?i)read.?only"):
        run(shop.database(), query)
    assert shop.read(table).report.read == 300


@pytest.mark.parametrize("form", ["sqlite:///{}", "sqlite:///file:{}?uri=true&mode=rwc"])
def test_a_sqlite_file_is_never_created(tmp_path, form):
    refusal(Database.at(form.format(tmp_path / "typo.db")))
    assert list(tmp_path.iterdir()) == []


def test_a_sqlite_file_with_an_odd_name(tmp_path):
    execute(f"sqlite:///{tmp_path}/a.db", "CREATE TABLE people AS SELECT 2 AS n")
    file = (tmp_path / "a.db").rename(tmp_path / "my #1 shop?.db")
    fetched = fetch_table(Database({"dialect": "sqlite", "database": str(file)}), "people")
    assert load_table(fetched.data, "people").frame()["n"].tolist() == ["2"]
    assert list(tmp_path.iterdir()) == [file]


def test_the_engine_ends_a_query_at_the_time_limit(shop):
    table = shop.add(pd.DataFrame({"n": range(1000)}), n="INTEGER")
    copies = ", ".join(f"{table} {name}" for name in "abcde")
    endless = f"SELECT MAX(a.n + b.n + c.n + d.n + e.n) AS endless FROM {copies}"
    with pytest.raises(DataError, match=r"time limit of 0\.3 seconds"):
        run(shop.database(timeout=0.3), endless)
    running = {
        "postgresql": "pg_stat_activity WHERE state = 'active' AND query LIKE 'FETCH%'"
        " AND pid <> pg_backend_pid()",
        "mariadb": "information_schema.processlist WHERE info LIKE 'SELECT MAX%'",
        "trino": "system.runtime.queries WHERE state = 'RUNNING' AND query LIKE 'SELECT MAX%'",
    }.get(shop.engine)
    deadline = time.monotonic() + 60
    while running and run(shop.database(), f"SELECT 1 AS one FROM {running}").number:
        assert time.monotonic() < deadline


def test_the_limit_holds_for_a_server_that_never_answers():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://{USER}@127.0.0.1:{silent.getsockname()[1]}/shop"
        assert "time limit" in refusal(Database.at(url, timeout=0.2))


def test_no_fault_names_a_credential(shop, caplog, capfd):
    only_on(shop, "postgresql", "mariadb")
    url = make_url(shop.url)
    faults = {
        "refused the login": {"url": url.set(password=f"{PASSWORD}x")},
        "no database of that name": {"url": url.set(database="typo")},
        "cannot be reached": {"url": url.set(port=free_port())},
        "cannot be read": {"url": f"postgresql://{USER}:{PASSWORD}@127.0.0.1:port/shop"},
        "could not give the table": {"url": url},
    }
    for cause, settings in faults.items():
        said = refusal(Database(settings), "no_such_table")
        assert cause in said
        said += repr(Database(settings)) + caplog.text + "".join(capfd.readouterr())
        assert not any(secret in said for secret in (USER, PASSWORD, "127.0.0.1"))


def test_a_drivers_words_lose_the_credentials():
    database = Database(
        {
            "url": "mysql://ann:p%40ss@db/shop?token=abcdef123",
            "create_engine_kwargs": {"connect_args": {"key": "zzz-secret"}},
        }
    )
    said = "Cannot plan for 'ann'@'db' with p@ss, abcdef123 or zzz-secret"
    assert database.without_secrets(said) == "Cannot plan for '…'@'…' with …, … or …"


@pytest.mark.parametrize(
    ("url", "module", "named"),
    [
        ("postgresql://127.0.0.1/shop", "psycopg", 'pip install "psycopg[binary]"'),
        ("mysql://127.0.0.1/shop", "pymysql", 'pip install "pymysql"'),
        ("postgresql+pg8000://127.0.0.1/shop", "pg8000", "the module 'pg8000'"),
        ("nosuch://127.0.0.1/shop", "nosuch", "nosuch:// needs a SQLAlchemy driver"),
    ],
)
def test_a_missing_driver_is_named(monkeypatch, url, module, named):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    with pytest.raises(DataError) as caught:
        _ = Database.at(url).engine
    assert named in str(caught.value)


def test_a_table_without_rows(shop):
    assert "has no rows" in refusal(shop.database(), shop.add(PEOPLE.head(0)))


def test_the_command_line_prints_what_it_does_for_the_file(shop, tmp_path, capsys, monkeypatch):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    assert main([str(tmp_path / "people.csv"), "--group", "plan"]) == 0
    expected, table = capsys.readouterr().out, shop.add(PEOPLE)
    if PASSWORD in shop.url:
        monkeypatch.setenv("KMDASH_DB_PASSWORD", PASSWORD)
    arguments = [shop.url.replace(f":{PASSWORD}", ""), "--from", table, "--group", "plan"]
    for more in ([], ["--max-rows", "10"], ["--max-rows=10", "--start=2", "--customer=1"]):
        assert main([*arguments, *more]) == 0
        out, err = capsys.readouterr()
        assert sorted(out.splitlines()) == sorted(expected.splitlines())
        assert ("The database counted" in err) == bool(more)


def test_the_command_line_never_writes_over_the_database(tmp_path, capsys):
    execute(url := f"sqlite:///{tmp_path}/a.db", "CREATE TABLE t AS SELECT 2 AS days, 1 AS event")
    assert main([url, "--from", "t", "--set-aside", str(tmp_path / "a.db")]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_a_url_without_a_table_is_not_echoed(capsys):
    with pytest.raises(SystemExit):
        main([f"postgresql://{USER}:{PASSWORD}@127.0.0.1/shop"])
    said = capsys.readouterr().err
    assert "--from TABLE" in said
    assert PASSWORD not in said
