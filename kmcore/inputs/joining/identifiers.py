"""Which rows of two tables are about the same person."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Ints
from kmcore.inputs.text.cells import Cells, encode, stand_for_nothing

NOBODY = -1
_AS_A_NUMBER = r"^\d+[.,]0+$|^\d{1,3}(,\d{3})+$"
_ROUNDED = r"^\d([.,]\d+)?[eE]\+\d+$"
_TOTALS = ("Total", "total", "TOTAL", "Totals", "Grand Total", "Grand total")
_MOST_SLIPS = 0.01
"""Where more identifiers than this differ only in spelling, spelling tells people apart."""


class Matches(NamedTuple):
    """People are numbered by the main table's distinct identifiers."""

    of_main: Ints
    of_other: Ints
    """For each row, its person or NOBODY."""
    people: int
    respelled: int
    """How many of the other table's identifiers matched only when spelling was ignored."""


def match(main: Cells, other: Cells) -> Matches:
    """Identifiers match as they are written or else, if that is just one person, loosely."""
    (main_codes, people), (other_codes, names) = main.identities, other.encoded
    is_someone = ~_name_nobody(people)
    person = _places(names, people)
    if len(missed := np.flatnonzero(person == NOBODY)):
        person[missed] = _loose_places(names.take(missed), people)
    person[~np.append(is_someone, False)[person]] = NOBODY
    respelled = int(np.count_nonzero(person[missed] != NOBODY))
    of_main = np.where(is_someone[main_codes], main_codes, NOBODY)
    return Matches(of_main, person[other_codes], len(people), respelled)


def loose(names: pa.Array, keep_case: bool = False) -> pa.Array:
    """Without what typing and spreadsheets change: case, spaces, leading zeros and '.0'."""
    names = pc.utf8_trim(names if keep_case else pc.utf8_lower(names), "'=\"#")
    for space in " \u00a0":
        names = pc.replace_substring(names, space, "")
    if (is_number := np.asarray(pc.match_substring_regex(names, _AS_A_NUMBER))).any():
        grouped = pc.replace_substring_regex(names.filter(is_number), r",(\d{3})", r"\1")
        whole = pc.replace_substring_regex(grouped, r"[.,]0+$", "")
        names = pc.replace_with_mask(names, is_number, whole)
    unpadded = pc.utf8_lpad(pc.utf8_ltrim(names, "0"), 1, "0")
    return pc.if_else(pc.ascii_is_decimal(names), unpadded, names)


def are_rounded(names: pa.Array) -> Bools:
    """A spreadsheet writes a long number as 1.23E+15, which many people then share."""
    found = np.array(pc.match_substring(names, "+"), bool)
    found[found] = np.asarray(pc.match_substring_regex(names.filter(found), _ROUNDED))
    return found


def are_totals(names: pa.Array) -> Bools:
    return np.asarray(pc.is_in(names, pa.array(_TOTALS)))


def _name_nobody(names: pa.Array) -> Bools:
    return stand_for_nothing(names) | are_rounded(names) | are_totals(names)


def _places(names: pa.Array, among: pa.Array) -> Ints:
    return np.array(pc.index_in(names, among).fill_null(NOBODY), np.int32)


def _loose_places(names: pa.Array, people: pa.Array) -> Ints:
    for keep_case in (False, True):
        codes, keys = encode(loose(people, keep_case))
        if len(people) - len(keys) <= _MOST_SLIPS * len(people):
            person = np.full(len(keys) + 1, NOBODY, np.int32)
            person[codes] = np.arange(len(people))
            person[:-1][np.bincount(codes, minlength=len(keys)) > 1] = NOBODY
            return person[_places(loose(names, keep_case), keys)]
    return np.full(len(names), NOBODY, np.int32)
