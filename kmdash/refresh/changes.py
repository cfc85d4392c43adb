"""What a refresh changed in each headline figure, and what did not carry over."""

import re
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from kmcore import DataError
from kmcore.display import counted, listed
from kmdash.exports.contents import contents
from kmdash.findings.finding import KeyFigure, TextTable
from kmdash.findings.slide import Slide, slide_of
from kmdash.refresh.matching import Match
from kmdash.refresh.renaming import chosen_groups
from kmdash.refresh.values import plain_spelling
from kmdash.results.memo import attempt
from kmdash.results.study import Study

_OPENING_TIME = re.compile(r"^(?:At|By|Over the first|In their first) (?:\w+ )?([\d.,]+\d|\d)")
_TIME = re.compile(r"\d.*")


@dataclass(frozen=True)
class Changes:
    summary: str
    notes: list[str]
    """What did not carry over as it was."""
    tables: list[TextTable]
    """One for each pin or, without pins, for each finding of the report."""


def changes(earlier: Study, match: Match) -> Changes:
    """An earlier analysis without data has no figures to compare with."""
    study, has_data = match.study, not earlier.data.source.is_left_out
    summary = f"“{study.data.source.name}” has {_size(study)}"
    pairs = list(enumerate(_slides(earlier if has_data else None, study), 1))
    notes = _of_the_findings(pairs)
    if has_data:
        name = earlier.data.source.name
        before = "it" if name == study.data.source.name else f"“{name}”"
        summary += f", where {before} had {_size(earlier)}"
        notes += _of_the_file(earlier, study)
    notes += match.notes
    for _, (old, new) in pairs:
        if new.is_told and new.topic.is_by_group and new.study.reading.lifetimes is not None:
            notes += _of_the_groups(old.study if old and old.is_told else None, new.study, earlier)
    tables = [_table(f"{number}. {new.subject}", old, new) for number, (old, new) in pairs]
    return Changes(f"{summary}.", list(dict.fromkeys(notes)), tables)


def _of_the_findings(pairs: list[tuple[int, tuple[Slide | None, Slide]]]) -> list[str]:
    notes, moved, worded = [], [], []
    for number, (old, new) in pairs:
        name = "Pin" if new.study.analysis.pins else "Finding"
        if not new.is_told:
            notes.append(f"{name} {number}: {new.finding.verdict}")
        elif old and old.is_told and _moment(old) != _moment(new):
            moved.append(str(number))
        is_same = old and old.finding.verdict == new.finding.verdict
        if (new.pin.title or new.pin.remark) and not is_same:
            worded.append(str(number))
    if moved:
        notes.append(f"Now read at another time, so not like for like: {listed(moved, 50)} below.")
    if worded:
        pins = f"pin{'s' if len(worded) > 1 else ''} {listed(worded, 50)}"
        notes.append(f"Your own title or remark was written for other figures. Check {pins}.")
    return notes


def _moment(slide: Slide) -> list[str]:
    return _OPENING_TIME.findall(slide.claim)


def _size(study: Study) -> str:
    """The number of rows says little where they are counted."""
    lifetimes = study.reading.lifetimes
    if study.reading.choices.count and lifetimes is not None and lifetimes.rows.count is not None:
        return counted(int(lifetimes.rows.count.sum()), "person", "people")
    return counted(len(study.table), "row")


def _slides(earlier: Study | None, study: Study) -> list[tuple[Slide | None, Slide]]:
    now = contents(study).slides
    if earlier is None or isinstance(held := attempt(contents, earlier), DataError):
        return [(None, slide) for slide in now]
    if study.analysis.pins:
        return list(zip(held.slides, now, strict=True))
    by_topic = {slide.topic.key: slide for slide in now}
    return [
        (old, by_topic.get(old.topic.key) or slide_of(replace(old.pin, view=study.view), study))
        for old in held.slides
    ]


