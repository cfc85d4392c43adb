"""The Excel workbook: every result unrounded, as numbers."""

import io
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from kmcore import DataError
from kmcore.models import MODELS
from kmdash.exports.contents import Contents, contents, unpinned
from kmdash.exports.lettering import ACCENT, SOFT_INK, wrapped
from kmdash.exports.sheet_columns import column_format
from kmdash.exports.sheets import write_cell
from kmdash.figures.text import text_width
from kmdash.findings.provenance import drawn_note
from kmdash.findings.slide import Slide
from kmdash.findings.topics import TOPICS, Topic, applying
from kmdash.results.frames import comparison_frame, fits_frame, log_rank_frame, summary_frame
from kmdash.results.largest_gap import GapSearch
from kmdash.results.life_tables import condensed, life_table
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised

MOST_STEPS = 50_000
"""Life tables longer than this, all together, are condensed."""
CONDENSED_ROWS = 1000
HEADING_ROW = 4

_Sheet = tuple[pd.DataFrame, str]
"""A table, and what its reader needs to know."""
_Source = tuple[str, Slide, Callable[[Study], _Sheet]]
"""A sheet's name, the finding that it belongs to, and what makes it."""


def workbook(study: Study) -> bytes:
    held = contents(study)
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        style = cache(lambda **settings: book.add_format(settings))
        _write_about(book.add_worksheet("About"), style, held)
        for name, slide, make in _pinned(held) if study.analysis.pins else _every_topic(study):
            made = attempt(make, slide.study)
            frame, note = (pd.DataFrame(), str(made)) if isinstance(made, DataError) else made
            if frame.empty and not slide.pin.id and slide.topic.key != "curves":
                continue
            sheet = book.add_worksheet(name)
            title = slide.pin.title.strip() or (slide.finding.title if slide.pin.id else name)
            write_cell(sheet, 0, 0, title, style(bold=True, font_size=14))
            for row, text in enumerate([slide.byline, note, slide.pin.remark], 1):
                write_cell(sheet, row, 0, text or None, style(font_color=SOFT_INK))
            _write_table(sheet, style, frame, slide.study.words)
    return file.getvalue()


def _pinned(held: Contents) -> list[_Source]:
    return [
        (f"{number} {_sheet_name(slide.topic)}", slide, partial(_of_slide, slide))
        for number, slide in enumerate(held.slides, 1)
    ]


def _every_topic(study: Study) -> list[_Source]:
    """Those of the open view. The first few have notes for a statistician."""
    sheets: list[_Source] = []
    if not study.table_without_curve:
        curves = unpinned(TOPICS["curves"], study)
        makers = {
            "Summary": _summary,
            "Life tables": _life_tables,
            "Comparisons": _comparisons,
            "Tests": _tests,
            "Fits": _fits,
        }
        sheets = [(name, curves, make) for name, make in makers.items()]
    for topic in applying(study):
        if topic.key not in ("curves", "comparison", "pairs", "ratios", "models"):
            slide = unpinned(topic, study)
            sheets.append((_sheet_name(topic), slide, partial(_of_slide, slide)))
    return sheets


def _sheet_name(topic: Topic) -> str:
    return next(iter(topic.downloads), capitalised(topic.key))


def _summary(study: Study) -> _Sheet:
    note = "A blank is unknown: a median that was not reached, or a time past the last observation."
    return summary_frame(study.measured), _in_money(study) + note


