"""Reduce rows of people to counts at each distinct time."""

import numpy as np
from numpy.typing import NDArray

from kmcore.amounts import Amounts
from kmcore.arrays import Bools, Floats, Ints, Times, pieces
from kmcore.counts import TIE_TOLERANCE, Counts, pool, starts_new_time
from kmcore.immutable import read_only


def count_rows(duration: Times, event: Bools, entry: Floats | None, count: Floats | None) -> Counts:
    """Count rows that are known to be valid, at least one of them with someone in it."""
    counts = _counts(*_tally(duration, event, count))
    if entry is None:
        return counts
    late = entry > 0 if count is None else (entry > 0) & (count > 0)
    if not late.any():
        return counts
    time, entered, nobody = read_only(
        _tally(entry[late], np.ones(late.sum(), bool), None if count is None else count[late])
    )
    return pool([counts, Counts(time, entered, nobody, nobody)])


def count_whole_times_by_code(
    duration: Times, event: Bools, codes: Ints, kinds: int
) -> dict[int, Counts] | None:
    """One person a row, all codes in one pass. None unless a slot for each whole time pays."""
    span = int(duration.max(initial=0)) + 1
    if not len(duration) or (duration[:64] % 1).any() or span * (kinds + 1) > len(duration):
        return None
    sums = np.zeros((kinds + 1, span, 2))  # The first block takes the negative codes.
    for rows in pieces(len(duration)):
        slot = duration[rows].astype(np.intp)
        if (slot != duration[rows]).any():
            return None
        slot += (np.maximum(codes[rows], -1).astype(np.intp) + 1) * span
        np.add.at(sums.reshape(-1), slot + slot + event[rows], 1.0)
    return {code: _counts(*_used(part)) for code, part in enumerate(sums[1:]) if part.any()}


def _counts(time: Floats, events: Floats, censored: Floats) -> Counts:
    no_entries: Floats = np.ndarray(time.shape, float, bytes(8), strides=(0,))  # One shared zero.
    return Counts(read_only(time), no_entries, read_only(events), read_only(censored))


def _used(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """Of slots 2 * time + flag: the times that have any, with the flagged and the others."""
    others, flagged = sums.reshape(-1, 2).T
    used = np.flatnonzero(others + flagged)
    return used.astype(float), flagged[used], others[used]


def place_amounts(
    time: Floats,
    duration: Times,
    event: Bools,
    entry: Floats | None,
    count: Floats | None,
    weight: Floats,
) -> Amounts:
    """Valid rows with their weights, on the steps of the counts that were made of them."""
    count = np.ones(len(weight)) if count is None else count
    held = weight * count > 0
    rows = np.s_[:] if held.all() else np.flatnonzero(held)

    def steps_up_to(times: Times) -> Ints:
        # Searching in order stays within the cache, which repays the sort on a long curve.
        order = np.argsort(times) if len(time) > 50_000 else np.s_[:]
        steps = np.empty(len(times), np.intp)
        steps[order] = np.searchsorted(time, times[order] * (1 + TIE_TOLERANCE), side="right")
        return steps

    last = steps_up_to(duration[rows]) - 1
    first = np.zeros_like(last)
    if entry is not None:
        first = np.where(entry[rows] > 0, np.minimum(steps_up_to(entry[rows]), last), 0)
    return Amounts(len(time), first, last, event[rows], weight[rows], count[rows])


def _tally(time: Times, flag: Bools, weight: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Distinct times, with the weight of the flagged rows and of the others at each."""
    if (sums := _whole_number_sums(time, flag, weight)) is not None:
        return _used(sums)
    return _sorted_tally(np.asarray(time, float), flag, weight)


def _sorted_tally(
    time: Floats, flag: Bools, weight: Floats | None
) -> tuple[Floats, Floats, Floats]:
    if weight is None:
        # Non-negative floats sort as their bits do. The sign bit's place is free to carry the
        # flag along, and a plain sort is several times faster than an argsort.
        key = time.view(np.uint64) << np.uint64(1)
        key |= flag
        key.sort()
        key, weight = _runs(key)
        flagged = np.bitwise_and(key, 1, out=np.empty(len(key)), casting="unsafe")
        key >>= np.uint64(1)
        if weight is not None:
            flagged *= weight
        time, others = key.view(float), (1 if weight is None else weight) - flagged
    else:
        order = np.flatnonzero(weight)
        order = order[np.argsort(time[order])]
        time, weight = time[order], weight[order]
        flagged = weight * flag[order]
        others = weight - flagged
    is_new = starts_new_time(time)
    if is_new.all():
        return time, flagged, others
    repeats = np.flatnonzero(~is_new)
    step_of_repeat = repeats - np.arange(1, len(repeats) + 1)

    def merged(column: Floats) -> Floats:
        firsts = column[is_new]
        np.add.at(firsts, step_of_repeat, column[repeats])
        return firsts

    return time[is_new], merged(flagged), merged(others)


def _runs(ascending: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], Floats | None]:
    """Where most values repeat, as months between dates do: each once, and how often it came."""
    middle = ascending[len(ascending) // 2 :][:64]
    if 2 * len(np.unique(middle)) >= len(middle):
        return ascending, None
    lasts = np.flatnonzero(np.append(ascending[1:] != ascending[:-1], True))
    return ascending[lasts], np.diff(lasts, prepend=-1).astype(float)


def _whole_number_sums(time: Times, flag: Bools, weight: Floats | None) -> Floats | None:
    """The weight in slot 2 * time + flag, if times are whole and a slot for each beats sorting."""
    if (time[:64] % 1).any() or (last := time.max()) > 2 * len(time) + 10_000:
        return None
    sums = np.zeros(2 * int(last) + 2)
    for rows in pieces(len(time)):
        whole = time[rows].astype(np.intp, copy=False)
        if time.dtype == float and (whole != time[rows]).any():
            return None
        slot = whole + whole
        slot += flag[rows]
        np.add.at(sums, slot, 1.0 if weight is None else weight[rows])
    return sums


def rows_by_code(codes: Ints, kinds: int) -> list[Ints]:
    """For each code from 0 to kinds - 1, the rows that carry it. Negative codes are left out."""
    # Small integers sort by radix.
    small = codes.astype(np.min_scalar_type(-kinds - 1), copy=False)
    order = np.argsort(small, kind="stable")
    edges = np.searchsorted(small[order], np.arange(kinds, dtype=small.dtype))
    return list(np.split(order, edges)[1:])