def _of_the_file(earlier: Study, study: Study) -> list[str]:
    notes = []
    second, edited = study.data.second, earlier.data.second
    if earlier.data.edits != study.data.edits or (
        second and edited and second.edits != edited.edits
    ):
        notes.append("Your edits were to the old file's rows, and are not applied to the new one.")
    before, now = (each.reading.lifetimes for each in (earlier, study))
    if before is not None and now is not None and before.as_of and now.as_of:
        old, new = (np.datetime64(day, "D") for day in (before.as_of, now.as_of))
        if new < old:
            notes.append(f"This data ends on {new}, before the old did ({old}). Is it older?")
        elif earlier.data.choices.as_of and new != old:
            notes.append(f"The data ran until {old}, and is now taken to run until {new}.")
    return notes


def _of_the_groups(earlier: Study | None, study: Study, saved: Study) -> list[str]:
    labels, columns = [g.label for g in study.groups], listed(s.column for s in study.splits)
    notes = [
        f"The group “{label}”, which you had chosen, is no longer there."
        for label in chosen_groups(study.view)
        if study.splits and label not in labels and label != study.groups.everyone.label
    ]
    known = set(map(plain_spelling, saved.data.naming.earlier_colours))
    if earlier is None and any(key.startswith(plain_spelling(study.key_of(""))) for key in known):
        # Only the colours of a file without data tell which groups it had drawn.
        new = (one for one in study.drawn if plain_spelling(study.key_of(one.label)) not in known)
        if names := [f"“{line.name}”" for line in new]:
            notes.append(f"New among the groups by {columns}: {listed(names, 6)}.")
    if earlier is None or not study.splits or len(earlier.splits) != len(study.splits):
        return notes
    for was, split in zip(earlier.splits, study.splits, strict=True):
        if was.quantiles and split.edges:
            notes.append(
                f"The bands of {split.column} keep their edges and names, and so may no longer be "
                "of equal size."
            )
    before, now = ([line.name for line in each.lines] for each in (earlier, study))
    for word, some, others in (("New", now, before), ("No longer", before, now)):
        known = set(map(plain_spelling, others))
        if names := [f"“{name}”" for name in some if plain_spelling(name) not in known]:
            notes.append(f"{word} among the groups by {columns}: {listed(names, 6)}.")
    colours = {line.name: line.colour for line in earlier.drawn}
    if any(colours.get(line.name, line.colour) != line.colour for line in study.drawn):
        notes.append(f"The groups by {columns} are spread over their colour scale again.")
    return notes


def _table(title: str, old: Slide | None, new: Slide) -> TextTable:
    now = new.finding.verdict
    if old is None:
        rows = [[figure.label, _figure(figure, figure)] for figure in new.finding.key_figures]
        return TextTable(title, ["", "Now"], [["Headline", now], *rows])
    rows = [["Headline", old.finding.verdict, "The same" if now == old.finding.verdict else now]]
    for pair in _pairs(old.finding.key_figures, new.finding.key_figures):
        named_by = pair[1] or pair[0]
        rows.append([named_by.label, *(_figure(figure, named_by) for figure in pair)])
    return TextTable(title, ["", "Before", "Now"], rows)


def _pairs(before: list[KeyFigure], now: list[KeyFigure]) -> list[tuple[Any, Any]]:
    """Each figure with its earlier self, whose label may name another time. None is no figure."""
    earlier = {_TIME.sub("", figure.label): figure for figure in before}
    if len(earlier) < len(before):  # Only their times tell them apart.
        return list(zip_longest(before, now))
    pairs = [(earlier.pop(_TIME.sub("", figure.label), None), figure) for figure in now]
    return [*pairs, *((figure, None) for figure in earlier.values())]


def _figure(figure: KeyFigure | None, named_by: KeyFigure) -> str:
    """A figure that was read at another time says so."""
    if figure is None:
        return "–"
    aside = [figure.label] if figure.label != named_by.label else []
    aside += [figure.detail.replace(" (", ", ").replace(")", "")] if figure.detail else []
    return f"{figure.value} ({'; '.join(aside)})" if aside else figure.value
