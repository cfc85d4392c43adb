"""Throw-away database servers on loopback. Each gives the URL of an empty database."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy

from tests.harness import free_port

USER, PASSWORD = "analyst", "tulip-9Rq"
_AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_RUN_AS = "nobody" if _AS_ROOT else None
"""PostgreSQL and MariaDB refuse to run as root."""


class NotInstalled(Exception):
    pass


def execute(url: str, *statements: str) -> Sequence[Any]:
    """Gives the rows of the last statement."""
    rows: Sequence[Any] = []
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement, None, {"no_parameters": True})
            rows = result.all() if result.returns_rows else []
    return rows


@contextmanager
def sqlite() -> Iterator[str]:
    with _folder(None) as folder:
        yield f"sqlite:///{folder / 'shop.db'}"


@contextmanager
def postgresql() -> Iterator[str]:
    initdb = _program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    port = free_port()
    with _folder(_RUN_AS) as folder:
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        login = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256"]
        _prepare([initdb, "-D", "data", "--no-sync", "--no-locale", "-E", "UTF8", *login], folder)
        settings = [f"-p{port}", "-h127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        url = f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/postgres"
        command = [str(Path(initdb).with_name("postgres")), "-D", "data", *settings]
        with _serving(command, folder, url, _RUN_AS, stop=signal.SIGINT):
            yield url


@contextmanager
def mariadb() -> Iterator[str]:
    server, port = _program("mariadbd", Path("/usr/sbin")), free_port()
    with _folder(_RUN_AS) as folder:
        own = ["--no-defaults", f"--datadir={folder / 'data'}"]
        _prepare([_program("mariadb-install-db"), *own, "--skip-test-db", "--force"], folder)
        (folder / "start.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO '{USER}'@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        (folder / "start.sql").chmod(0o644)
        settings = [
            f"--port={port}",
            "--bind-address=127.0.0.1",
            "--skip-name-resolve",
            f"--socket={folder / 'socket'}",
            f"--init-file={folder / 'start.sql'}",
        ]
        url = f"mysql+pymysql://{USER}:{PASSWORD}@127.0.0.1:{port}/shop"
        with _serving([server, *own, *settings], folder, url, _RUN_AS):
            yield url


@contextmanager
def trino() -> Iterator[str]:
    launcher, port = _program("trino-server"), free_port()
    files = {
        "node.properties": "node.environment=test\nnode.bind-ip=127.0.0.1\n"
        "node.internal-address=127.0.0.1",
        "jvm.config": "-Xmx9G\n-Djdk.attach.allowAttachSelf=true\n-Dfile.encoding=UTF-8",
        "config.properties": f"coordinator=true\nhttp-server.http.port={port}\n"
        f"discovery.uri=http://127.0.0.1:{port}\nquery.max-memory-per-node=5GB",
        "catalog/memory.properties": "connector.name=memory\nmemory.max-data-per-node=3GB",
    }
    with _folder(None) as folder:
        (folder / "catalog").mkdir()
        for name, text in files.items():
            (folder / name).write_text(f"{text}\n")
        # The launcher needs a `python`, and the Java that was installed with it.
        path = [Path(launcher).parent, Path(sys.executable).parent, os.environ["PATH"]]
        environment = {**os.environ, "PATH": os.pathsep.join(map(str, path))}
        command = ["sh", launcher, "run", f"--etc-dir={folder}", f"--data-dir={folder / 'data'}"]
        url = f"trino://{USER}@127.0.0.1:{port}/memory/default"
        with _serving(command, folder, url, None, environment=environment):
            yield url


SERVERS: dict[str, Callable[[], AbstractContextManager[str]]] = {
    "sqlite": sqlite,
    "postgresql": postgresql,
    "mariadb": mariadb,
    "trino": trino,
}


def _program(name: str, *folders: Path) -> str:
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if not found:
        raise NotInstalled(f"{name} is not installed, or not on PATH.")
    return str(Path(found).resolve())


@contextmanager
def _folder(owner: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)
        yield Path(folder)


def _prepare(command: Sequence[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, user=_RUN_AS, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def _serving(
    command: Sequence[str],
    folder: Path,
    url: str,
    user: str | None,
    stop: signal.Signals = signal.SIGTERM,
    environment: Mapping[str, str] | None = None,
) -> Iterator[None]:
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, user=user, env=environment, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 600
        while not _takes_tables(url):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, (folder / "log").read_text()[-3000:]
            time.sleep(0.2)
        yield
    finally:
        process.send_signal(stop)
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _takes_tables(url: str) -> bool:
    try:
        execute(url, "CREATE TABLE ready AS SELECT 1 AS one", "DROP TABLE ready")
    except Exception:  # Each driver has its own way of saying "not yet".
        return False
    return True
