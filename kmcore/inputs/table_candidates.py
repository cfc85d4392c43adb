"""A table or a sheet that could be the one meant, and what speaks for it."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc
from propcache.api import cached_property

from kmcore.inputs.choices import NO_CHOICES, Outcome
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.end_column import end_guess
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.outcomes import agree, outcome_of
from kmcore.inputs.rivals import Trial, trial_of
from kmcore.inputs.table import Table


class Merit(IntEnum):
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
    def merit(self) -> Merit:
        if self.trial is None:
            return Merit.UNKNOWN if len(self.table) else Merit.EMPTY
        taken = self.trial.choices
        if self.shape == "cohorts":
            if taken.scale == "counts":
                return Merit.PEOPLE if taken.layout == "wide" else Merit.LONG_COUNTS
            return Merit.WIDE_SHARES if taken.layout == "wide" else Merit.LONG_SHARES
        if not (taken.duration or taken.start or taken.timestamp or taken.period):
            return Merit.UNKNOWN
        is_direct = self.shape in ("durations", "dates", "snapshots") and not self.may_omit_people
        return Merit.STAYS if is_direct else Merit.PEOPLE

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
        if self.merit != Merit.UNKNOWN:
            return False
        return start_guess(self.table).score >= roles.SURE

    @property
    def has_people(self) -> bool:
        return self.shape in ("dates", "durations", "snapshots") or self.lists_people

    @cached_property
    def bounds(self) -> dict[str, str]:
        """Its start and its end, where their headers are plain."""
        start = start_guess(self.table)
        guesses = {"start": start, "end": end_guess(self.table, start.sure)}
        return {role: g.sure for role, g in guesses.items() if g.sure and g.score == roles.PLAIN}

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