def _life_tables(study: Study) -> _Sheet:
    lines = study.measured.and_everyone(study.measured.lines)
    steps = sum(int(np.count_nonzero(line.counts.events + line.counts.censored)) for line in lines)
    note, rows = "The running product of the shares who stayed is the Kaplan-Meier curve.", steps
    if steps > MOST_STEPS:
        rows = min(CONDENSED_ROWS, MOST_STEPS // len(lines))
        note = (
            f"Condensed from {steps:,} steps to at most {rows:,} rows a group. A row covers the "
            "steps since the row before: at risk at the first, totals over all, and the exact "
            "curve at the last. The life tables as CSV have every step."
        )
    tables = [condensed(life_table(line), rows).assign(group=line.name) for line in lines]
    frame = pd.concat(tables, ignore_index=True)
    return frame[["group", *frame.columns.drop("group")]], _in_money(study) + note


def _in_money(study: Study) -> str:
    amount = study.measured.words.amount
    return f"Shares and medians are of {amount}; counts and fits are of people. " if amount else ""


def _of_slide(slide: Slide, study: Study) -> _Sheet:
    frame = slide.topic.frame(study) if slide.is_told else pd.DataFrame()
    return frame, slide.finding.verdict


def _comparisons(study: Study) -> _Sheet:
    note = "Each group against the reference. The gap and the time gained are those at the horizon."
    return comparison_frame(study), " ".join([note, *drawn_note(study, GapSearch(study).added)])


def _tests(study: Study) -> _Sheet:
    return log_rank_frame(study), " ".join(
        ["Log-rank tests or, if adjusted, Wald's.", *drawn_note(study, GapSearch(study).added)]
    )


def _fits(study: Study) -> _Sheet:
    frame = fits_frame(study)
    if "model" in frame:
        frame["model"] = frame["model"].map({name: model.title for name, model in MODELS.items()})
    note = "Each group's models, best first, with their parameters on the right."
    return frame, " ".join([note, *drawn_note(study)])


def _write_about(sheet: Any, style: Callable[..., Any], held: Contents) -> None:
    width = 110
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 36)
    sheet.set_column(1, 1, width)
    write_cell(sheet, 0, 0, held.title, style(bold=True, font_size=16))
    statements = [
        *((f"{n}. {slide.subject}", _in_full(slide)) for n, slide in enumerate(held.slides, 1)),
        *held.about.items(),
    ]
    heading = style(bold=True, text_wrap=True, valign="top", font_color=ACCENT)
    for row, (name, text) in enumerate(statements, 2):
        write_cell(sheet, row, 0, name, heading)
        write_cell(sheet, row, 1, text, style(text_wrap=True, valign="top"))
        sheet.set_row(row, min(400, 6 + 15 * len(wrapped(text, width / 2))))


def _in_full(slide: Slide) -> str:
    own = (f"{text.strip().rstrip('.')}." for text in (slide.pin.title, slide.pin.remark) if text)
    return " ".join([*own, slide.finding.verdict, *slide.finding.notes])


def _write_table(
    sheet: Any, style: Callable[..., Any], frame: pd.DataFrame, words: Wording
) -> None:
    frame = frame.dropna(axis="columns", how="all") if "median" not in frame else frame
    head = {"bold": True, "text_wrap": True, "font_color": "white", "bg_color": ACCENT}
    for place, (name, column) in enumerate(frame.items()):
        heading, pattern = column_format(str(name), words)
        is_text = column.dtype.kind not in "iuf"
        width = 1.9 * max(text_width(str(text)) for text in column.unique()) if is_text else 0
        sheet.set_column(place, place, min(60, max(15, width + 4)))
        side = {"align": "left", "indent": min(place, 1)} if is_text else {"align": "right"}
        write_cell(sheet, HEADING_ROW, place, heading, style(**head, **side, valign="top"))
        cell_style = style(num_format="@" if is_text else pattern, **side)
        for row, value in enumerate(column.tolist(), HEADING_ROW + 1):
            write_cell(sheet, row, place, value, cell_style)
    if not frame.empty:
        sheet.set_row(HEADING_ROW, 62 if "median" in frame or "horizon" in frame else 32)
        sheet.freeze_panes(HEADING_ROW + 1, 0)
        sheet.autofilter(HEADING_ROW, 0, HEADING_ROW + len(frame), len(frame.columns) - 1)
