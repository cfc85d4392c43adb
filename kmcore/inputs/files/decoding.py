"""Bytes in any encoding on offer become UTF-8."""

import chardet

from kmcore.errors import DataError

ENCODINGS = {
    "UTF-8": "utf-8",
    "ASCII": "ascii",
    "UTF-16": "utf-16",
    "UTF-16 (little-endian)": "utf-16-le",
    "UTF-16 (big-endian)": "utf-16-be",
    "UTF-32": "utf-32",
    "Western (Windows)": "cp1252",
    "Western (Mac)": "mac-roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Japanese": "cp932",
    "Chinese (simplified)": "gb18030",
    "Chinese (traditional)": "big5",
    "Korean": "cp949",
}


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 without a byte order mark, and the encoding that it had."""
    if encoding is None:
        encoding = chardet.detect(
            data,
            include_encodings=ENCODINGS.values(),
            max_bytes=len(data) + 1,
            compat_names=False,
            prefer_superset=False,
        )["encoding"]
    if encoding is None:
        raise DataError("This is not a table. Give a CSV, Excel, ODS, JSON or Parquet file.")
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding.lower()
    except (ValueError, LookupError):
        raise DataError(
            f"The file is not {encoding} text throughout. Choose its encoding, or save it as UTF-8."
        ) from None
