"""A command's input, messages and exit statuses."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from kmcore.command_line import reading_flags
from kmcore.database import Unsettled
from kmcore.errors import DataError
from kmcore.inputs.files import limits

FAILED, UNSURE = 1, 2


def exit_status(run: Callable[[argparse.Namespace], int], flags: argparse.Namespace) -> int:
    """Runs a command. What stops it becomes a message, never a traceback."""
    try:
        return run(flags)
    except Unsettled as unsettled:
        say(
            unsettled.question.text,
            *reading_flags.ways_to_answer(unsettled.question, unsettled.reading),
        )
        return UNSURE
    except BrokenPipeError:
        # Whoever read the output has enough. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except DataError as error:
        say(f"Error: {error}")
    except OSError as error:
        say(f"Error: {error.filename or 'the output'}: {error.strerror}.")
    except KeyboardInterrupt:
        return 130
    return FAILED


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
