"""From a row for each person and period: when each person came, and when they were gone."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.renewals import note_returns

_NEVER = np.iinfo(np.int32).max
_OFTEN = 0.2


class Presence(NamedTuple):
    first_row: Ints
    first: Ints
    end: Ints
    """The first period in which the person is gone, or else the file's last."""
    left: Bools

    def take(self, people: Bools) -> "Presence":
        return Presence(
            self.first_row[people], self.first[people], self.end[people], self.left[people]
        )


def changes(values: Ints) -> Bools:
    """Where a run of equal values begins."""
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    return begins


def presence(
    context: ReadingContext,
    rows: Ints,
    owner: Ints,
    period: Ints,
    last: int,
    is_gone: Bools,
    amounts: Floats | None,
) -> Presence:
    """`rows` are in order of person and period. The other arrays cover the whole table."""
    has_status = bool(is_gone[rows].any())
    presence_in = ~is_gone[rows] if has_status or amounts is None else amounts[rows]
    if not (is_head := changes(owner[rows]) | changes(period[rows])).all():
        # Someone with several rows in a period is there if they add up to something.
        presence_in = np.add.reduceat(presence_in, np.flatnonzero(is_head), dtype=float)
        rows = rows[is_head]
    live, gone = rows[presence_in > 0], rows[presence_in <= 0]
    if not len(live):
        raise DataError("Nobody is active in any period. Check the status and the amounts.")
    when = period[live]
    firsts = np.flatnonzero(changes(owner[live]))
    lasts = np.append(firsts[1:], len(live)) - 1
    gap = np.diff(when, append=when[-1:])
    gap[lasts] = _NEVER
    people, first, final = owner[live[firsts]], when[firsts], when[lasts]
    rhythm = _rhythm(
        np.minimum.reduceat(gap, firsts), None if amounts is None else amounts[live[firsts]]
    )
    first_of = np.full(int(owner.max()) + 1, _NEVER)
    first_of[people] = first
    said = np.full(len(first_of), _NEVER)
    after_start = gone[period[gone] > first_of[owner[gone]]]
    np.minimum.at(said, owner[after_start], period[after_start])
    ends = {
        "first": np.minimum.reduceat(np.where(gap > 1, when + 1, _NEVER), firsts),
        "final": final + rhythm,
        "status": said[people],
    }
    end = ends[_rule(context, ends, final, rhythm, last, has_status)]
    left = end <= last
    note_returns(
        context, int((end < final).sum()), int(left.sum()), "they still count as having left"
    )
    found = Presence(live[firsts], first, np.minimum(end, last), left)
    return (
        _with_brief_stays(found, gone[first_of[owner[gone]] == _NEVER], owner, period)
        if has_status
        else found
    )


def _rhythm(shortest_gap: Ints, amounts: Floats | None) -> Ints:
    """How many periods a row pays for. With one row, as many as for others who pay the same."""
    gaps = pd.Series(shortest_gap).where(shortest_gap < _NEVER)
    usual = gaps.median() if gaps.notna().any() else 1
    if amounts is not None and gaps.max() > 1:
        gaps = gaps.fillna(gaps.groupby(amounts).transform("median"))
    return gaps.fillna(usual).to_numpy().astype(np.int64)


def _rule(
    context: ReadingContext,
    ends: dict[str, Ints],
    final: Ints,
    rhythm: Ints,
    last: int,
    has_status: bool,
) -> str:
    """Which of the `ends` to go by."""
    usual = "status" if has_status else "first"
    leaves = ends[usual] <= last
    returns = int((ends[usual] < final).sum())
    vanished = int((~leaves & (ends["final"] <= last)).sum())
    is_spaced = np.mean(rhythm > 1) > 0.05
    rule = context.choose("gaps", usual)
    labels = {value: label for label, value in SPECS["gaps"].values}
    answers = [(labels[name], name) for name in (usual, "final")]
    if returns > 1 and (returns >= _OFTEN * leaves.sum() or (is_spaced and not has_status)):
        text = (
            f"{returns:,} people are gone in some period and back in a later one, as with annual "
            "billing or pauses. When has someone left?"
        )
        rule = context.doubt("gaps", text, answers, usual, "final" if is_spaced else None)
    elif has_status and vanished:
        text = (
            f"The rows of {vanished:,} people stop, though no status says that they left. "
            "When has someone left?"
        )
        lists_changes = np.mean(ends["first"] < np.minimum(ends["status"], last)) > 0.5
        answers[1] = ("Also when their rows stop", "final")
        rule = context.doubt("gaps", text, answers, usual, usual if lists_changes else "final")
    if has_status and vanished and rule == "status":
        context.notes.append(f"{vanished:,} whose rows stop count as still there, by their status.")
    context.pins["gaps"] = rule
    return rule


def _with_brief_stays(found: Presence, never_live: Ints, owner: Ints, period: Ints) -> Presence:
    """Someone who first appears after the first period, already gone, came and left in it."""
    rows = never_live[changes(owner[never_live])]
    rows = rows[period[rows] > 0]
    brief = Presence(rows, period[rows], period[rows], np.ones(len(rows), bool))
    return Presence(*(np.concatenate(pair) for pair in zip(found, brief, strict=True)))
