"""The second lesson as HTML: the sum, and the table with the cells in use lit up."""

from html import escape
from typing import NamedTuple

from kmcore.display import counted
from kmdash.learn.steps import Walk, arithmetic, is_too_young
from kmdash.results.groups import Group
from kmdash.wording import capitalised

_MOST_PERIODS, _MOST_COHORTS, _MOST_STEPS = 7, 7, 7


class Cell(NamedTuple):
    text: str
    role: str = ""


class Row(NamedTuple):
    name: str
    cells: list[Cell]
    role: str = ""


def sum_html(walk: Walk, index: int) -> str:
    pieces = "".join(_tag("span", Cell(*piece)) for piece in arithmetic(walk, index))
    return f'<p class="km-sum">{pieces}</p>'


def table_html(walk: Walk, index: int) -> str:
    head, *rows = cohort_rows(walk, index) if walk.cohorts else life_rows(walk, index)
    return (
        f'<div class="km-table km-worksheet"><table><thead>{_row_html(head, "th")}</thead>'
        f"<tbody>{''.join(_row_html(row, 'td') for row in rows)}</tbody></table></div>"
    )


def cohort_rows(walk: Walk, index: int) -> list[Row]:
    """The headings, the cohorts in use, those too young, and the two sums."""
    columns = _window(index + 1, len(walk) + 1, _MOST_PERIODS)
    times = [walk.step(column - 1).time if column else 0.0 for column in columns]
    step, roles = walk.step(index), {index: "there", index + 1: "stayed"}

    def cohort_row(cohort: Group) -> Row:
        young = is_too_young(cohort, step.time)
        cells = [
            Cell("" if is_too_young(cohort, time) else walk.amount(_still_there(cohort, time)))
            for time in times
        ]
        if young:
            return Row(cohort.label, cells, "young")
        lit = [Cell(cell.text, roles.get(at, "")) for at, cell in zip(columns, cells, strict=True)]
        return Row(cohort.label, lit)

    def sum_row(name: str, cohorts: list[Group], role: str = "") -> Row:
        cells = [
            Cell(walk.amount(sum(_still_there(cohort, time) for cohort in cohorts)), roles[column])
            if column in roles
            else Cell("")
            for column, time in zip(columns, times, strict=True)
        ]
        return Row(name, cells, role)

    young = [cohort for cohort in walk.cohorts if is_too_young(cohort, step.time)]
    in_use = [cohort for cohort in walk.cohorts if cohort not in young]
    shown_young = min(len(young), max(2, _MOST_COHORTS - len(in_use)))
    folded = max(0, len(in_use) + shown_young - _MOST_COHORTS)
    rows = [Row(capitalised(walk.words.unit or "time"), [Cell(walk.time_text(t)) for t in times])]
    if folded:
        rows.append(sum_row(counted(folded, "older cohort"), in_use[:folded]))
    rows += map(cohort_row, in_use[folded:] + young[:shown_young])
    if hidden := len(young) - shown_young:
        rows.append(Row(f"{hidden:,} more too young", [Cell("")] * len(times), "young"))
    return [*rows, sum_row("In this step", in_use, "total")]


def life_rows(walk: Walk, index: int) -> list[Row]:
    """The headings, and the steps around this one. Those to come are not yet worked out."""
    headings = ["Lost from view", "There", "Stayed", "Share", "So far"]
    rows = [Row(capitalised(walk.words.unit or "time"), [Cell(text) for text in headings])]
    for place in _window(index, len(walk), _MOST_STEPS):
        step, now, done = walk.step(place), place == index, place <= index
        cells = [
            Cell(walk.amount(walk.dropped_out_before(place))),
            Cell(walk.amount(step.at_risk), "there" if now else ""),
            Cell(walk.amount(step.stayed), "stayed" if now else ""),
            Cell(step.percent(step.ratio) if done else ""),
            Cell(step.percent(step.after) if done else "", "result" if now else ""),
        ]
        rows.append(Row(walk.time_text(step.time), cells, "" if done else "young"))
    return rows


def _still_there(cohort: Group, time: float) -> float:
    return cohort.counts.people * cohort.curve().at(time).value


def _window(middle: int, length: int, most: int) -> range:
    first = max(0, min(middle - most // 2, length - most))
    return range(first, min(length, first + most))


def _row_html(row: Row, tag: str) -> str:
    name = escape(row.name)
    cells = "".join(_tag(tag, cell) for cell in row.cells)
    return f'<tr class="{row.role}"><th title="{name}">{name}</th>{cells}</tr>'


def _tag(tag: str, cell: Cell) -> str:
    return f'<{tag} class="{cell.role}">{escape(cell.text)}</{tag}>'
