"""Settings that are typed as text: lists of numbers, and the sizes of cohorts."""

import re
from collections.abc import Sequence

from kmcore import DataError
from kmdash.analysis.settings import LARGEST_SETTING

MOST_NUMBERS = 24
_WITH_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,.'\s](?=\d{3}\b)")


def typed_numbers(text: str, least: float) -> tuple[float, ...]:
    """The distinct numbers, ascending. "90, 1,200" is two numbers, and so is "30,90"."""
    pieces = re.split(r"\s*;\s*|,?\s+", text.strip())
    try:
        numbers = sorted({number for piece in pieces for number in _numbers(piece, len(pieces))})
        if len(numbers) <= MOST_NUMBERS and all(least <= n <= LARGEST_SETTING for n in numbers):
            return tuple(numbers)
    except DataError:
        raise
    except ValueError:
        pass
    sign = " of 0 or more" if least == 0 else ""
    raise DataError(f"Type up to {MOST_NUMBERS} numbers{sign} between commas, like 3, 6.5, 1200.")


def _numbers(piece: str, pieces: int) -> list[float]:
    parts = [part for part in piece.split(",") if part]
    if not _WITH_THOUSANDS.fullmatch(piece):
        return [float(part) for part in parts]
    if pieces > 1 or any(part.startswith("0") for part in parts):
        return [float("".join(parts))]
    raise DataError(
        f"“{piece}” could be one number or several. Type {''.join(parts)}, or {', '.join(parts)}."
    )


def typed_sizes(text: str, cohorts: Sequence[str]) -> tuple[tuple[str, int], ...] | None:
    """From a line for each cohort: "January = 1,200", or just the size. None if none is typed."""
    lines = [re.fullmatch(r"(?:(.*)[=\t])?(.*)", line) for line in text.strip().splitlines()]
    pairs = [((line[1] or "").strip(), line[2].strip()) for line in lines if line]
    if not any(size for _, size in pairs):
        return None
    if any(name for name, _ in pairs):
        size_of = dict(pairs)
    elif len(pairs) == len(cohorts):
        size_of = {cohort: size for cohort, (_, size) in zip(cohorts, pairs, strict=True)}
    else:
        raise DataError(f"There are {len(cohorts):,} cohorts. Give a line for each of them.")
    sizes = {cohort: _THOUSANDS_MARK.sub("", size_of.get(cohort, "")) for cohort in cohorts}
    for cohort, size in sizes.items():
        if not (size.isdecimal() and len(size) < 13 and int(size) > 0):
            raise DataError(f"The size of “{cohort}” must be a whole number, like 1200.")
    return tuple((cohort, int(size)) for cohort, size in sizes.items())
