"""Where a database is, and how to reach it without being able to change it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from propcache.api import cached_property

from kmcore.database.sql import SPELLINGS, Spelling
from kmcore.errors import DataError
from kmcore.inputs.files.limits import MAX_ROWS

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

PASSWORD_VARIABLE = "KMDASH_DB_PASSWORD"
DEFAULT_TIMEOUT = 300
DEFAULT_MAX_ROWS = 2_000_000
_LONGEST_TIMEOUT = 86_400
_INNER_QUERY = "inner_query"


class _Driver(NamedTuple):
    module: str
    package: str


_DRIVERS = {
    "postgresql": _Driver("psycopg", "psycopg[binary]"),
    "mysql": _Driver("pymysql", "pymysql"),
    "trino": _Driver("trino", "trino[sqlalchemy]"),
}


@dataclass(frozen=True, eq=False)
class Database:
    """A database to read from. Nothing connects until a table is fetched.

    Parameters
    ----------
    settings
        As `st.connection` has them: `url`, or `dialect`, `driver`, `username`, `password`, `host`,
        `port`, `database` and `query`; and `create_engine_kwargs`. Besides, `timeout` is the
        seconds that a query may take, and `max_rows` the size above which a table is reduced.

    Examples
    --------
    >>> Database({"url": "postgresql://ann:secret@localhost/shop", "timeout": 60}).timeout
    60
    """

    settings: Mapping[str, Any] = field(repr=False)

    @classmethod
    def at(cls, url: str, **settings: Any) -> "Database":
        """For a command line. The environment gives the password, if the URL has none."""
        given = {name: value for name, value in settings.items() if value is not None}
        return cls({"url": url, "password": os.environ.get(PASSWORD_VARIABLE), **given})

    @property
    def timeout(self) -> float:
        return self._number("timeout", DEFAULT_TIMEOUT, _LONGEST_TIMEOUT)

    @property
    def max_rows(self) -> int:
        return int(self._number("max_rows", DEFAULT_MAX_ROWS, MAX_ROWS))

    def _number(self, name: str, default: int, most: int) -> float:
        value = self.settings.get(name, default)
        if not (isinstance(value, int | float) and 0 < value <= most):
            raise DataError(f"The connection's {name} must be a number above 0, up to {most:,}.")
        return value

    @cached_property
    def _url(self) -> "URL":
        from sqlalchemy import URL, exc, make_url  # Slow to import, and files do not need it.

        given = self.settings
        try:
            if "url" in given:
                url = make_url(given["url"])
                return url if url.password else url.set(password=given.get("password") or None)
            return URL.create(
                "+".join(filter(None, [given["dialect"], given.get("driver")])),
                given.get("username"),
                given.get("password"),
                given.get("host"),
                int(given["port"]) if "port" in given else None,
                given.get("database"),
                given.get("query", {}),
            )
        except (exc.ArgumentError, LookupError, TypeError, ValueError):
            raise DataError(
                "The database's address cannot be read. Give a URL like "
                "postgresql://user@host/database or sqlite:///shop.db."
            ) from None

    @property
    def _kind(self) -> str:
        return self._url.get_backend_name().replace("mariadb", "mysql")

    def is_in_file(self, path: Path) -> bool:
        """Whether this is the database's own file."""
        file = Path((self._url.database or "").removeprefix("file:"))
        return self._url.host is None and path.exists() and file.is_file() and path.samefile(file)

    @cached_property
    def engine(self) -> "Engine":
        from sqlalchemy import NullPool, create_engine, exc

        url, driver = self._url, _DRIVERS.get(self._kind)
        if self._kind == "sqlite":
            url = _read_only_file(url)
        elif url.drivername in ("mysql", "mariadb") and not find_spec("MySQLdb"):
            url = url.set(drivername=f"{url.drivername}+pymysql")
        # Each query has a connection of its own, so that nothing stays open between them.
        options = {
            name: dict(value) if isinstance(value, Mapping) else value
            for name, value in self.settings.get("create_engine_kwargs", {}).items()
            if name not in ("pool_size", "max_overflow", "pool_timeout", "pool_use_lifo")
        }
        try:
            return create_engine(url, **options | {"poolclass": NullPool})
        except (ImportError, exc.NoSuchModuleError) as error:
            missing = getattr(error, "name", None)
            if driver and missing in (None, driver.module) and not find_spec(driver.module):
                raise DataError(
                    f"The driver for {SPELLINGS[self._kind].title} is not installed. Install it "
                    f'with: pip install "{driver.package}"'
                ) from None
            needed = f"the module '{missing}'" if missing else "a SQLAlchemy driver of that name"
            raise DataError(
                f"An address that begins with {url.drivername}:// needs {needed}, which is not "
                "installed. Install it, or correct the address."
            ) from None
        except Exception:  # Each driver raises its own, and may quote the address.
            raise DataError("The driver does not accept the connection's settings.") from None

    @cached_property
    def spelling(self) -> Spelling:
        if self._kind in SPELLINGS:
            return SPELLINGS[self._kind]
        dialect = self.engine.dialect
        names = dialect.identifier_preparer
        quote = names.quote if dialect.requires_name_normalize else names.quote_identifier
        # Queries are run without parameters, so a percent sign needs no doubling.
        percent = names.quote_identifier("%")[1:-1]
        return Spelling(dialect.name, lambda name: quote(name).replace(percent, "%"))

    def limited(self, query: str, rows: int) -> str:
        """The query's first rows, in the engine's own words for that."""
        from sqlalchemy import literal_column, select, text

        outer: Any = select(literal_column("*")).select_from(text(_INNER_QUERY)).limit(rows)
        words = str(outer.compile(self.engine, compile_kwargs={"literal_binds": True}))
        return words.replace(_INNER_QUERY, f"({query}) first_rows")

    def restrict(self, connection: "Connection", must_stop: Callable[[], bool]) -> None:
        """Have the engine itself refuse writes, and end a query at the time limit."""
        milliseconds = max(1, round(1000 * self.timeout))
        statements = []
        if self._kind == "sqlite":
            file: Any = connection.connection.driver_connection
            file.set_progress_handler(must_stop, 100_000)
        elif self._kind == "postgresql":
            statements = [
                "SET TRANSACTION READ ONLY",
                f"SET LOCAL statement_timeout = {milliseconds}",
                "SET LOCAL DateStyle = ISO",
            ]
        elif self._kind == "mysql":
            statements = [
                "SET SESSION TRANSACTION READ ONLY",
                f"SET SESSION max_statement_time = {milliseconds / 1000}"
                if getattr(connection.dialect, "is_mariadb", False)
                else f"SET SESSION max_execution_time = {milliseconds}",
            ]
        elif self._kind == "trino":
            statements = [f"SET SESSION query_max_run_time = '{milliseconds}ms'"]
        for statement in statements:
            connection.exec_driver_sql(statement).close()

    def without_secrets(self, message: str) -> str:
        """A driver's message, less every part of the address and the settings."""
        url, options = self._url, self.settings.get("create_engine_kwargs", {})
        secrets = _texts_in([url.password, url.username, url.host, url.query, options])
        for secret in sorted(secrets, key=len, reverse=True):
            # A short name, like 'db', is also part of ordinary words.
            pattern = re.escape(secret) if len(secret) > 5 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            message = re.sub(pattern, "…", message)
        return message


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(part)


def _read_only_file(url: "URL") -> "URL":
    """SQLite would otherwise create a file that is not there."""
    file = url.database or ""
    if not (file.startswith("file:") and "uri" in url.query):
        if not Path(file).is_file():
            raise DataError(
                "The SQLite file is not there. Give sqlite:///shop.db for a file in the working "
                "folder, or sqlite:////data/shop.db for a full path."
            )
        file = Path(file).resolve().as_uri()
    return url.create(url.drivername, database=file, query={**url.query, "mode": "ro", "uri": "1"})
