"""What a person is worth, and how many of today's people are about to leave."""

from kmcore import DataError, Estimate
from kmcore.display import number
from kmcore.models import Parts
from kmdash.findings.finding import Finding
from kmdash.findings.forecast import table_by_group, who
from kmdash.findings.summary import BEYOND_THE_DATA
from kmdash.results.comparison import compare
from kmdash.results.forecasts import Forecasts
from kmdash.results.memo import attempt
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import aligned, capitalised, number_cell


def value_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line, priced = forecasts.focus, forecasts.revenue(forecasts.focus) is not None
    value, within = forecasts.value(line), words.span(forecasts.horizon)
    verdict = (
        f"Within their first {within}, {who(line, study)} can be expected to stay "
        f"{words.at_most}{aligned(value.lifetime)[0]} {words.units} on average"
    )
    if priced:
        worth, low, high = aligned(
            Estimate(value.value.value, value.value_parts.low, value.value_parts.high)
        )
        verdict += (
            f" and to bring in {words.at_most}{worth} each (range across plausible models {low} "
            f"to {high})"
        )
    comparison = attempt(compare, study)
    reference = None if isinstance(comparison, DataError) or not priced else comparison.reference

    def cells(line: ShownGroup) -> list[str]:
        value = forecasts.value(line)
        if forecasts.is_out_of_reach(line):
            return [BEYOND_THE_DATA]
        row = [number_cell(value.lifetime), _split(value.lifetime_parts)]
        if priced:
            row += [
                number(forecasts.revenue(line) or 0, 4),
                number_cell(value.value),
                _split(value.value_parts),
            ]
        if reference and line.group is not study.groups.everyone:
            gap = number_cell(forecasts.value_gap(line, reference), signed=True)
            row.append("reference" if line is reference else gap)
        return row

    headings = [f"Lifetime ({words.units})", "Observed + projected"]
    footnote = (
        f"For one new starter, within {within}. In brackets: the {words.interval} if the group's "
        "model is right."
    )
    if priced:
        headings += [f"Pays per {forecasts.period_name}", "Lifetime value", "Observed + projected"]
        headings += [f"Gap to {reference.name}"] if reference else []
        footnote += (
            " Payments fall at the start of each period and are discounted at "
            f"{100 * forecasts.settings.discount_rate:g}% a year."
        )
    return Finding(
        f"{verdict}.",
        table=table_by_group(forecasts, "", headings, cells, footnote),
    )


def leavers_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line, priced = forecasts.focus, forecasts.revenue(forecasts.focus) is not None
    leavers, periods, period = (
        forecasts.leavers(line),
        forecasts.settings.periods_ahead,
        forecasts.period_name,
    )
    ahead = (
        f"{periods} {period}s" if period.isalpha() else words.span(periods * forecasts.pay_every)
    )
    ahead = period if periods == 1 else ahead
    total, lower, upper = (f"{part:,.0f}" for part in leavers.total)
    verdict = (
        f"Of the {number(leavers.active)} {who(line, study)} {words.stayed} today, about {total} "
        f"can be expected to leave in the next {ahead} ({words.interval} {lower} to {upper})"
    )
    if priced:
        verdict += (
            f", taking {_whole(leavers.total, forecasts.revenue(line) or 0).split()[0]} of revenue "
            f"per {period} with them"
        )
    shown = range(min(periods, 6) if periods > 1 else 0)

    def cells(line: ShownGroup) -> list[str]:
        found = forecasts.leavers(line)
        row = [
            number(found.active),
            *(f"{found.by_period[n].value:,.0f}" for n in shown),
            _whole(found.total),
        ]
        return [*row, _whole(found.total, forecasts.revenue(line) or 0)] if priced else row

    headings = [
        capitalised(words.stayed),
        *(f"Period {n + 1}" for n in shown),
        f"Leave in the next {ahead}",
    ]
    headings += [f"Revenue per {period} that goes"] if priced else []
    footnote = (
        "Each person goes on from their present age, under their group's model. Everyone who had "
        "not left when last seen counts as here today."
    )
    return Finding(
        f"{verdict}.",
        table=table_by_group(forecasts, "", headings, cells, footnote),
    )


def _split(parts: Parts) -> str:
    return " + ".join(aligned(Estimate(parts.observed.value, parts.projected.value))[:2])


def _whole(people: Estimate, each: float = 1.0) -> str:
    value, lower, upper = (f"{part * each:,.0f}" for part in people)
    return f"{value} ({lower} to {upper})"
