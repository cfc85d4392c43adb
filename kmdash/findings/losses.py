"""How many will we lose? Of today's people and their revenue, and how earlier forecasts did."""

import math
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np

from kmcore import DataError, Estimate
from kmcore.arrays import Floats
from kmcore.display import counted, number
from kmdash.figures.outlook import leavers_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.findings.forecast import forecast_notes
from kmdash.findings.periods import spoken_periods
from kmdash.palette import NEUTRAL
from kmdash.results.calendar import calendar_period, calendar_table, has_calendar
from kmdash.results.losses import Losses, Replay
from kmdash.results.memo import attempt
from kmdash.results.paying import Paying
from kmdash.results.study import Study
from kmdash.wording import capitalised

NOT_ASKED = "A count needs to know whether the file holds everyone who ever left."
LACKS_LEAVERS = (
    "The file lacks some of those who left, so any count would be too low. It can still rank "
    "people. For a count, export everyone who ever left."
)
_FEWEST_FOR_A_SIDE = 3


def losses_finding(study: Study) -> Finding:
    losses, words = Losses(study), study.words
    if not losses.can_count:
        raise DataError(NOT_ASKED if study.data.holds_all_leavers is None else LACKS_LEAVERS)
    found = losses.expected(losses.periods)
    expected = f"{'at least' if words.upper_bound else 'about'} {_whole(found.total.value)}"
    if found.total.value < 0.5:
        expected = "fewer than one"
    verdict = (
        f"Expect to lose {expected} of {number(found.active)} {words.people} in the next "
        f"{ahead(losses, losses.periods)} (range {_reach(found.total)})."
    )
    if losses.amounts is not None:
        lost = losses.forecasts.money(_whole(losses.revenue_lost(losses.periods).value))
        paying = Paying(losses.forecasts)
        assumed = ", taken to be" if paying.column and not paying.period else ""
        verdict += f" With them goes {lost} of {paying.name}{assumed} per {paying.per}."
    periods = range(1, losses.horizons[-1] + 1)
    names = [_period_name(losses, period) for period in periods]
    axis = _axis_title(losses)
    colour = study.everyone.colour
    chart = leavers_figure(losses.expected(periods[-1]).by_period, names, axis, colour, words)
    figures = [_key_figure(losses, periods) for periods in losses.horizons]
    return Finding(verdict, chart, figures, _notes(losses), _groups_table(losses))


def replay_finding(study: Study) -> Finding:
    losses = Losses(study)
    replays, length = losses.replays(), ahead(losses, losses.periods)
    if not replays:
        raise DataError(f"The data is too short to go back {length} and forecast from there.")
    last, held = replays[-1], sum(each.is_covered for each in replays)
    verdict = (
        f"For {_stretch(last.start, last.end)}, the forecast would have been "
        f"{_whole(last.expected.value)} (range {_reach(last.expected)}), and "
        f"{_whole(last.happened)} {study.words.left}."
    )
    if len(replays) > 1:
        verdict += f" The range held in {held} of the last {len(replays)} such forecasts"
        verdict += f"{_one_sided(replays)}."
    rows = [
        [
            _stretch(each.start, each.end),
            number(each.active),
            f"{_whole(each.expected.value)} ({_reach(each.expected)})",
            _whole(each.happened),
            "yes" if each.is_covered else "no",
        ]
        for each in replays
    ]
    headings = ["Period", "There at its start", "Forecast", "Happened", "In the range"]
    footnote = (
        "Each forecast uses only what was known before its period. In brackets: the range. Those "
        "who joined during a period are not counted."
    )
    return Finding(verdict, table=TextTable("", headings, rows, footnote=footnote))


def _one_sided(replays: list[Replay]) -> str:
    """The end of a sentence, where several forecasts all missed on the same side."""
    sides = {np.sign(round(each.expected.value) - each.happened) for each in replays}
    if len(replays) < _FEWEST_FOR_A_SIDE or sides not in ({1}, {-1}):
        return ""
    expected = sum(round(each.expected.value) for each in replays)
    return (
        f"; all {len(replays)} ran {'high' if sides == {1} else 'low'}, with {_whole(expected)} "
        f"forecast in all against {_whole(sum(each.happened for each in replays))}"
    )


def ahead(losses: Losses, periods: int) -> str:
    """'month' or '3 months', as in "in the next 3 months"."""
    forecasts = losses.forecasts
    if not forecasts.period_name.isalpha():
        return forecasts.study.words.span(periods * forecasts.pay_every).removeprefix("1 ")
    return counted(periods, forecasts.period_name).removeprefix("1 ")


def _key_figure(losses: Losses, periods: int) -> KeyFigure:
    total, label = losses.expected(periods).total, f"Next {ahead(losses, periods)}"
    start, end = losses.today.day, losses.day_after(periods)
    if start is not None and end is not None:
        label += f": {_stretch(start, end)}"
    detail = f"range {_reach(total)}"
    if losses.amounts is not None:
        lost, low, high = map(losses.forecasts.money, map(_whole, losses.revenue_lost(periods)))
        detail += f" · {Paying(losses.forecasts).name} {lost} ({low} to {high})"
    return KeyFigure(label, _whole(total.value), detail)


