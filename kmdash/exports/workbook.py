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
from kmdash.exports.contents import byline, contents
from kmdash.exports.lettering import ACCENT, SOFT_INK, wrapped
from kmdash.exports.sheets import write_cell
from kmdash.figures.text import text_width
from kmdash.findings.provenance import drawn_note
from kmdash.findings.topics import Topic, applying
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

_SHARE, _COUNT, _DECIMAL, _PLAIN = "0.00%", "#,##0", "#,##0.000", "General"
_P_VALUE = '[=0]"< 1E-300";[<0.001]0.0E+00;0.0000'
_Sheet = tuple[pd.DataFrame, str]
"""A table, and what its reader needs to know."""


def workbook(study: Study) -> bytes:
    sheets: dict[str, Callable[[Study], _Sheet]] = {
        "Summary": _summary,
        "Life tables": _life_tables,
        "Comparisons": _comparisons,
        "Tests": _tests,
        "Fits": _fits,
    }
    for topic in applying(study):
        for name, frame_of in topic.downloads.items() if topic.page == "cohorts" else ():
            sheets[name] = partial(_of_topic, topic, frame_of)
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        style = cache(lambda **settings: book.add_format(settings))
        _write_about(book.add_worksheet("About"), style, study)
        for name, make in sheets.items():
            made = attempt(make, study)
            frame, note = (pd.DataFrame(), str(made)) if isinstance(made, DataError) else made
            sheet = book.add_worksheet(name)
            write_cell(sheet, 0, 0, name, style(bold=True, font_size=14))
            write_cell(sheet, 1, 0, byline(study), style(font_color=SOFT_INK))
            write_cell(sheet, 2, 0, note, style(font_color=SOFT_INK))
            _write_table(sheet, style, frame, study.words)
    return file.getvalue()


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


def _of_topic(topic: Topic, frame_of: Callable[[Study], pd.DataFrame], study: Study) -> _Sheet:
    return frame_of(topic.view_of(study)), topic.tell(study).verdict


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


def _write_about(sheet: Any, style: Callable[..., Any], study: Study) -> None:
    held, width = contents(study), 110
    curves, *others = held.findings
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 36)
    sheet.set_column(1, 1, width)
    write_cell(sheet, 0, 0, curves.title, style(bold=True, font_size=16))
    statements = [
        ("Finding", curves.verdict),
        *held.about.items(),
        ("Notes", " ".join(curves.notes)),
        *((finding.title, finding.verdict) for finding in others if not finding.is_detail),
    ]
    heading = style(bold=True, text_wrap=True, valign="top", font_color=ACCENT)
    for row, (name, text) in enumerate((pair for pair in statements if pair[1]), 2):
        write_cell(sheet, row, 0, name, heading)
        write_cell(sheet, row, 1, text, style(text_wrap=True, valign="top"))
        sheet.set_row(row, min(400, 6 + 15 * len(wrapped(text, width / 2))))


def _write_table(
    sheet: Any, style: Callable[..., Any], frame: pd.DataFrame, words: Wording
) -> None:
    frame = frame.dropna(axis="columns", how="all") if "median" not in frame else frame
    head = {"bold": True, "text_wrap": True, "font_color": "white", "bg_color": ACCENT}
    for place, (name, column) in enumerate(frame.items()):
        heading, pattern = _column(str(name), words)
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


def _column(name: str, words: Wording) -> tuple[str, str]:
    """The heading and the number format for a column of the frames."""
    stem, _, edge = name.rpartition("_")
    if edge in ("lower", "upper"):
        heading, pattern = _column(stem, words) if stem else ("", _SHARE)
        end = f"{words.interval} {'from' if edge == 'lower' else 'to'}"
        return ", ".join(filter(None, [heading, end])), pattern
    if stem in ("share_at", "count_at"):
        return capitalised(words.moment(float(edge))), _SHARE if stem == "share_at" else _COUNT
    if stem == "retention_at":
        return f"{capitalised(words.stayed)} at {words.at(float(edge))}", _SHARE
    known = {
        "people": (capitalised(words.people), _COUNT),
        "left": (capitalised(words.left), _COUNT),
        "median": (f"Median ({words.units})", _PLAIN),
        "exponential_rate": (f"Exponential rate per {words.unit or 'time unit'}", "0.00000"),
        "exponential_half_life": (f"Exponential half-life ({words.units})", _DECIMAL),
        "time": (capitalised(words.unit or "time"), _PLAIN),
        "at_risk": ("At risk", _COUNT),
        "censored": ("Last seen (censored)", _COUNT),
        "share_who_stayed": ("Share who stayed", _SHARE),
        "running_product": ("Running product", _SHARE),
        "std_err": ("Standard error", _SHARE),
        "horizon": (f"Horizon ({words.units})", _PLAIN),
        "retention_difference": ("Gap in retention", "+0.00%;-0.00%;0.00%"),
        "time_gained": (f"{capitalised(words.units)} gained", _DECIMAL),
        "hazard_ratio": ("Hazard ratio", _DECIMAL),
        "adjusted_difference": ("Adjusted gap", "+0.00%;-0.00%;0.00%"),
        "part_of_gap": ("Part of the gap that goes with those columns", "0%"),
        "p_value_of_all_groups": ("p of all groups", _P_VALUE),
        "statistic": ("χ²", _DECIMAL),
        "df": ("Degrees of freedom", _COUNT),
        "p_value": ("p", _P_VALUE),
        "holm": ("p with Holm's correction", _P_VALUE),
        "log_likelihood": ("Log-likelihood", _DECIMAL),
        "aic": ("AIC", _DECIMAL),
        "largest_gap": ("Largest gap to the curve", _SHARE),
        "churn_rate": ("Churn rate", _SHARE),
        "annual_rate": ("Churn rate over a year", _SHARE),
        "expected": ("Expected to leave", "#,##0.0"),
        "ratio": ("Rate against earlier cohorts", _DECIMAL),
        "gross": ("Gross revenue retention", _SHARE),
        "net": ("Net revenue retention", _SHARE),
        "share": ("Share", _SHARE),
        "kaplan_meier": ("Kaplan-Meier", _SHARE),
        "back_test_miss": ("Mean back-test miss", _SHARE),
    }
    return known.get(name, (capitalised(name.replace("_", " ")), _PLAIN))
