"""Which of a file's tables, or of a workbook's sheets, is meant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.choices import ALL_SHEETS, Question, option
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.files import limits
from kmcore.inputs.stacking import alike_among, stacked, stacked_sheets
from kmcore.inputs.table import Table
from kmcore.inputs.table_candidates import Candidate, Merit

_TOGETHER = 0
_MOST_BUTTONS = 8


def chosen_sheet(sheets: Iterator[Candidate], hidden: Sequence[str]) -> Table | None:
    """The first of a known shape, but counts before shares. Others like it raise a question."""
    seen: list[Candidate] = []
    for sheet in sheets:
        seen.append(sheet)
        if sheet.shape:
            break
    else:
        return _without_a_shape(seen, hidden)
    with suppress(DataError):  # A later sheet that cannot be loaded is no rival.
        seen.extend(sheets)
    if len(seen) == 1:
        return sheet.table
    if sheet.shape == "cohorts" and sheet.merit < Merit.LONG_COUNTS:
        counts = (s for s in seen if s.shape == "cohorts" and s.merit >= Merit.LONG_COUNTS)
        sheet = next(counts, sheet)
    visible = [other for other in seen if other.value not in hidden or other is sheet]
    alike, contenders = alike_among(visible), _rivals(sheet, visible)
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
        together = Candidate(
            _title_of_all(alike, rivals), ALL_SHEETS, stacked_sheets(alike, visible)
        )
        text = "Several sheets list people under like headers. Which should be read?"
        question = _question(text, "sheet", [*rivals, together], sheet)
        return _offering_all(replace(sheet.table, question=question))
    text = "Several sheets could be meant. Which one should be read?"
    if lists := [f"'{rival.label}'" for rival in rivals if rival.lists_people]:
        text += f" To count everyone in {listed(lists, 3, 'or')}, read that one."
    text += " Another sheet can then be added as a second table."
    question = _question(text, "sheet", rivals, sheet)
    return replace(sheet.table, question=question)


def sheets_as_one(sheets: Iterator[Candidate], hidden: Sequence[str]) -> Table:
    visible = [sheet for sheet in sheets if sheet.value not in hidden]
    if not (alike := alike_among(visible)):
        raise DataError("No sheet lists people, so there are none to read as one. Choose a sheet.")
    return _offering_all(stacked_sheets(alike, visible), ALL_SHEETS)


def _without_a_shape(sheets: list[Candidate], hidden: Sequence[str]) -> Table | None:
    """A sheet for each month tells who left only together with the others."""
    visible = [sheet for sheet in sheets if sheet.value not in hidden]
    if len(alike := alike_among(visible)) > 1:
        together = stacked_sheets(alike, visible)
        if recognise(together) == "snapshots":
            return _offering_all(together, ALL_SHEETS)
    return sheets[0].table if sheets else None


def _title_of_all(alike: list[Candidate], rivals: list[Candidate]) -> str:
    if all(rival in alike for rival in rivals):
        return "All of them as one"
    return f"{listed([one.label for one in alike], 3)} as one"


def _offering_all(table: Table, chosen: str | None = None) -> Table:
    options = tuple(
        option("sheet", chosen or one.value, (*one.values, ("All of them as one", ALL_SHEETS)))
        if one.field == "sheet"
        else one
        for one in table.options
    )
    return replace(table, options=options)


def chosen_table(tables: list[Table], chosen: int | None) -> Table:
    """Of those that stand one under another. `chosen` counts from 1."""
    found = [Candidate(_title(table), number, table) for number, table in enumerate(tables, 1)]
    question, together = None, []
    # Judging a table means reading it, which takes too long for hundreds of wide ones.
    is_quick = sum(len(table.names) for table in tables) <= limits.MAX_COLUMNS
    if is_quick and len(alike_among(found)) == len(found):
        together = [Candidate("all of them as one", _TOGETHER, stacked(found))]
    if chosen is None:
        best = max(found, key=lambda one: one.merit) if is_quick else found[0]
        chosen, rivals = int(best.value), _rivals(best, found) if is_quick else found
        if len(rivals) > 1:
            text = f"The file holds {len(tables)} tables. Which one should be read?"
            question = Question(text, "table", guess=best.value)
            if is_quick:
                question = _question(text, "table", [*rivals, *together], best)
    offered = {one.value: one for one in (*found, *together)}
    if chosen not in offered:
        raise DataError(f"There is no table {chosen}. Choose one from 1 to {len(tables)}.")
    table, titles = offered[chosen].table, [(one.label, one.value) for one in offered.values()]
    return replace(
        table,
        options=(*table.options, option("table", chosen, titles)),
        question=question,
        notes=(
            f"The file holds {len(tables)} tables. Read: {offered[chosen].label}.",
            *table.notes,
        ),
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
    best, second, *_ = sorted(rivals, key=lambda rival: -rival.merit)
    is_clear = best.merit > second.merit and not best.may_omit_people
    suggested = best.value if is_clear else None
    if len(rivals) > _MOST_BUTTONS:
        return Question(text, field, suggested=suggested, guess=guess.value)
    return Question(
        text,
        field,
        tuple((rival.label, rival.value) for rival in rivals),
        suggested,
        tuple(rival.outcome for rival in rivals),
        guess.value,
        tuple("Nothing in it says who left" if rival.lists_people else "" for rival in rivals),
    )


def _title(table: Table) -> str:
    names = ", ".join(name[:20] for name in table.names[:3])
    if len(table.names) > 3:
        names += ", …"
    if not len(table):
        return f"no rows ({names})"
    return f"rows {table.row_numbers[0]} to {table.row_numbers[-1]} ({names})"
