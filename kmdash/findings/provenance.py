"""What the results rest on: the data, the filters, the rows set aside and the method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kmcore.display import counted, listed, number
from kmcore.grouping import Filter, Split
from kmcore.inputs.choices import ALL_SHEETS
from kmcore.inputs.report import BLANK_ROW
from kmcore.lifetimes import Lifetimes
from kmcore.models import MODELS
from kmdash.analysis.second_table import name_of_both
from kmdash.results.shown import ShownGroup, naming_key
from kmdash.results.study import Study
from kmdash.results.tables import sheets_of

UPPER_BOUND = "Upper bound: rising counts were capped"
METHOD_OF_PAGE = {
    "curves": (
        "Curves",
        "Each step uses only those who were there to take it, so recent starters count too.",
    ),
    "cohorts": (
        "Cohorts",
        "A period or cohort stands out only where chance cannot explain it, allowing for its mix "
        "of tenures and for how many were looked at.",
    ),
    "compare": (
        "Comparisons",
        "Gaps are differences between curves. Tests are log-rank tests, and paces of leaving are "
        "hazard ratios from a Cox model. They show what goes with leaving, not what causes it.",
    ),
    "forecast": (
        "Forecasts",
        "They combine fitted shapes with the recent rate of leaving. The range allows for chance "
        "and for doubt about the shape, but not for changes in the business.",
    ),
}


def provenance(study: Study) -> dict[str, str]:
    """The statements that every export carries, by heading."""
    report = study.reading.report
    reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in report.reasons.items())
    return {
        "Data": f"{source_text(study)}. {study.data.source.credit}".strip(),
        "Reading": " ".join([f"{_summary(study)}.", *study.reading.cautions]),
        "Reading in full": f"{_summary(study)}."
        if study.table_without_curve
        else study.reading.sentence,
        **({"Matching": study.tables.joined.sentence} if study.data.second else {}),
        "Filters": "; ".join(filter_texts(study, most=1000)) or "None",
        "Rows set aside": f"{report.set_aside:,} of {report.read:,}"
        + (f" ({reasons})" if reasons else ""),
        "Method": _method(study),
    }


def _summary(study: Study) -> str:
    if (written := study.table_without_curve) is None:
        return study.reading.summary.rstrip(".")
    return f"A table of {written.holds} in {counted(len(written.triangle.cohorts), 'cohort')}"


def _method(study: Study) -> str:
    if study.table_without_curve:
        return "Shares of each cohort's start, as the table has them, without intervals or tests."
    method = "Kaplan-Meier estimate"
    if study.words.has_intervals:
        method += f" with {study.words.interval}s (Greenwood, log-log)."
    else:
        method += ", with cohorts of unknown size weighted alike, so without intervals."
    if study.view.display.shows("fits"):
        method += f" Model of any dashed fit: {MODELS[study.view.display.model].title}."
    if amount := study.measured.amount:
        method += (
            f" The curves, the cohort triangle and the calendar are weighted by {amount.column}, "
            "with robust intervals. Tests, fits and forecasts count people."
        )
    return f"{method} {UPPER_BOUND}." if study.lifetimes.upper_bound else method


def source_text(study: Study) -> str:
    name = name_of_both(study.data)
    if not study.data.second and len(sheets_of(study.original)) > 1:
        sheet = study.reading.choices.sheet
        name += ", its sheets as one" if sheet == ALL_SHEETS else f", sheet {sheet}"
    return f"{name} (edited)" if study.data.is_edited else name


def reading_line(study: Study) -> str:
    """The data's name and how it was read, in the line that stands beside every chart."""
    return f"{source_text(study)}: {_summary(study)}".removesuffix(": ")


def outcome_warning(study: Study, is_by_group: bool) -> str:
    """What to say first of groups or filters that were made from the outcome, if any were."""
    filtered = {rule.column for rule in study.view.filters}
    columns = [name for name in study.outcome_columns_used if is_by_group or name in filtered]
    if not columns:
        return ""
    return (
        f"Do not rely on this: picking {study.words.people} by {listed(columns)} uses who "
        f"{study.words.left} or how long they stayed, so the result is built in."
    )


def drawn_note(study: Study, added: Sequence[ShownGroup] = ()) -> list[str]:
    """Says so when only some of the groups are shown."""
    if len(study.drawn) == len(study.lines):
        return []
    kind = "latest" if study.groups.are_date_cohorts else "largest"
    which = f"{len(study.drawn)}" if study.display.picked else f"the {len(study.drawn)} {kind}"
    also = f", and {listed(line.name for line in added)}" if added else ""
    return [f"Showing {which} of {len(study.groups):,} groups{also}."]


def caveats(study: Study) -> list[str]:
    """The few words that stay in view beside every chart."""
    report = study.reading.report
    set_aside = report.set_aside - report.reasons.get(BLANK_ROW, 0)
    others = study.words.other_exits if study.reading.lifetimes else ""
    return [
        *view_caveats(study),
        *([f"{counted(set_aside, 'row')} set aside"] if set_aside else []),
        *([UPPER_BOUND] if study.reading.lifetimes and study.lifetimes.upper_bound else []),
        *([f"Retention is as if nobody had left as {others}"] if others else []),
        *study.reading.cautions,
    ]


def view_caveats(study: Study) -> list[str]:
    """The filters, and what the view asks for that the data does not have."""
    lifetimes = study.reading.lifetimes
    gone = [s.column for s in study.view.splits or () if lifetimes and s not in study.splits]
    return [
        *(f"Only: {text}" for text in filter_texts(study)),
        *(f"Not grouped by {name}, which this data lacks" for name in gone),
    ]


def filter_texts(study: Study, most: int = 4) -> list[str]:
    if study.table_without_curve:  # It has no rows to filter.
        return []
    names = study.data.naming.groups

    def named(rule: Filter) -> Filter:
        keys = {value: naming_key((Split(rule.column),), value) for value in rule.values or ()}
        values = tuple(names.get(key, "").strip() or value for value, key in keys.items())
        return replace(rule, values=values) if values else rule

    return [filter_text(named(rule), study.lifetimes, most) for rule in study.view.filters]


def filter_text(rule: Filter, lifetimes: Lifetimes, most: int = 4) -> str:
    if rule.values is not None:
        return f"{rule.column} is {listed(list(rule.values), most, 'or')}"
    is_date = rule.column in lifetimes.columns and lifetimes.columns[rule.column].dates is not None
    ends = [
        f"{word} {np.datetime64(within_calendar(end), 'D') if is_date else number(end, 10)}"
        for word, end in (("from", rule.low), ("up to", rule.high))
        if end is not None
    ]
    return " ".join([rule.column, *ends])


def within_calendar(day: float) -> int:
    """Days since 1970, within the years 1 to 9999. A filter may have been made for numbers."""
    return int(min(max(day, -719_162), 2_932_896))