def _notes(losses: Losses) -> list[str]:
    words, today = losses.study.words, losses.today
    when = "" if today.day is None else f" on {_day(today.day)}"
    notes = [
        *_unusual_note(losses.study),
        *_traits_note(losses),
        f"Those {words.stayed}{when} go on from their present tenure, and newcomers are not "
        "counted. The range allows for chance, and for churn that changes more the further ahead "
        "it looks.",
    ]
    counts = losses.study.everyone.counts
    if (unseen := counts.people - counts.left - today.people.sum()) >= 0.5:
        notes.append(
            f"Not counted: {number(unseen)} whose records stop earlier, though they had not "
            f"{words.left}."
        )
    if losses.amounts is not None and (blank := today.people[np.isnan(losses.amounts)].sum()):
        notes.append(
            f"The {Paying(losses.forecasts).name} leaves out {number(blank)} who have no amount."
        )
    if losses.periods > losses.periods_followed:
        notes.append("This looks further ahead than anyone has been followed.")
    return [*notes, *forecast_notes(losses.forecasts)]


def _unusual_note(study: Study) -> list[str]:
    if not has_calendar(study) or isinstance(table := attempt(calendar_table, study), DataError):
        return []
    if (rows := table[table["unusual"]]).empty:
        return []
    left, expected, period = rows["left"].sum(), rows["expected"].sum(), calendar_period(study)
    return [
        f"The forecast counts {spoken_periods(rows['period'], period)}, when {_whole(left)} "
        f"{study.words.left} against {_whole(expected)} expected. If nothing like that comes "
        f"again, it may run {'high' if left > expected else 'low'}."
    ]


def _traits_note(losses: Losses) -> list[str]:
    """Where the total by traits differs by more than a fifth, and by more than chance."""
    usual, other = losses.expected(losses.periods).total.value, losses.by_traits(losses.periods)
    if abs(other - usual) <= max(usual / 5, 2 * math.sqrt(usual), 2):
        return []
    people, kind = losses.study.words.people, "riskier" if other > usual else "safer"
    return [
        f"By their traits, today's {people} look {kind} than earlier ones of the same tenure. That "
        "is normal if traits change as they stay, as when they move to longer contracts. But if "
        f"you now win a {kind} kind, expect about {_whole(other)}. The range covers both."
    ]


def _groups_table(losses: Losses) -> TextTable | None:
    study = losses.study
    if len(study.groups) == 1:
        return None
    has_others = len(study.groups) > len(study.drawn)
    shown = len(study.drawn) + has_others

    def column(parts: list[Estimate], total: Estimate, money: Callable[[str], str]) -> list[str]:
        whole = _rounded_together(np.array([part.value for part in parts[:shown]]))
        return [
            f"{money(_whole(value))} ({_whole(min(low, value))} to {_whole(max(high, value))})"
            for value, (_, low, high) in zip(
                [*whole, whole.sum()], [*parts[:shown], total], strict=True
            )
        ]

    active = _rounded_together(losses.active_by_group(study.drawn)[:shown])
    columns = {capitalised(study.words.stayed): [_whole(each) for each in (*active, active.sum())]}
    for periods in losses.horizons:
        cells = column(
            losses.lost_by_group(study.drawn, periods), losses.expected(periods).total, str
        )
        columns[f"Lost in {ahead(losses, periods)}"] = cells
    footnote = (
        "The total is forecast once, and shared among people by their tenure and traits. In "
        "brackets: the range."
    )
    if losses.amounts is not None:
        paying = Paying(losses.forecasts)
        name = capitalised(paying.name)
        for periods in losses.horizons:
            lost = losses.lost_by_group(study.drawn, periods, in_money=True)
            cells = column(lost, losses.revenue_lost(periods), losses.forecasts.money)
            columns[f"{name} lost in {ahead(losses, periods)}"] = cells
        footnote += f" {name} is today's amount per {paying.per} of those who leave."
    names = [line.name for line in study.drawn] + (["Other groups"] if has_others else [])
    rows = [list(row) for row in zip([*names, "Total"], *columns.values(), strict=True)]
    colours = [line.colour for line in study.drawn]
    colours += [NEUTRAL] * (len(rows) - len(colours))
    return TextTable("By group", ["Group", *columns], rows, colours, footnote)


def _rounded_together(parts: Floats) -> Floats:
    """Whole numbers that add up to the rounded total: the largest remainders are rounded up."""
    whole = np.floor(parts)
    whole[np.argsort(whole - parts)[: round(parts.sum()) - int(whole.sum())]] += 1
    return whole


def _axis_title(losses: Losses) -> str:
    period, day = losses.forecasts.period_name, losses.today.day
    if day is None:
        return f"Periods of {period}" if period[0].isdigit() else f"{capitalised(period)}s from now"
    if period != "month":
        return f"{capitalised(period)} ending on"
    return "" if _date(day + 1).day == 1 else f"Month ending on day {_date(day).day} of"


def _period_name(losses: Losses, period: int) -> str:
    if (end := losses.day_after(period)) is None:
        return str(period)
    return f"{_date(end):%b %Y}" if losses.forecasts.period_name == "month" else _day(end)


def _stretch(after: int, until: int) -> str:
    """'Jan to Mar 2025', or '9 Dec 2023 to 8 Mar 2024'."""
    first, last = _date(after + 1), _date(until)
    ends = [_day(after + 1), _day(until)]
    if first.day == 1 and _date(until + 1).day == 1:
        ends = [f"{first:%b %Y}", f"{last:%b %Y}"]
    if ends[0] == ends[1]:
        return ends[1]
    return f"{ends[0].removesuffix(f' {last:%Y}')} to {ends[1]}"


def _date(day: int) -> date:
    try:
        return date(1970, 1, 1) + timedelta(day)
    except OverflowError:
        raise DataError("That looks too far ahead. Give fewer or shorter periods.") from None


def _day(day: int) -> str:
    return f"{_date(day).day} {_date(day):%b %Y}"


def _whole(amount: float) -> str:
    return f"{amount:z,.0f}"


def _reach(estimate: Estimate) -> str:
    return f"{_whole(estimate.lower)} to {_whole(estimate.upper)}"
