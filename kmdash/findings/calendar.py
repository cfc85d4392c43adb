"""What happened when? Joiners and leavers by calendar period, and the unusual periods."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore.cohorts.calendar import Calendar
from kmcore.display import percent
from kmdash.figures.calendar import calendar_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.periods import spoken_periods
from kmdash.findings.provenance import outcome_warning
from kmdash.findings.trend import change_sentence
from kmdash.results.calendar import (
    calendar_group,
    calendar_of,
    calendar_table,
    costly_rows,
    dated_closely,
    marked_day,
    trend_of,
)
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised

_LATEST_ROWS = 24


def calendar_finding(study: Study) -> Finding:
    line, words = calendar_group(study), study.words
    label = line.label if line else None
    calendar, table = calendar_of(study, label), calendar_table(study, label)
    period, judged = calendar.period, table.iloc[calendar.first_judged :]
    people = calendar.to_frame() if words.amount else table
    costly = _costly_sentence(costly_rows(study, label), period, words) if words.amount else ""
    verdict = _verdict(calendar, table, people, costly, words)
    notes = [
        f"Expected is what each {period}'s mix of tenures would lose at the other {period}s' "
        "rates, so it allows for growth, and for many reaching a risky tenure at once."
    ]
    if calendar.stays.omits_last_period:
        notes.append(
            f"The file's last {calendar.stays.grain} is left out, because some {words.people} "
            "were not yet due in it."
        )
    if line:
        verdict = f"{outcome_warning(study, True)} In “{line.spoken}”: {verdict}".strip()
    elif change := change_sentence(closely := dated_closely(study), trend_of(closely)):
        notes.insert(0, change)
        if table["unusual"].any() and not trend_of(study).incidents:
            verdict += " It goes with who joined, and did not strike everyone."
    if words.amount:
        notes.append(
            f"Each person counts at one amount throughout, so changes of price are not in these "
            f"sums. Whether a {period} is unusual is judged on {words.people}."
        )
    many_left = (people["left"] > people["expected"]).to_numpy()[calendar.first_judged :]
    chart = calendar_figure(judged, many_left, period, _mark(study, calendar), words)
    return Finding(verdict, chart, notes=notes, table=_table(table, period, words))


def _verdict(
    calendar: Calendar, table: pd.DataFrame, people: pd.DataFrame, costly: str, words: Wording
) -> str:
    period = calendar.period
    if not words.amount:
        return unusual_sentence(table, period, words) or _ordinary_sentence(calendar, table, words)
    unusual = unusual_sentence(table, period, words)
    # A period in which many small accounts left can be a cheap one, and the other way round.
    is_high, is_dear = (frame["left"] > frame["expected"] for frame in (people, table))
    if (is_high != is_dear)[table["unusual"]].any():
        unusual = unusual_sentence(people, period, replace(words, amount=""))
    if unusual:
        return f"{unusual} {costly}".strip()
    return costly or _ordinary_sentence(calendar, table, words)


def _costly_sentence(rows: pd.DataFrame, period: str, words: Wording) -> str:
    if rows.empty:
        return ""
    lost, due = (words.quantity(rows[name].sum()) for name in ("left", "expected"))
    return (
        f"{capitalised(spoken_periods(rows['period'], period))} lost {lost} of {words.amount}, "
        f"against {due} expected, though the number who {words.left} was not clearly unusual."
    )


def unusual_sentence(table: pd.DataFrame, period: str, words: Wording) -> str:
    """The periods that cost more than expected, and then those that cost less. "" if none did."""
    unusual, sentences = table[table["unusual"]], []
    is_high = unusual["left"] > unusual["expected"]
    for rows in (unusual[is_high], unusual[~is_high]):
        if rows.empty:
            continue
        left, expected = rows["left"].sum(), rows["expected"].sum()
        worst_first = rows.loc[(rows["left"] - rows["expected"]).abs().sort_values().index[::-1]]
        when = spoken_periods((rows if len(rows) <= 3 else worst_first)["period"], period)
        seen, due = words.quantity(left), words.quantity(expected)
        gap = words.quantity(abs(left - (expected if words.amount else round(expected))))
        what = (
            f"{seen} of {words.amount} was lost"
            if words.amount
            else f"{seen} {words.people} {words.left}"
        )
        so_far = " so far" if rows["unfinished"].any() else ""
        more = "extra" if left > expected else "less" if words.amount else "fewer"
        sentences.append(
            f"{capitalised(when)} {'stand' if len(rows) > 1 else 'stands'} out: {what}{so_far}, "
            f"against {due} expected. That is about {gap} {more}."
        )
    return " ".join(sentences)


def _ordinary_sentence(calendar: Calendar, table: pd.DataFrame, words: Wording) -> str:
    period, finished = calendar.period, table[~table["unfinished"] & (table["opening"] > 0)]
    sentence = f"No {period} stands out from what its mix of tenures predicts."
    if words.amount:
        sentence = f"No {period} stands out in the number who {words.left}."
    if not calendar.can_judge:
        sentence = (
            f"Too few {period}s have enough leavers of the same tenures to tell an unusual one."
        )
    if finished.empty:
        return sentence
    last = finished.iloc[-1]
    when = spoken_periods([last["period"]], period)
    opening = f"{words.quantity(last['opening'])} {'in ' if words.amount else ''}{words.measure}"
    churn = percent(last["churn_rate"], 1)
    return f"{sentence} In {when}, churn was {churn} of the {opening} at its start."


def _mark(study: Study, calendar: Calendar) -> tuple[float, str] | None:
    day, edges = marked_day(study), calendar.judged_edges
    if day is None or not edges[0] <= day < edges[-1]:
        return None
    place = float(np.interp(day, edges, np.arange(len(edges)))) - 0.5
    return place, study.view.cohorts.marked_as or str(np.datetime64(day, "D"))


def _table(table: pd.DataFrame, period: str, words: Wording) -> TextTable:
    shown = table[table["unusual"] | (np.arange(len(table)) >= len(table) - _LATEST_ROWS)]
    left = "Lost" if words.amount else capitalised(words.left)
    sums = {"opening": "Opening", "joined": "Joined", "left": left, "expected": "Expected"}
    sums |= {
        "last_seen": "Last seen",
        "closing": "Closing",
        "left_from_opening": f"{left} from opening",
    }
    sums = {name: heading for name, heading in sums.items() if name in table}
    rows = [
        [
            row["period"]
            + "".join(f" ({flag})" for flag in ("unfinished", "unusual") if row[flag]),
            *(words.quantity(row[name]) for name in sums),
            percent(row["churn_rate"], 1),
            percent(row["annual_rate"]),
        ]
        for row in shown.iloc[::-1].to_dict("records")
    ]
    footnote = (
        f"Churn is {left.lower()} from opening over opening, so it passes over those who came and "
        f"went within the {period}. Over a year, it is compounded."
    )
    if len(shown) < len(table):
        footnote += f" These are the latest {_LATEST_ROWS} {period}s and any unusual ones."
    headings = ["Week of" if period == "week" else capitalised(period), *sums.values()]
    title = f"{capitalised(period)} by {period}" + (f", in {words.amount}" if words.amount else "")
    return TextTable(title, [*headings, "Churn", "Over a year"], rows, footnote=footnote)
