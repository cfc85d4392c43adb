"""A command's input, messages and exit statuses."""

import sys
from pathlib import Path

from kmcore.inputs.files import limits

FAILED, UNSURE = 1, 2


def content_of(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(limits.MAX_BYTES + 1)
    limits.require_size(Path(file).stat().st_size)
    with Path(file).open("rb") as stream:
        return stream.read() if Path(file).is_file() else stream.read(limits.MAX_BYTES + 1)


def say(*lines: str) -> None:
    """Without the control characters by which a file's text could steer the terminal."""
    for line in lines:
        print("".join(c if c.isprintable() else " " for c in line), file=sys.stderr)
