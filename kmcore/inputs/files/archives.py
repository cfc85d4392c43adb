"""The one table inside a .gz or a .zip."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.files import limits

ZIP = b"PK\x03\x04"
DAMAGED = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_GZIP, _EMPTY_ZIP = b"\x1f\x8b", b"PK\x05\x06"
_MOST_LAYERS = 3
_OFFICE_PARTS = {"[content_types].xml", "xl/workbook.xml", "content.xml"}
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_NOTES = ("readme", "read_me", "read me", "license", "licence")
_TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".json", ".jsonl", ".ndjson"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz", ".zip"),
)


def unpacked(data: bytes) -> bytes:
    """What an archive holds. Other files, workbooks among them, come back as they are."""
    try:
        for _ in range(_MOST_LAYERS + 1):
            if data.startswith(_GZIP):
                data = _read(gzip.GzipFile(fileobj=io.BytesIO(data)))
            elif data.startswith((ZIP, _EMPTY_ZIP)):
                archive = zipfile.ZipFile(io.BytesIO(data))
                if _OFFICE_PARTS & parts(archive).keys():
                    return data
                member = _only_table(archive)
                limits.require_unpacked(member.file_size, limits.MAX_BYTES)
                data = _read(opened(archive, member))
            else:
                return data
    except DataError:
        raise
    except DAMAGED:
        raise DataError(
            "The archive or workbook is damaged, or has a password. Give the table itself, "
            "saved again as .xlsx or CSV."
        ) from None
    raise DataError("The file is an archive within archives. Unpack it and give the table itself.")


def parts(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """By name, in lower case and with forward slashes."""
    return {part.filename.lower().replace("\\", "/"): part for part in archive.infolist()}


def opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # With the rarer methods, zipfile puts no bound on how much one read unpacks.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError("The zip is packed in an unusual way. Unpack it and give the table itself.")
    return archive.open(member)


def _read(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(2**22):
        content.write(piece)
        limits.require_unpacked(content.tell(), limits.MAX_BYTES)
    return content.getvalue()


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [member for member in archive.infolist() if not _is_litter(member)]
    tables = [member for member in files if _is_named_like_a_table(member)] or files
    if not tables:
        raise DataError("The zip holds no file. Give a table with a header and a row of data.")
    if len(tables) > 1:
        names = listed([member.filename for member in tables], 10)
        raise DataError(f"The zip holds several files: {names}. Unpack it and give one of them.")
    return tables[0]


def _is_litter(member: zipfile.ZipInfo) -> bool:
    path = member.filename.lower().replace("\\", "/")
    *folders, name = path.split("/")
    is_hidden = name.startswith((".", "~$")) or name in _SYSTEM_FILES
    return not name or is_hidden or "__macosx" in folders


def _is_named_like_a_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    return path.suffix in _TABLE_SUFFIXES and path.stem not in _NOTES
