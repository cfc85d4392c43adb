"""How many are active? The familiar share active in each period, beside the curve."""

import math

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats
from kmcore.cohorts.apart import cohorts_apart
from kmcore.display import counted, number, percent
from kmcore.follow_up import needed_at_risk
from kmdash.figures.shares import as_steps, share_line, shares_figure
from kmdash.findings.apart import milestone_columns, with_apart
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.triangle import pooled_finding
from kmdash.findings.written_table import pooled_line_finding
from kmdash.palette import GROUP_COLOURS
from kmdash.results.activity import activity_table, activity_triangle, silences_table
from kmdash.results.study import Study
from kmdash.results.triangle import written_table
from kmdash.wording import capitalised

_MOST_STEPS = 600
_ROUND_PERIODS = {"day": (7, 30, 90, 365), "week": (4, 12, 26, 52), "month": (3, 6, 12)}


def has_log(study: Study) -> bool:
    return study.as_read.visits is not None


def has_activity(study: Study) -> bool:
    return has_log(study) or study.reading.written is not None


def has_silences(study: Study) -> bool:
    return has_log(study) and not study.as_read.ends_in_return


def activity_finding(study: Study) -> Finding:
    if written := study.table_without_curve:
        return pooled_line_finding(written, study)
    words, table = study.words, activity_table(study)
    if "people" in table:
        is_firm = table["people"] >= min(
            needed_at_risk(study.everyone.counts), table["people"].iloc[0]
        )
        table = table[is_firm]
    time, active, curve = (
        table[name].to_numpy(float) for name in ("period", "share", "kaplan_meier")
    )
    unit = words.unit or "period"
    if study.as_read.ends_in_return:
        name, curve = "Have come back", 1 - curve
    else:
        name = "Never away, at most" if words.upper_bound else "Not yet gone silent"
    lines = [
        share_line(f"Active in the {unit}", time, active, GROUP_COLOURS[1], words),
        as_steps(share_line(name, *_steps(study, float(time[-1])), GROUP_COLOURS[0], words)),
    ]
    note = f"The steps are the {words.method('Kaplan-Meier', 'retention')} curve."
    if has_log(study):
        note += (
            f" {capitalised(unit)} 0 begins on a person's own first day, and a {unit}'s share is "
            "of those who have been through all of it."
        )
    chart = shares_figure(lines, f"Share of {words.people}", words)
    row = _row_to_tell(time, np.isfinite(curve), words.unit)
    chosen = [at for at in milestone_columns(study, time, words) if np.isfinite(curve[at])]
    row = max(chosen, default=row)
    verdict = _verdict(study, time[row], active[row], curve[row])
    written = written_table(study)
    apart = cohorts_apart(written.triangle if written else activity_triangle(study))
    verdict = f"{verdict} {with_apart('', apart, 'are active', study, words).strip()}".strip()
    return Finding(verdict, chart, notes=[note])


def silences_finding(study: Study) -> Finding:
    words, table, chosen = study.words, silences_table(study), study.reading.choices.inactive_after
    rows = [
        [
            counted(row["days_of_silence"], "day")
            + (" (chosen)" if row["days_of_silence"] == chosen else ""),
            number(row["people"]),
            number(row["left"]),
            percent(row["came_back"] / row["left"] if row["left"] else math.nan),
            number(row["median"]),
            percent(row["share"]),
        ]
        for row in table.to_dict("records")
    ]
    at = words.at(study.headline_time)
    headings = ["Silence", "Can be judged", capitalised(words.left), "Of those, came back"]
    headings += [f"Median ({words.units})", f"{capitalised(words.stayed)} at {at}"]
    footnote = "If many come back, the silence is too short to mean that someone has gone."
    return Finding(
        _silences_verdict(table, at, words.stayed),
        table=TextTable("", headings, rows, footnote=footnote),
    )


def activity_triangle_finding(study: Study) -> Finding:
    note = f"A cell appears once the whole cohort has been through that {study.words.unit}."
    found, age = activity_triangle(study), study.headline_time
    return pooled_finding(found, "active", "are active", study, study.words, note, age=age)


def _steps(study: Study, end: float) -> tuple[Floats, Floats]:
    curve = study.everyone.curve
    end = min(end, curve.known_until)
    time = curve.time[curve.time < end]
    time = np.unique([0, *time[:: 1 + len(time) // _MOST_STEPS], end])
    share = curve.points(time).survival
    return time, 1 - share if study.as_read.ends_in_return else share


def _row_to_tell(time: Floats, is_known: Bools, unit: str | None) -> int:
    """The latest round period at which both are known, or else the latest."""
    is_round = is_known & np.isin(time, _ROUND_PERIODS.get(unit or "", ()))
    return int(np.flatnonzero(is_round if is_round.any() else is_known).max(initial=0))


def _verdict(study: Study, time: float, active: float, curve: float) -> str:
    words = study.words
    opening = f"{percent(active)} of {words.people} were active in {words.moment(time)}"
    if study.as_read.ends_in_return:
        return (
            f"{opening}, and {percent(curve)} had come back at least once by its start. The curve "
            "counts a second visit for good, whatever follows it."
        )
    days = study.reading.choices.inactive_after
    never = f"never gone {counted(days, 'day')} without activity" if days else "never been away"
    if abs(active - curve) < 0.02:
        return f"{opening}, close to the {percent(curve)} who had {never}."
    if active > curve:
        return (
            f"{opening}, but {words.at_most or 'only '}{percent(curve)} had {never}: the curve "
            "counts people as gone for good, though some come back."
        )
    why = "a shorter break does not count as leaving"
    if not days:
        why = "the curve counts younger cohorts too"
    return f"{opening}, while {words.at_most}{percent(curve)} had {never}: {why}."


def _silences_verdict(table: pd.DataFrame, at: str, stayed: str) -> str:
    known = table.dropna(subset="share")
    if len(known) < 2:
        return "The log is too short to compare other lengths of silence at that time."
    ends = (
        f"{percent(row['share'])} with {counted(row['days_of_silence'], 'day')}"
        for row in (known.iloc[0], known.iloc[-1])
    )
    return f"At {at}, the share {stayed} would be {' of silence, and '.join(ends)}."
