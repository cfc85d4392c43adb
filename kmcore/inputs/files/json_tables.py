"""JSON as a table of text: records, a record on each line, or one of pandas' layouts."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any

import pyarrow as pa

from kmcore.errors import DataError
from kmcore.inputs.files import limits
from kmcore.inputs.files.headers import is_header, is_value
from kmcore.inputs.table import Table, typed_table

_OPENING = re.compile(rb'\s*(\{\s*("[^"\n]*"\s*:|\}\s*$)|\[\s*(\{\s*["}]|\[|\]\s*$))')
_LINE_ENDS = {
    "},": re.compile(r"\}(?=[ \t\r]*\n\s*\{)"),
    "],": re.compile(r"\](?=[ \t\r]*\n\s*\[)"),
}
# Numbers stay as they were written, so that long identifiers keep every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_WORDS = {None: "", True: "true", False: "false"}
_NO_TABLE = (
    "The JSON holds no table. Give a list of records, "
    'such as [{"months": 3, "churned": true}], or one record on each line.'
)

Column = tuple[str, list[Any]]


def is_json(text: bytes) -> bool:
    return _OPENING.match(text) is not None


def read_json(text: bytes) -> Table:
    limits.require_within(text.count(b"{") + text.count(b"["), limits.MAX_ROWS, "records")
    limits.require_within(text.count(b","), limits.MAX_SHEET_CELLS, "values")
    try:
        documents = _documents(text.decode())
        columns = list(_flat(_columns(documents[0] if len(documents) == 1 else documents)))
        plain = [(name, texts) for name, values in columns if (texts := _texts(values)) is not None]
        "".join(name for name, _ in plain).encode()  # JSON can spell half a character.
    except json.JSONDecodeError as error:
        raise DataError(
            f"The JSON breaks off or has a mistake at line {error.lineno - 1}, character "
            f"{error.colno}. Export it again, or as CSV."
        ) from None
    except (RecursionError, UnicodeError):
        raise DataError(_NO_TABLE) from None
    if not plain or len({len(texts) for _, texts in plain}) > 1:
        raise DataError(_NO_TABLE)
    limits.require_extent(len(plain[0][1]), len(plain))
    return typed_table(plain, nested=len(columns) - len(plain))


def _documents(text: str) -> list[Any]:
    """A record on each line is read as one list, so that all records share their keys."""
    for with_comma, line_end in _LINE_ENDS.items():
        text = line_end.sub(with_comma, text)
    return list(_DECODER.decode(f"[\n{text}]"))


def _all(values: Iterable[Any], kind: type) -> bool:
    return set(map(type, values)) == {kind}


def _columns(document: Any) -> list[Column]:
    if isinstance(document, list):
        if _all(document, dict):
            return _from_records(document)
        return _from_lists(document) if _all(document, list) else []
    names, rows = document.get("columns"), document.get("data", document.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and _all(rows, list):
        return _indexed(document.get("index"), _from_rows(names, rows))
    if lists := _record_lists(document):
        if len(lists) > 1:
            raise DataError(
                f"The JSON holds several tables: {', '.join(islice(lists, 10))}. "
                "Give one of them, as a list of records."
            )
        return _from_records(*lists.values())
    if _all(document.values(), list):
        return list(document.items())
    if _all(document.values(), dict):
        return _from_mappings(document)
    return _from_records([document])


def _record_lists(document: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """The lists of records that are nearest to the top, by key."""
    level = [document]
    while level:
        nesting = [one for one in level if set(map(type, one.values())) & {list, dict}]
        members = [member for mapping in nesting for member in mapping.items()]
        if lists := {k: v for k, v in members if isinstance(v, list) and _all(v, dict)}:
            return lists
        level = [value for _, value in members if isinstance(value, dict)]
    return {}


def _from_records(records: list[dict[str, Any]]) -> list[Column]:
    names = dict.fromkeys(chain.from_iterable(records))
    limits.require_extent(len(records), len(names), limits.MAX_SHEET_CELLS)
    return [(name, list(map(dict.get, records, repeat(name)))) for name in names]


def _from_lists(rows: list[list[Any]]) -> list[Column]:
    """The first row may be a header."""
    columns = _from_rows([""] * len(rows[0]), rows)
    top = [[cell if isinstance(cell, str) else "" for cell in row] for row in rows[:30]]
    if not is_header(top[0], top[1:], is_first=True):
        return columns
    return [(name, values[1:]) for name, (_, values) in zip(top[0], columns, strict=True)]


def _from_rows(names: list[Any], rows: list[list[Any]]) -> list[Column]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise DataError(
                f"Row {number} of the JSON has {len(row)} values for {len(names)} columns. "
                "Give each row a value, or null, for every column."
            )
    return [(str(name), list(map(itemgetter(place), rows))) for place, name in enumerate(names)]


def _from_mappings(document: dict[str, dict[str, Any]]) -> list[Column]:
    """pandas' default has columns outside and row labels inside, but it can be the other way."""
    outer, inner = list(document), list(next(iter(document.values())))
    is_even = all(list(mapping) == inner for mapping in document.values())
    if not is_even:
        inner = list(dict.fromkeys(chain.from_iterable(document.values())))
    has_rows_outside = not all(map(is_value, inner[:100])) and (
        all(map(is_value, outer[:100])) or len(outer) > len(inner)
    )
    if has_rows_outside:
        return _indexed(outer, _from_records(list(document.values())))
    limits.require_extent(len(inner), len(outer), limits.MAX_SHEET_CELLS)
    columns = [
        (name, list(mapping.values() if is_even else map(mapping.get, inner)))
        for name, mapping in document.items()
    ]
    return _indexed(inner, columns)


def _indexed(labels: Any, columns: list[Column]) -> list[Column]:
    """With the rows' labels first, unless they only count the rows."""
    if not isinstance(labels, list) or labels == list(map(str, range(len(labels)))):
        return columns
    return [("", labels), *columns]


def _flat(columns: list[Column]) -> Iterator[Column]:
    """A record within a record gives columns like 'plan.name'."""
    waiting, width = columns[::-1], len(columns)
    while waiting:
        name, values = waiting.pop()
        if set(map(type, values)) - {type(None)} != {dict}:
            yield name, values
            continue
        inner = _from_records([value or {} for value in values])
        width += len(inner)
        limits.require_extent(len(values), width, limits.MAX_SHEET_CELLS)
        waiting += [(f"{name}.{key}", theirs) for key, theirs in reversed(inner)]


def _texts(values: list[Any]) -> pa.ChunkedArray | None:
    """None for a column that holds lists or records."""
    kinds = set(map(type, values))
    if kinds & {list, dict}:
        return None
    if kinds != {str}:
        values = list(map(_WORDS.get, values, values))
    return pa.chunked_array([pa.array(values, pa.string())])
