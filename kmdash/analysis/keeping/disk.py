"""Where work is kept, how much of it, and writing it privately and whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from kmcore import DataError

BROWSER_LIMIT, TOTAL_LIMIT = 2 * 2**30, 20 * 2**30
UNFINISHED = "unfinished"
_BLOCK = 4096
_FULL = "The disk is full."


def chosen_home() -> Path | None:
    folder = os.environ.get("KMDASH_HOME")
    return Path(folder).expanduser().absolute() if folder else None


def home() -> Path:
    return chosen_home() or user_data_path("kmdash", appauthor=False)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a browser's folder against other tabs, and against a second server.

    What the disk refuses meanwhile becomes a DataError, which names no path.
    """
    try:
        for level in (folder.parents[1], folder.parent, folder):
            level.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock", mode=0o600):
            yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DataError(_FULL) from None
        raise DataError(f"The folder for kept work cannot be used ({error.strerror}).") from None


def write(folder: Path, files: dict[Path, bytes]) -> None:
    """Write in order to a locked folder. Each file appears whole or not at all."""
    sizes = [(len(content), stat(path).st_size) for path, content in files.items()]
    _require_room(folder, sum(_in_blocks(new) - _in_blocks(old) for new, old in sizes))
    unfinished = folder / UNFINISHED
    for path, content in files.items():
        unfinished.touch(0o600)
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def size_of(folder: Path) -> int:
    return sum(_in_blocks(stat(file).st_size) for file in folder.glob("*"))


def stat(file: Path) -> os.stat_result:
    """All zero for a file that is not there. Another tab may just have deleted it."""
    try:
        return file.stat()
    except OSError:
        return os.stat_result([0] * 10)


def _require_room(folder: Path, growth: int) -> None:
    if growth <= 0:
        return
    if size_of(folder) + growth > BROWSER_LIMIT:
        raise DataError(f"This browser's work would pass its limit of {BROWSER_LIMIT >> 30} GB.")
    if sum(map(size_of, folder.parent.iterdir())) + growth > TOTAL_LIMIT:
        raise DataError(f"All browsers' work would pass the limit of {TOTAL_LIMIT >> 30} GB.")
    if shutil.disk_usage(folder).free < growth:
        raise DataError(_FULL)


def _in_blocks(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK
