"""The saved analysis: a zip of `analysis.json` and the data's own bytes."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from kmcore import DataError
from kmdash.analysis import Analysis, Source

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT, VERSION, SUFFIX = "kmdash analysis", 1, ".kmdash"
NOTICE = "This file contains the data itself, every row of it. Share it as you would the data."
_SETTINGS, _DATA = "analysis.json", "data"
_LARGEST = {_SETTINGS: 100_000_000, _DATA: 500 * 2**20}


def dump(analysis: Analysis) -> bytes:
    settings = _schema().dump_python(analysis, mode="json", exclude={"source": {"data", "token"}})
    content = {"format": FORMAT, "version": VERSION, "notice": NOTICE, "analysis": settings}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_SETTINGS, json.dumps(content, indent=1))
        archive.writestr(_DATA, analysis.source.data)
    return file.getvalue()


def is_saved(source: Source) -> bool:
    """By its name, or, if it was renamed, by the first entry of the zip."""
    return source.name.lower().endswith(SUFFIX) or source.data.startswith(_SETTINGS.encode(), 30)


def load(file: bytes) -> Analysis:
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            content = json.loads(_entry(archive, _SETTINGS))
            if content["format"] != FORMAT or content["version"] < 1:
                raise ValueError(content["format"])
            if content["version"] > VERSION:
                raise DataError(
                    f"This analysis was saved by a newer release (format {content['version']}; "
                    f"this one reads up to {VERSION}). Upgrade kmdash to open it."
                )
            content["analysis"]["source"]["data"] = ""
            analysis = _schema().validate_json(json.dumps(content["analysis"], allow_nan=False))
            return replace(analysis, source=replace(analysis.source, data=_entry(archive, _DATA)))
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise DataError(
            "This saved analysis is damaged and cannot be opened. Try another copy of it, or "
            "upload the original data."
        ) from None


def _entry(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _LARGEST[name]:
        raise DataError(
            f"This saved analysis unpacks to over {_LARGEST[name] // 10**6} MB, which is past the limit."
        )
    return archive.read(name)


@cache
def _schema() -> "TypeAdapter[Analysis]":
    from pydantic import TypeAdapter  # Slow to import, and most visits never save.

    return TypeAdapter(Analysis)
