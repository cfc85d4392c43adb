"""One column of text. Whatever is parsed from it is parsed once, and from its distinct values."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs import days, numerals
from kmcore.inputs.days import Days, encode
from kmcore.safe_csv import unguarded

SAMPLE_ROWS = 400
NO_VALUE = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil"}
    | {"<na>", "#n/a", "\\n", "(null)", "(blank)"}
)
"""What stands for nothing where a number, a date or a status belongs. As a label, NA is a name."""


def spread(rows: int, most: int = SAMPLE_ROWS) -> Ints:
    """Up to `most` positions from all over a table, at uneven steps lest the rows have a cycle."""
    if rows <= most:
        return np.arange(rows)
    return np.unique((np.arange(most) * 0.6180339887498949 % 1 * rows).astype(np.intp))


def pick(texts: pa.ChunkedArray, rows: Ints) -> pa.Array:
    """The texts at ascending positions. Arrow's own `take` would first copy the whole column."""
    starts = np.cumsum([0, *map(len, texts.chunks)])
    cuts = np.searchsorted(rows, starts)
    parts = [
        chunk.take(rows[first:last] - start)
        for chunk, start, first, last in zip(texts.chunks, starts, cuts, cuts[1:], strict=False)
        if last > first
    ]
    return pa.concat_arrays(parts) if parts else pa.array([], texts.type)


def trimmed(texts: pa.Array) -> pa.Array:
    return unguarded(pc.utf8_trim(texts, " \t\r\n\u00a0\u202f\u200b\ufeff\u3000"))


def stand_for_nothing(texts: pa.Array) -> Bools:
    return np.asarray(pc.is_in(pc.ascii_lower(texts), pa.array(NO_VALUE)), bool)


class Cells:
    def __init__(self, texts: pa.ChunkedArray) -> None:
        self.texts = texts

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Cells":
        return cls(pa.chunked_array([pa.array(texts, pa.string())]))

    def __len__(self) -> int:
        return len(self.texts)

    def at(self, rows: Ints) -> list[str]:
        """The trimmed texts at ascending positions."""
        return list(trimmed(pick(self.texts, rows)).to_pylist())

    @cached_property
    def sample(self) -> list[str]:
        """Values from all over the column, without those that stand for nothing."""
        values = [text for text in self.at(spread(len(self))) if text.lower() not in NO_VALUE]
        if len(values) < 20 and len(self) > SAMPLE_ROWS:
            filled = np.flatnonzero(~self.is_empty)
            return self.at(filled[spread(len(filled))])
        return values

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The sample's distinct values, in lower case."""
        return frozenset(text.casefold() for text in self.sample)

    def mostly(self, test: Callable[[str], bool]) -> bool:
        values = self.sample[:: max(1, len(self.sample) // 50)]
        return bool(values) and sum(map(test, values)) >= 0.6 * len(values)

    @cached_property
    def holds_numbers(self) -> bool:
        return self.mostly(numerals.looks_numeric)

    @cached_property
    def holds_dates(self) -> bool:
        return self.mostly(days.looks_like_date)

    @cached_property
    def _near_unique(self) -> bool:
        return len(self) > 10 * SAMPLE_ROWS and len(self.kinds) > 0.97 * len(self.sample) > 100

    @cached_property
    def encoded(self) -> tuple[Ints, pa.Array]:
        """Codes and distinct trimmed texts."""
        codes, raw = encode(self.texts)
        clean = trimmed(raw)
        if clean.equals(raw):
            return codes, raw
        merged, distinct = encode(clean)
        return merged[codes], distinct

    @cached_property
    def labelled(self) -> tuple[Ints, pa.Array]:
        """Codes and labels. Spellings that differ in case or spaces take the commonest one."""
        codes, texts = self.encoded
        if self.holds_numbers:
            return codes, texts
        merged, keys = encode(pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s\xa0]+", " "))
        if len(keys) == len(texts):
            return codes, texts
        by_use = np.argsort(-np.bincount(codes, minlength=len(texts)), kind="stable")
        _, commonest = np.unique(merged[by_use], return_index=True)
        return merged[codes], texts.take(by_use[commonest])

    @cached_property
    def identities(self) -> tuple[Ints, pa.Array]:
        """Codes and names of people. Case tells identifiers apart, but not e-mail addresses."""
        return self.labelled if self.mostly(lambda text: "@" in text) else self.encoded

    @cached_property
    def lacks_date(self) -> Bools:
        """As `is_empty`, without encoding every timestamp."""
        if not self.holds_dates:
            return self.is_empty
        return stand_for_nothing(self.days.texts)[self.days.codes]

    @cached_property
    def is_empty(self) -> Bools:
        if self._plain is not None:
            return np.zeros(len(self), bool)
        codes, texts = self.encoded
        return stand_for_nothing(texts)[codes]

    @cached_property
    def _plain(self) -> Floats | None:
        """Near-unique plain numbers are cast directly, as encoding them would save nothing."""
        if self._near_unique and numerals.decimal_votes(pa.array(self.sample))["."]:
            return numerals.cast_plain(self.texts)
        return None

    @cached_property
    def decimal_votes(self) -> dict[str, int]:
        if self._plain is not None:
            return {".": len(self), ",": 0}
        return numerals.decimal_votes(self.encoded[1])

    def numbers(self, decimal: str) -> Floats:
        if decimal == "." and self._plain is not None:
            return self._plain
        codes, texts = self.encoded
        return numerals.parse_numbers(texts, decimal)[codes]

    @cached_property
    def days(self) -> Days:
        if not self.holds_dates and self.mostly(days.looks_like_date_number):
            counted = days.from_numbers(self.numbers("."))
            distinct, codes = np.unique(counted, return_inverse=True)
            texts = np.where(np.isnat(distinct), "", distinct.astype(str))
            return Days(codes, pa.array(texts, pa.string()), distinct, distinct)
        if self._near_unique:
            return days.parse_days(trimmed(self.texts))
        codes, texts = self.encoded
        parsed = days.parse_days(texts)
        return parsed._replace(codes=parsed.codes[codes])
