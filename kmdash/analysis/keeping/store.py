"""One browser's kept analyses, on disk.

    <home>/browsers/<hash of the cookie>/<id>.<digest>.json    the saved format's settings
    <home>/browsers/<hash of the cookie>/<digest>.data         the data's own bytes

The digest is in the settings' name, so that even a damaged file tells which data it needs.
With a second table's file there are two digests, joined by a plus sign.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from kmcore import DataError
from kmcore.inputs.choices import ALL_SHEETS
from kmdash.analysis import saved
from kmdash.analysis.keeping import disk
from kmdash.analysis.migrations import VERSION, Json
from kmdash.analysis.second_table import name_of_both
from kmdash.analysis.settings import Analysis, Data

_DECLINED = "do not keep"
_DAMAGED = "This kept analysis is damaged and cannot be opened. Its files are left as they are."


@dataclass(frozen=True)
class Slot:
    """Which analysis on disk, as of which change."""

    id: str
    digest: str = ""
    revision: str | None = None


@dataclass(frozen=True)
class Summary:
    name: str
    used: float
    """When it was last open, in seconds since 1970."""
    size: int
    is_edited: bool = False
    problem: str = ""
    file: str = ""


def new_id() -> str:
    return uuid4().hex[:12]


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def of(cls, cookie: str) -> "Store":
        return cls(disk.home() / "browsers" / hashlib.sha256(cookie.encode()).hexdigest()[:32])

    @property
    def is_keeping(self) -> bool:
        return not disk.stat(self.folder / _DECLINED).st_mode

    def set_keeping(self, keeping: bool) -> None:
        with disk.locked(self.folder):
            if keeping:
                (self.folder / _DECLINED).unlink(missing_ok=True)
            else:
                (self.folder / _DECLINED).touch(0o600)

    def ids(self) -> list[str]:
        """The latest first."""
        files = self._files()
        return sorted(files, key=lambda id: disk.stat(files[id]).st_mtime, reverse=True)

    def has(self, id: str) -> bool:
        return id in self._files()

    def size(self) -> int:
        return disk.size_of(self.folder)

    def summary(self, id: str) -> Summary:
        file = self._files().get(id, self.folder / "missing.missing.json")
        files = [file, *map(self._data_file, _digest_in(file).split("+"))]
        size = sum(disk.stat(each).st_size for each in files)
        summary = Summary("Unreadable analysis", disk.stat(file).st_mtime, size)
        try:
            with saved.refusing_damage(_DAMAGED):
                content = json.loads(file.read_bytes())
                data = saved.from_json(content).data
                name = str(content["name"]) or _usual_name(data)
        except DataError as error:
            return replace(summary, problem=str(error))
        return replace(summary, name=name, is_edited=data.is_edited, file=data.source.name)

    def read(self, id: str) -> tuple[Analysis, Slot]:
        with saved.refusing_damage(_DAMAGED), disk.locked(self.folder):
            file = self._file(id)
            content, digest = json.loads(file.read_bytes()), _digest_in(file)
            analysis = saved.from_json(content)
            for path, part in zip(analysis.data.sources, digest.split("+"), strict=True):
                data = self._data_file(part).read_bytes()
                if hashlib.sha256(data).hexdigest() != part:
                    raise ValueError(part)
                analysis = analysis.set(f"{path}.data", data)
            file.touch()
            slot = Slot(id, digest, content["revision"])
        return saved.as_it_was_read(analysis, content), slot

    def write(self, slot: Slot, analysis: Analysis, is_change: bool = True) -> Slot:
        """Gives a slot with a new id if someone else has written to this one since.

        What is no change, such as another page being open, gives way to theirs instead.
        """
        content, sources = saved.to_json(analysis), analysis.data.sources.values()
        with saved.refusing_damage("These settings are beyond what a saved analysis can hold."):
            saved.from_json(content)
        digest = slot.digest or "+".join(hashlib.sha256(each.data).hexdigest() for each in sources)
        with disk.locked(self.folder):
            present = self._header(slot.id)
            if present.get("revision") != slot.revision and not is_change:
                return slot
            id, name = slot.id, present.get("name", "")
            if present and present["revision"] != slot.revision:
                id, name = new_id(), f"{name or _usual_name(analysis.data)} (copy)"
            revision = uuid4().hex if is_change else slot.revision
            files = {}
            for source, part in zip(sources, digest.split("+"), strict=True):
                data_file = self._data_file(part)
                if not data_file.exists() or (not slot.digest and _digest_of(data_file) != part):
                    files[data_file] = source.data
            content |= {"name": name, "revision": revision}
            files[self.folder / f"{id}.{digest}.json"] = json.dumps(content).encode()
            self._put(files)
        return Slot(id, digest, revision)

    def rename(self, id: str, name: str) -> None:
        with disk.locked(self.folder):
            file = self._file(id)
            with saved.refusing_damage(_DAMAGED):
                content = json.loads(file.read_bytes()) | {"name": name.strip()}
            before = file.stat()
            self._put({file: json.dumps(content).encode()})
            os.utime(file, (before.st_atime, before.st_mtime))

    def delete(self, id: str) -> None:
        with disk.locked(self.folder):
            if file := self._files().get(id):
                file.unlink()
            self._remove_unneeded()

    def _files(self) -> dict[str, Path]:
        """Ids come from addresses, so they are looked up and never made into paths."""
        try:
            return {file.name.partition(".")[0]: file for file in self.folder.glob("*.*.json")}
        except OSError:
            return {}

    def _file(self, id: str) -> Path:
        if file := self._files().get(id):
            return file
        raise DataError("That analysis has been deleted.")

    def _data_file(self, digest: str) -> Path:
        return self.folder / f"{digest}.data"

    def _header(self, id: str) -> Json:
        """Empty if there is no such analysis. An unreadable one counts as someone else's."""
        if not self.has(id):
            return {}
        with suppress(DataError), saved.refusing_damage(_DAMAGED):
            content: Json = json.loads(self._file(id).read_bytes())
            if content["version"] <= VERSION:
                return {"name": str(content["name"]), "revision": content["revision"]}
        return {"revision": "unreadable"}

    def _put(self, files: dict[Path, bytes]) -> None:
        try:
            disk.write(self.folder, files)
        finally:
            self._remove_unneeded()

    def _remove_unneeded(self) -> None:
        (self.folder / disk.UNFINISHED).unlink(missing_ok=True)
        digests = map(_digest_in, self.folder.glob("*.*.json"))
        needed = {part for digest in digests for part in digest.split("+")}
        for file in self.folder.glob("*.data"):
            if file.stem not in needed:
                file.unlink()


def _usual_name(data: Data) -> str:
    sheet = None if data.second or data.choices.sheet == ALL_SHEETS else data.choices.sheet
    return data.naming.title or ", ".join(filter(None, [name_of_both(data), sheet]))


def _digest_in(file: Path) -> str:
    return file.name.split(".")[1]


def _digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
