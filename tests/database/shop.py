"""Synthetic tables, in a database and as files."""

from itertools import count

import numpy as np
import pandas as pd

from kmcore.database import Database, fetch_table
from kmcore.database.sql import SPELLINGS
from kmcore.grouping import Split, group_rows
from kmcore.inputs import Choices, load_table, read
from tests.database.servers import execute

LAST_DAY = np.datetime64("2024-12-31")
_NUMBERS = count()


class Shop:
    def __init__(self, engine, url):
        self.engine, self.url = engine, url
        self.spelling = SPELLINGS[engine.replace("mariadb", "mysql")]

    def database(self, **settings):
        return Database({"url": self.url, **settings})

    def add(self, frame, name=None, **types):
        """A column whose name ends in _at holds timestamps, and others text, unless `types` say."""
        name, quote = name or f"table_{next(_NUMBERS)}", self.spelling.quote
        moment = "DATETIME" if self.engine == "mariadb" else "TIMESTAMP"
        kinds = [types.get(c, moment if c.endswith("_at") else "VARCHAR(60)") for c in frame]
        columns = ", ".join(f"{quote(c)} {kind}" for c, kind in zip(frame, kinds, strict=True))
        execute(self.url, f"CREATE TABLE {quote(name)} ({columns})")
        self.insert(name, frame, kinds)
        return name

    def insert(self, name, frame, kinds):
        rows = [f"({', '.join(map(self._literal, row, kinds))})" for row in frame.to_numpy()]
        inserts = [
            f"INSERT INTO {self.spelling.quote(name)} VALUES {', '.join(rows[at : at + 1000])}"
            for at in range(0, len(rows), 1000)
        ]
        execute(self.url, *inserts)

    def _literal(self, value, kind):
        if pd.isna(value):
            return "NULL"
        text = "'" + str(value).replace("'", "''") + "'"
        return f"{kind} {text}" if self.engine == "trino" and "CHAR" not in kind else text

    def read(self, table, columns=(), max_rows=100_000, **choices):
        fetched = fetch_table(self.database(max_rows=max_rows), table, Choices(**choices), columns)
        return read(load_table(fetched.data, fetched.name), fetched.choices)


def read_as_file(frame, **choices):
    return read(load_table(frame.to_csv(index=False).encode(), "file.csv"), Choices(**choices))


def counts_of(reading, *columns):
    """For each group: the times, and how many left and were censored at each."""
    assert reading.lifetimes is not None, reading.problem or reading.question
    grouping = group_rows(reading.lifetimes, [Split(column) for column in columns])
    return {
        label: [counts.time.tolist(), counts.events.tolist(), counts.censored.tolist()]
        for label, counts in grouping.counts(reading.lifetimes).items()
    }


def moments(random, days):
    """A time of day on each of the days."""
    times = days + random.integers(0, 86_400, len(days)).astype("m8[s]")
    return pd.Series(pd.Series(times).dt.strftime("%Y-%m-%d %H:%M:%S"), dtype=object)


def subscriptions(people=3000, span=40, seed=1):
    """Also each one's true time and whether they left. Some ends are stand-ins for none."""
    random = np.random.default_rng(seed)
    plan = random.choice(["Basic", "Plus", "NA"], people)
    age = random.integers(0, span, people)
    life = np.floor(random.exponential(np.where(plan == "Basic", 0.5, 1) * span)).astype(int)
    ended = moments(random, LAST_DAY - age + life)
    stand_ins = np.array([None, None, "9999-12-31 00:00:00", "1900-01-01 00:00:00"], object)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in range(people)],
            "started_at": moments(random, LAST_DAY - age),
            "ended_at": ended.where(life <= age, random.choice(stand_ins, people)),
            "plan": plan,
            "region": random.choice(["Zürich", "Zurich", "O'Hare"], people),
        }
    )
    return frame, np.minimum(life, age), life <= age


def visits(people=150, seed=2):
    """Identifiers that differ only in case are different people."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(people), random.integers(2, 30, people))
    first, stay = random.integers(0, 200, people), random.integers(1, 25, people)
    ago = np.maximum(first[who] - random.integers(0, stay[who]) * 3, 0)
    return pd.DataFrame(
        {
            "user_id": [f"{'uU'[number % 2]}{number // 2}" for number in who],
            "event_at": moments(random, LAST_DAY - ago),
            "channel": np.array(["ads", "search", "friend"])[who % 3],
        }
    )
