"""The saved analysis: a zip of `analysis.json` and the data's own bytes."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from kmcore import DataError
from kmcore.grouping import MAX_GROUPS
from kmcore.inputs.files.limits import MAX_BYTES, MAX_COLUMNS
from kmdash.analysis.settings import LARGEST_SETTING, Analysis, Source
from kmdash.results.study import Study

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT, VERSION, SUFFIX = "kmdash analysis", 1, ".kmdash"
NOTICE = "This file contains the data itself, every row of it. Share it as you would the data."
_SETTINGS, _DATA = "analysis.json", "data"
_LARGEST = {_SETTINGS: 100 * 2**20, _DATA: MAX_BYTES}
_LONGEST_LIST = 200


def dump(analysis: Analysis) -> bytes:
    settings = _schema().dump_python(analysis, mode="json", exclude={"source": {"data", "token"}})
    content = {"format": FORMAT, "version": VERSION, "notice": NOTICE, "analysis": settings}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_SETTINGS, json.dumps(content, indent=1))
        archive.writestr(_DATA, analysis.source.data)
    return file.getvalue()


def settled(study: Study) -> Analysis:
    """The analysis, such that it gives the same numbers on any later day.

    The as-of date passes over dates in the future, and would move once those had come.
    """
    lifetimes, today = study.reading.lifetimes, np.datetime64("today")
    if lifetimes is not None and lifetimes.from_dates:
        for name in lifetimes.outcome_columns:
            dates = lifetimes.columns[name].dates if name in lifetimes.columns else None
            if dates is not None and (dates > today).any():
                return study.analysis.set("choices.as_of", study.reading.choices.as_of)
    return study.analysis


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
            settings = json.dumps(content["analysis"], allow_nan=False)
            analysis = _schema().validate_json(settings, strict=True)
            if not _is_within_limits(analysis):
                raise ValueError(_SETTINGS)
            return replace(analysis, source=replace(analysis.source, data=_entry(archive, _DATA)))
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        OverflowError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise DataError(
            "This saved analysis is damaged and cannot be opened. Try another copy of it, or "
            "upload the original data."
        ) from None


def _is_within_limits(analysis: Analysis) -> bool:
    """Whether the dashboard could have made these settings. Others might exhaust or crash it."""
    edits, display, splits = analysis.edits, analysis.display, analysis.splits or ()
    choices = analysis.choices
    for day in filter(None, [choices.as_of, choices.recorded_since]):
        date.fromisoformat(day)
    lists = [display.milestones, display.moments, display.picked, *(s.edges for s in splits)]
    numbers = [edge for split in splits for edge in split.edges]
    numbers += [size for _, size in choices.sizes or ()]
    return (
        all(len(values) <= _LONGEST_LIST for values in [*lists, analysis.filters])
        and all(abs(number) <= LARGEST_SETTING for number in numbers)
        and all(split.quantiles is None or 2 <= split.quantiles <= MAX_GROUPS for split in splits)
        and all(0 < row < 2**31 for row in [*edits.cells, *edits.added, *edits.deleted])
        and len(edits.columns) <= MAX_COLUMNS
        and (choices.inactive_after is None or 1 <= choices.inactive_after <= 100_000)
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
def _schema() -> "TypeAdapter[Analysis]":
    from pydantic import TypeAdapter  # Slow to import, and most visits never save.

    return TypeAdapter(Analysis)
