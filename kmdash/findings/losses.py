"""How many will we lose? Of today's people and their revenue, and how earlier forecasts did."""

from datetime import date, timedelta

import numpy as np

from kmcore import DataError, Estimate
from kmcore.arrays import Floats
from kmcore.display import counted, number
from kmdash.figures.outlook import leavers_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.findings.forecast import forecast_notes
from kmdash.palette import NEUTRAL
from kmdash.results.losses import Losses
from kmdash.results.study import Study
from kmdash.wording import capitalised

NOT_ASKED = "A count needs to know whether the file holds everyone who ever left."
LACKS_LEAVERS = (
    "The file lacks some of those who left, so any count would be too low. It can still rank "
    "people. For a count, export everyone who ever left."
)


def losses_finding(study: Study) -> Finding:
    losses, words = Losses(study), study.words
    if not losses.can_count:
        raise DataError(NOT_ASKED if study.data.holds_all_leavers is None else LACKS_LEAVERS)
    found, day = losses.expected(losses.periods), losses.today.day
    when = "" if day is None else f" on {_day(day)}"
    expected = f"{'at least' if words.upper_bound else 'about'} {_whole(found.total.value)}"
    if found.total.value < 0.5:
        expected = "fewer than one"
    verdict = (
        f"Of the {number(found.active)} {words.people} {words.stayed}{when}, expect to lose "
        f"{expected} in the next {ahead(losses, losses.periods)} "
        f"(range {_reach(found.total)})"
    )
    if losses.amounts is not None:
        lost = losses.forecasts.money(_whole(losses.revenue_lost(losses.periods).value))
        verdict += f", and with them {lost} of revenue per {losses.forecasts.period_name}"
    periods = range(1, losses.horizons[-1] + 1)
    names = [_period_name(losses, period) for period in periods]
    axis = _axis_title(losses)
    colour = study.everyone.colour
    chart = leavers_figure(losses.expected(periods[-1]).by_period, names, axis, colour, words)
    figures = [_key_figure(losses, periods) for periods in losses.horizons]
    return Finding(f"{verdict}.", chart, figures, _notes(losses), _groups_table(losses))


def replay_finding(study: Study) -> Finding:
    losses = Losses(study)
    replays, length = losses.replays(), ahead(losses, losses.periods)
    if not replays:
        raise DataError(f"The data is too short to go back {length} and forecast from there.")
    last, held = replays[-1], sum(each.is_covered for each in replays)
    verdict = (
        f"From what was known on {_day(last.start)}, the forecast for the next {length} would have "
        f"been {_whole(last.expected.value)} (range {_reach(last.expected)}), and "
        f"{_whole(last.happened)} {study.words.left}."
    )
    if len(replays) > 1:
        verdict += f" The range held in {held} of the last {len(replays)} such forecasts."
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
    footnote = "In brackets: the range. Those who joined during a period are not counted."
    return Finding(verdict, table=TextTable("", headings, rows, footnote=footnote))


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
        detail += f" · revenue {lost} ({low} to {high})"
    return KeyFigure(label, _whole(total.value), detail)


def _notes(losses: Losses) -> list[str]:
    words, today = losses.study.words, losses.today
    notes = [
        "Each person goes on from their present tenure, and newcomers are not counted. The range "
        "allows for chance, and for churn that changes more the further ahead it looks."
    ]
    counts = losses.study.everyone.counts
    if (unseen := counts.people - counts.left - today.people.sum()) >= 0.5:
        notes.append(
            f"Not counted: {number(unseen)} whose records stop earlier, though they had not "
            f"{words.left}."
        )
    if losses.amounts is not None and (blank := today.people[np.isnan(losses.amounts)].sum()):
        notes.append(f"The revenue leaves out {number(blank)} who have no amount.")
    if losses.periods > losses.periods_followed:
        notes.append("This looks further ahead than anyone has been followed.")
    return [*notes, *forecast_notes(losses.forecasts)]


def _groups_table(losses: Losses) -> TextTable | None:
    study = losses.study
    if len(study.groups) == 1:
        return None
    drawn = [line.label for line in study.drawn]
    has_others = len(study.groups) > len(drawn)

    def column(each: Floats | float) -> list[str]:
        sums = losses.by_group(each)
        parts = [sums.pop(label) for label in drawn]
        whole = _rounded_together(np.array([*parts, sum(sums.values())] if has_others else parts))
        return [_whole(part) for part in (*whole, whole.sum())]

    columns = {capitalised(study.words.stayed): column(1.0)}
    for periods in losses.horizons:
        columns[f"Lost in {ahead(losses, periods)}"] = column(losses.chances(periods))
    footnote = "The total is forecast once, and shared among people by their tenure and traits."
    if losses.amounts is not None:
        for periods in losses.horizons:
            lost = losses.chances(periods) * np.nan_to_num(losses.amounts)
            amounts = [losses.forecasts.money(each) for each in column(lost)]
            columns[f"Revenue lost in {ahead(losses, periods)}"] = amounts
        footnote += f" Revenue is what those who leave now pay per {losses.forecasts.period_name}."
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
