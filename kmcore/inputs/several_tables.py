"""Which of a file's tables, or of a workbook's sheets, is meant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.choices import ALL_SHEETS, NO_CHOICES, Outcome, Question, option
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.files import limits
from kmcore.inputs.outcomes import agree, outcome_of
from kmcore.inputs.rivals import Trial, trial_of
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text.cells import Cells

_TOGETHER = 0
_MOST_BUTTONS = 8


class _Merit(IntEnum):
    EMPTY = 0
    UNKNOWN = 1
    LONG_SHARES = 2
    WIDE_SHARES = 3
    LONG_COUNTS = 4
    PEOPLE = 5
    STAYS = 6
    """The record from which the others are worked out."""


@dataclass(eq=False)
class Candidate:
    label: str
    value: str | int
    table: Table

    @cached_property
    def shape(self) -> str | None:
        return recognise(self.table) if len(self.table) else None

    @cached_property
    def trial(self) -> Trial | None:
        return trial_of(replace(self.table, question=None), self.shape) if self.shape else None

    @cached_property
    def merit(self) -> _Merit:
        if self.trial is None:
            return _Merit.UNKNOWN if len(self.table) else _Merit.EMPTY
        taken = self.trial.choices
        if self.shape == "cohorts":
            if taken.scale == "counts":
                return _Merit.PEOPLE if taken.layout == "wide" else _Merit.LONG_COUNTS
            return _Merit.WIDE_SHARES if taken.layout == "wide" else _Merit.LONG_SHARES
        if not (taken.duration or taken.start or taken.timestamp or taken.period):
            return _Merit.UNKNOWN
        is_direct = self.shape in ("durations", "dates", "snapshots") and not self.may_omit_people
        return _Merit.STAYS if is_direct else _Merit.PEOPLE

    @property
    def may_omit_people(self) -> bool:
        """A log lacks those who never came. Leavers and current staff each lack the others."""
        taken = self.trial.choices if self.trial else NO_CHOICES
        have_all_ended = taken.end and not (taken.event or self.table[taken.end].lacks_date.any())
        lifetimes = self.trial.lifetimes if self.trial else None
        have_all_stayed = lifetimes is not None and not lifetimes.rows.event.any()
        return self.shape == "activity" or bool(have_all_ended) or have_all_stayed

    @property
    def lists_people(self) -> bool:
        """With their starts, but nothing about leaving."""
        if self.merit != _Merit.UNKNOWN:
            return False
        return start_guess(self.table).score >= roles.SURE

    @property
    def outcome(self) -> Outcome | None:
        trial = self.trial
        return outcome_of(trial.lifetimes, trial.scale) if trial and trial.lifetimes else None

    def has_others_than(self, other: "Candidate") -> bool:
        """Whether it is more than an extract of the other, going by the columns that both have."""
        names = [name for name in self.table.names if name in other.table.columns]
        return any(
            np.mean(pc.is_in(self.table[name].encoded[1], other.table[name].encoded[1])) < 0.5
            for name in names
        )

    def agrees_with(self, other: "Candidate") -> bool:
        own, theirs = self.trial, other.trial
        if not (own and theirs and own.lifetimes and theirs.lifetimes):
            return False
        return abs(own.scale / theirs.scale - 1) < 0.05 and agree(own.lifetimes, theirs.lifetimes)


def chosen_sheet(sheets: Iterator[Candidate], hidden: Sequence[str]) -> Table | None:
    """The first of a known shape, but counts before shares. Others like it raise a question."""
    seen: list[Candidate] = []
    for sheet in sheets:
        seen.append(sheet)
        if sheet.shape:
            break
    else:
        return seen[0].table if seen else None
    with suppress(DataError):  # A later sheet that cannot be loaded is no rival.
        seen.extend(sheets)
    if len(seen) == 1:
        return sheet.table
    if sheet.shape == "cohorts" and sheet.merit < _Merit.LONG_COUNTS:
        counts = (s for s in seen if s.shape == "cohorts" and s.merit >= _Merit.LONG_COUNTS)
        sheet = next(counts, sheet)
    visible = [other for other in seen if other.value not in hidden or other is sheet]
    alike, contenders = _alike(visible), _rivals(sheet, visible)
    rivals = [
        other
        for other in visible
        if other is sheet
        or (other in contenders and not other.agrees_with(sheet))
        or (other in alike and sheet in alike and other.has_others_than(sheet))
    ]
    if len(rivals) == 1:
        return sheet.table
    if len(alike) > 1:
        together = Candidate("All of them as one", ALL_SHEETS, _stacked_sheets(alike))
        text = "Several sheets list people under the same headers. Which should be read?"
        question = _question(text, "sheet", [*rivals, together], sheet)
        return _offering_all(replace(sheet.table, question=question))
    text = "Several sheets could be meant. Which one should be read?"
    if lists := [f"'{rival.label}'" for rival in rivals if rival.lists_people]:
        text += f" To count everyone in {listed(lists, 3, 'or')}, read that one."
    text += " Another sheet can then be added as a second table."
    question = _question(text, "sheet", rivals, sheet)
    return replace(sheet.table, question=question)


def sheets_as_one(sheets: Iterator[Candidate], hidden: Sequence[str]) -> Table:
    if not (alike := _alike([sheet for sheet in sheets if sheet.value not in hidden])):
        raise DataError("No sheet lists people, so there are none to read as one. Choose a sheet.")
    return _offering_all(_stacked_sheets(alike), ALL_SHEETS)


def _offering_all(table: Table, chosen: str | None = None) -> Table:
    options = tuple(
        option("sheet", chosen or one.value, (*one.values, ("All of them as one", ALL_SHEETS)))
        if one.field == "sheet"
        else one
        for one in table.options
    )
    return replace(table, options=options)


def _stacked_sheets(sheets: list[Candidate]) -> Table:
    """With a column that names each row's sheet. Each sheet's row numbers get a round start."""
    tables = [sheet.table for sheet in sheets]
    step = 10 ** len(str(max(table.row_numbers[-1] for table in tables)))
    table = _stacked(
        [replace(t, row_numbers=t.row_numbers + place * step) for place, t in enumerate(tables)]
    )
    *_, name = unique_names([*table.names, "Sheet"])
    labels = Cells(pa.chunked_array([pa.repeat(s.label, len(s.table)) for s in sheets]))
    note = (
        f"Read as one: {listed([sheet.label for sheet in sheets], 20)}. Each sheet's row numbers "
        f"are {step:,} higher than those of the one before."
    )
    return replace(table, columns={**table.columns, name: labels}, notes=(note,))


def chosen_table(tables: list[Table], chosen: int | None) -> Table:
    """Of those that stand one under another. `chosen` counts from 1."""
    found = [Candidate(_title(table), number, table) for number, table in enumerate(tables, 1)]
    question, together = None, []
    # Judging a table means reading it, which takes too long for hundreds of wide ones.
    is_quick = sum(len(table.names) for table in tables) <= limits.MAX_COLUMNS
    if is_quick and len(_alike(found)) == len(found):
        together = [Candidate("all of them as one", _TOGETHER, _stacked(tables))]
    if chosen is None:
        best = max(found, key=lambda one: one.merit) if is_quick else found[0]
        chosen, rivals = int(best.value), _rivals(best, found) if is_quick else found
        if len(rivals) > 1:
            text = f"The file holds {len(tables)} tables. Which one should be read?"
            question = _question(text, "table", [*rivals, *together], best)
    offered = {one.value: one for one in (*found, *together)}
    if chosen not in offered:
        raise DataError(f"There is no table {chosen}. Choose one from 1 to {len(tables)}.")
    table, titles = offered[chosen].table, [(one.label, one.value) for one in offered.values()]
    return replace(
        table,
        options=(*table.options, option("table", chosen, titles)),
        question=question,
        notes=(f"The file holds {len(tables)} tables. Read: {offered[chosen].label}.",),
    )


def _rivals(guess: Candidate, candidates: list[Candidate]) -> list[Candidate]:
    """The guess itself is among them."""
    return [
        other
        for other in candidates
        if other is guess
        or (other.merit >= guess.merit and (other.shape or not guess.shape))
        or (guess.may_omit_people and other.lists_people)
    ]


def _question(text: str, field: str, rivals: list[Candidate], guess: Candidate) -> Question:
    if len(rivals) > _MOST_BUTTONS:
        return Question(text, field, guess=guess.value)
    best, second, *_ = sorted(rivals, key=lambda rival: -rival.merit)
    is_clear = best.merit > second.merit and not best.may_omit_people
    return Question(
        text,
        field,
        tuple((rival.label, rival.value) for rival in rivals),
        best.value if is_clear else None,
        tuple(rival.outcome for rival in rivals),
        guess.value,
        tuple("Nothing in it says who left" if rival.lists_people else "" for rival in rivals),
    )


def _alike(candidates: list[Candidate]) -> list[Candidate]:
    """Those that list people under the same headers. Current staff may lack the leavers' date."""
    names = [set(candidate.table.names) for candidate in candidates]
    shared = [
        one
        for one, own in zip(candidates, names, strict=True)
        if sum(other <= own for other in names) > 1
    ]
    of_people = [
        one for one in shared or candidates[:1] if one.shape not in (None, "cohorts", "life-table")
    ]
    if not of_people:
        return []
    widest = max((set(one.table.names) for one in of_people), key=len)
    return [
        candidate
        for candidate, own in zip(candidates, names, strict=True)
        if len(candidate.table) and len(own) > 1 and own <= widest
    ]


def _stacked(tables: list[Table]) -> Table:
    def texts(table: Table, name: str) -> list[pa.Array]:
        own = table[name].texts if name in table.columns else None
        return [pa.repeat("", len(table))] if own is None else own.cast(pa.string()).chunks

    widest = max(tables, key=lambda table: len(table.names))
    columns = {
        name: Cells(pa.chunked_array([chunk for t in tables for chunk in texts(t, name)]))
        for name in widest.names
    }
    return replace(
        widest,
        columns=columns,
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        cautions=tuple(dict.fromkeys(text for table in tables for text in table.cautions)),
        question=None,
    )


def _title(table: Table) -> str:
    names = ", ".join(name[:20] for name in table.names[:3])
    if len(table.names) > 3:
        names += ", …"
    if not len(table):
        return f"no rows ({names})"
    return f"rows {table.row_numbers[0]} to {table.row_numbers[-1]} ({names})"
