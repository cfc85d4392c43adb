"""One column of text. Whatever is parsed from it is parsed once, and from its distinct values."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs.text import days, numerals, vocabulary
from kmcore.inputs.text.days import Days
from kmcore.safe_csv import unguarded

SAMPLE_ROWS = 400
_ROWS_ENCODED_AT_ONCE = 2_000_000
NO_VALUE = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil"}
    | {"<na>", "#n/a", "\\n", "(null)", "(blank)", "0000-00-00"}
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


def encode(texts: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """Each text's place among the distinct ones, and those."""
    encoded = pc.dictionary_encode(texts)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def _encode_in_parts(texts: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """By last character, as one hash table of millions of identifiers would take a gigabyte."""
    part = encode(pc.binary_slice(texts.cast(pa.binary()), -1, 2**30))[0] % 10
    codes, distinct = np.empty(len(texts), np.int32), list[pa.Array]()
    for number in range(10):
        rows = np.flatnonzero(part == number)
        theirs, found = encode(pick(texts, rows))
        codes[rows] = theirs + sum(map(len, distinct))
        distinct.append(found)
    return codes, pa.concat_arrays(distinct)


def trimmed(texts: pa.Array) -> pa.Array:
    return unguarded(pc.utf8_trim(texts, " \t\r\n\u00a0\u202f\u200b\ufeff\u3000"))


def stand_for_nothing(texts: pa.Array) -> Bools:
    found = np.array(pc.less_equal(pc.binary_length(texts), max(map(len, NO_VALUE))), bool)
    found[found] = np.asarray(pc.is_in(pc.ascii_lower(texts.filter(found)), pa.array(NO_VALUE)))
    return found


def _comparable(texts: pa.Array) -> pa.Array:
    lower = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    return pc.replace_substring_regex(lower, r"\s+", " ")


def _mostly(texts: list[str], test: Callable[[str], bool]) -> bool:
    """Whether three in five of about fifty pass. It stops once that is decided."""
    texts = texts[:: max(1, len(texts) // 50)]
    passed = failed = 0
    for text, times in Counter(texts).items():
        passed, failed = (passed + times, failed) if test(text) else (passed, failed + times)
        if 5 * passed >= 3 * len(texts) or 5 * failed > 2 * len(texts):
            break
    return 5 * passed >= 3 * len(texts) > 0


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
            codes, texts = encode(self.texts)
            filled = np.flatnonzero(~stand_for_nothing(trimmed(texts))[codes])
            return self.at(filled[spread(len(filled))])
        return values

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The sample's distinct values, in lower case."""
        return frozenset(text.casefold() for text in self.sample)

    def mostly(self, test: Callable[[str], bool]) -> bool:
        return _mostly(self.sample, test)

    @cached_property
    def holds_numbers(self) -> bool:
        return self.mostly(numerals.looks_numeric)

    @property
    def holds_whole_numbers(self) -> bool:
        """Three digits after a mark may be thousands."""
        return all(text.removesuffix(".0")[-3:].isdigit() for text in self.sample)

    @cached_property
    def holds_dates(self) -> bool:
        """Most people's end date may well be a word like 'Present'."""
        if self.mostly(days.looks_like_date):
            return True
        no_end = [
            text
            for text, _ in Counter(self.sample[:50]).most_common(2)
            if vocabulary.NO_END.match(text)
            or vocabulary.STAYING.match(text)
            or days.is_zero_date(text)
        ]
        others = (text for text in self.sample if text not in no_end)
        return bool(no_end) and Cells.of(others).mostly(days.looks_like_date)

    @cached_property
    def holds_date_numbers(self) -> bool:
        """Spreadsheet day numbers or Unix times, of which 0 is none."""
        return _mostly(
            [text for text in self.sample if text.strip("0.")], days.looks_like_date_number
        )

    @cached_property
    def _near_unique(self) -> bool:
        return len(self) > 10 * SAMPLE_ROWS and len(self.kinds) > 0.97 * len(self.sample) > 100

    @cached_property
    def encoded(self) -> tuple[Ints, pa.Array]:
        """Codes and distinct trimmed texts."""
        is_vast = len(self) > _ROWS_ENCODED_AT_ONCE and self._near_unique
        codes, raw = _encode_in_parts(self.texts) if is_vast else encode(self.texts)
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
        merged, keys = encode(_comparable(texts))
        if len(keys) == len(texts):
            return codes, texts
        by_use = np.argsort(-np.bincount(codes, minlength=len(texts)), kind="stable")
        _, commonest = np.unique(merged[by_use], return_index=True)
        return merged[codes], texts.take(by_use[commonest])

    @cached_property
    def are_distinct(self) -> bool:
        """Whether no two cells name the same person. Sorting numbers is quicker than encoding."""
        may_sort = self._near_unique and self.holds_numbers
        if may_sort and (np.diff(np.sort(self._direct_numbers)) > 0).all():
            return True
        return len(self.identities[1]) == len(self)

    @cached_property
    def identities(self) -> tuple[Ints, pa.Array]:
        """Codes and names of people. Case tells identifiers apart, but not e-mail addresses."""
        return self.labelled if self.mostly(lambda text: "@" in text) else self.encoded

    @cached_property
    def lacks_date(self) -> Bools:
        """As `is_empty`, without encoding every timestamp."""
        if not self.holds_dates:
            return (
                self.is_empty | (self.numbers(".") == 0)
                if self.holds_date_numbers
                else self.is_empty
            )
        return stand_for_nothing(self.days.texts)[self.days.codes]

    @cached_property
    def is_empty(self) -> Bools:
        if self._sure_mark:
            empty = np.isnan(self._direct_numbers)
            empty[empty] = stand_for_nothing(trimmed(pick(self.texts, np.flatnonzero(empty))))
            return empty
        codes, texts = self.encoded
        return stand_for_nothing(texts)[codes]

    @cached_property
    def _sure_mark(self) -> str | None:
        """The decimal mark of near-unique fractions, where the sample leaves no doubt of it."""
        if not (self._near_unique and self.holds_numbers):
            return None
        votes = numerals.decimal_votes(pa.array(self.sample))
        return next((mark for mark, n in votes.items() if n == sum(votes.values()) > 20), None)

    @cached_property
    def _direct_numbers(self) -> Floats:
        """Encoding near-unique values first would save nothing."""
        mark, parts = self._sure_mark or ".", []
        for chunk in self.texts.chunks:
            plain = numerals.cast_plain(chunk, mark)
            parts.append(numerals.parse_numbers(trimmed(chunk), mark) if plain is None else plain)
        return np.concatenate(parts)

    @cached_property
    def decimal_votes(self) -> dict[str, int]:
        if self._sure_mark:
            return {".": 0, ",": 0, self._sure_mark: len(self)}
        return numerals.decimal_votes(self.encoded[1])

    def numbers(self, decimal: str) -> Floats:
        if decimal == self._sure_mark:
            return self._direct_numbers
        codes, texts = self.encoded
        return numerals.parse_numbers(texts, decimal)[codes]

    @cached_property
    def days(self) -> Days:
        if not self.holds_dates and self.holds_date_numbers:
            counted = days.from_numbers(self.numbers("."))
            distinct, codes = np.unique(counted, return_inverse=True)
            texts = np.where(np.isnat(distinct), "", distinct.astype(str))
            return Days(codes, pa.array(texts, pa.string()), distinct, distinct)
        # Without the clock, only the few distinct days need parsing.
        if self._near_unique and self.mostly(lambda text: ":" in text):
            return days.parse_days(*Cells(days.without_clock(self.texts)).encoded)
        codes, texts = self.encoded
        merged, distinct = encode(trimmed(days.without_clock(texts)))
        return days.parse_days(merged[codes], distinct)
