"""The saved analysis: a zip of `analysis.json` and the data's own bytes, or the JSON alone."""

import io
import json
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from kmcore import DataError
from kmcore.grouping import MAX_GROUPS
from kmcore.inputs.files.limits import MAX_BYTES, MAX_COLUMNS
from kmdash.analysis.migrations import (
    READER,
    VERSION,
    Json,
    migrated,
    on_its_own_table,
    with_its_curve,
    with_its_guesses,
)
from kmdash.analysis.settings import LARGEST_SETTING, Analysis, Data, Source, View

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT, SUFFIX = "kmdash analysis", ".kmdash"
NOTICE = "This file contains the data itself, every row of it. Share it as you would the data."
_SETTINGS, _DATA, _SECOND = "analysis.json", "data", "second data"
_LARGEST = {_SETTINGS: 100 * 2**20, _DATA: MAX_BYTES, _SECOND: MAX_BYTES}
_LONGEST_LIST = 200


def dump(analysis: Analysis) -> bytes:
    if analysis.data.source.is_left_out:
        return f"{json.dumps(to_json(analysis), indent=1)}\n".encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_SETTINGS, json.dumps(to_json(analysis) | {"notice": NOTICE}, indent=1))
        archive.writestr(_DATA, analysis.data.source.data)
        if second := analysis.data.sources.get("second.source"):
            archive.writestr(_SECOND, second.data)
    return file.getvalue()


def is_saved(source: Source) -> bool:
    """By its name, or, if it was renamed, by how it begins."""
    return (
        source.name.lower().endswith(SUFFIX)
        or source.data.startswith(_SETTINGS.encode(), 30)
        or f'"format": "{FORMAT}"'.encode() in source.data[:50]
    )


def load(file: bytes) -> Analysis:
    message = (
        "This saved analysis is damaged and cannot be opened. Try another copy of it, or "
        "upload the original data."
    )
    if file.lstrip(BOM_UTF8).lstrip().startswith(b"{"):
        with refusing_damage(message):
            return from_json(json.loads(file[: _LARGEST[_SETTINGS]])).set(
                "source.is_left_out", True
            )
    with refusing_damage(message), zipfile.ZipFile(io.BytesIO(file)) as archive:
        content = json.loads(_entry(archive, _SETTINGS))
        analysis, data = from_json(content), _entry(archive, _DATA)
        if "second.source" in analysis.data.sources:
            analysis = analysis.set("second.source.data", _entry(archive, _SECOND))
        if content["version"] == 1:
            content["analysis"] = on_its_own_table(content["analysis"], data, analysis.data.choices)
            return with_its_curve(from_json(content).set("source.data", data))
        source = replace(analysis.data.source, data=data, is_left_out=False)
    return as_it_was_read(analysis.set("source", source), content)


def as_it_was_read(analysis: Analysis, content: Json) -> Analysis:
    """`analysis` has its data, and `content` is what it was made from."""
    return analysis if content.get("reader") == READER else with_its_guesses(analysis)


def to_json(analysis: Analysis) -> Json:
    """Everything but the data's bytes."""
    of_source = {"source": {"data", "token"}}
    bulk: Json = {"data": of_source | {"second": of_source}}
    settings = schema().dump_python(analysis, mode="json", exclude=bulk)
    return {"format": FORMAT, "version": VERSION, "reader": READER, "analysis": settings}


def from_json(content: Json) -> Analysis:
    """The analysis, without the data's bytes. Call it within `refusing_damage`."""
    if content["format"] != FORMAT or content["version"] < 1:
        raise ValueError(content["format"])
    if content["version"] > VERSION:
        raise DataError(
            f"This analysis was saved by a newer release (format {content['version']}; "
            f"this one reads up to {VERSION}). Upgrade kmdash to open it."
        )
    settings = migrated(content["analysis"], content["version"])
    data = _with_empty_source(settings["data"])
    if data.get("second") and data["second"].get("source"):
        data["second"] = _with_empty_source(data["second"])
    text = json.dumps(settings | {"data": data}, allow_nan=False)
    analysis = schema().validate_json(text, strict=True)
    if not _is_within_limits(analysis):
        raise ValueError(_SETTINGS)
    return analysis


def _with_empty_source(settings: Json) -> Json:
    return settings | {"source": settings["source"] | {"data": ""}}


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """Whatever a damaged file makes the readers raise becomes a DataError with this message."""
    try:
        yield
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        OverflowError,
        LookupError,
        AttributeError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise DataError(message) from None


def _is_within_limits(analysis: Analysis) -> bool:
    """Whether the dashboard could have made these settings. Others might exhaust or crash it."""
    return (
        len({pin.id for pin in analysis.pins}) == len(analysis.pins)
        and _data_is_within_limits(analysis.data)
        and all(map(_view_is_within_limits, analysis.views))
    )


def _data_is_within_limits(data: Data) -> bool:
    choices, all_edits = data.choices, [data.edits, *([data.second.edits] if data.second else [])]
    rows = [row for edits in all_edits for row in (*edits.cells, *edits.added, *edits.deleted)]
    for day in filter(None, [choices.as_of, choices.recorded_since]):
        date.fromisoformat(day)
    return (
        all(abs(size) <= LARGEST_SETTING for _, size in choices.sizes or ())
        and all(0 < row < 2**31 for row in rows)
        and all(len(edits.columns) <= MAX_COLUMNS for edits in all_edits)
        and (choices.inactive_after is None or 1 <= choices.inactive_after <= 100_000)
    )


def _view_is_within_limits(view: View) -> bool:
    display, splits = view.display, view.splits or ()
    lists = [display.milestones, display.moments, display.picked, *(s.edges for s in splits)]
    return (
        all(len(values) <= _LONGEST_LIST for values in [*lists, view.filters])
        and all(abs(edge) <= LARGEST_SETTING for split in splits for edge in split.edges)
        and all(split.quantiles is None or 2 <= split.quantiles <= MAX_GROUPS for split in splits)
    )


def _entry(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(name)  # The other methods unpack without bound.
    if entry.file_size > _LARGEST[name]:
        raise DataError(
            f"This saved analysis unpacks to over the limit of {_LARGEST[name] // 2**20} MB."
        )
    with archive.open(entry) as packed:
        return packed.read(entry.file_size + 1)  # Reaching the end checks the checksum.


@cache
def schema() -> "TypeAdapter[Analysis]":
    from pydantic import TypeAdapter  # Slow to import, and the first chart does not need it.

    return TypeAdapter(Analysis)
