"""What are they worth? Lifetime, value and payback for a new person in each group."""

from kmcore import DataError, Estimate
from kmcore.display import number, percent
from kmdash.figures.chart import Chart
from kmdash.figures.outlook import Earnings, value_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.forecast import forecast_notes, table_by_group, who, without_focus
from kmdash.findings.summary import BEYOND_THE_DATA
from kmdash.results.comparison import compare, is_clear
from kmdash.results.memo import attempt
from kmdash.results.paying import Paying
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.results.worth import Worth
from kmdash.wording import aligned, capitalised, number_cell


def value_finding(study: Study) -> Finding:
    worth = Worth(study)
    forecasts, table = worth.forecasts, _table(worth)
    if isinstance(refusal := attempt(forecasts.fit, forecasts.focus), DataError):
        return without_focus(forecasts, refusal, table)
    verdict = _comparison(worth) or _verdict(worth, forecasts.focus)
    if assumption := Paying(forecasts).assumption:
        verdict += f" {assumption}"
    return Finding(verdict, _chart(worth), notes=forecast_notes(forecasts), table=table)


def _verdict(worth: Worth, line: ShownGroup) -> str:
    study, words, forecasts = worth.study, worth.study.words, worth.forecasts
    people, within = who(line, study), words.span(forecasts.horizon)
    if worth.is_out_of_reach(line):
        return (
            f"The data on {people} is too short to say what they are worth in their first "
            f"{within}. Try an earlier horizon."
        )
    start, about = f"In their first {within}, {people}", words.at_most or "about "
    if not worth.is_priced:
        stay, low, high = aligned(worth.lifetime(line))
        return f"{start} stay {about}{stay} {words.units} on average (range {low} to {high})."
    value, low, high = map(forecasts.money, _amounts(worth, worth.value(line)))
    verdict = f"{_opening(worth, line, value)} (range {low} to {high})."
    if cost := forecasts.settings.acquisition_cost:
        paid = _price(worth, cost, 3)
        if worth.payback(line) is None:
            return f"{verdict} That does not pay back their cost of {paid}."
        return f"{verdict} They pay back their cost of {paid} in {_payback(worth, line)}."
    return verdict


def _opening(worth: Worth, line: ShownGroup, value: str) -> str:
    forecasts, words, paying = worth.forecasts, worth.study.words, Paying(worth.forecasts)
    start, people = f"In their first {words.span(forecasts.horizon)}", who(line, worth.study)
    each = f"{words.at_most or 'about '}{value} each"
    kind = " in margin" if forecasts.settings.margin < 1 else ""
    if paying.column:
        whose = "" if line.group is worth.study.groups.everyone else f" for {people}"
        return f"{start}, {paying.name} adds up to {each}{kind}{whose}"
    return f"{start}, {people} bring in {each}{kind}"


def _comparison(worth: Worth) -> str:
    """Of a few groups, the widest gap to the reference. "" where the user chose one group."""
    forecasts, study, reference = worth.forecasts, worth.study, _reference(worth)
    if reference is None or forecasts.focus is not study.everyone or not forecasts.has_few_groups:
        return ""
    others = [line for line in study.drawn if line.group is not reference.group]
    gaps = {line: worth.gap(line, reference) for line in others if _has_value(worth, line)}
    if not gaps:
        return ""
    line = max(gaps, key=lambda line: (is_clear(gaps[line]), abs(gaps[line].value)))
    own, other = (forecasts.money(_amounts(worth, worth.value(x))[0]) for x in (line, reference))
    name = f"“{reference.spoken}”"
    against = f"{other} for {name}" if Paying(forecasts).column else f"{name} {other}"
    gap, low, high = map(forecasts.money, _amounts(worth, gaps[line], signed=True))
    size = f"That is a gap of {gap}" if is_clear(gaps[line]) else "There is no clear gap"
    verdict = f"{_opening(worth, line, own)}, and {against}. {size} (range {low} to {high})."
    if cost := forecasts.settings.acquisition_cost:
        when = (f"{_payback(worth, each)} for “{each.spoken}”" for each in (line, reference))
        verdict += f" Payback of their cost of {_price(worth, cost, 3)}: {', and '.join(when)}."
    return verdict


def _amounts(worth: Worth, estimate: Estimate, signed: bool = False) -> list[str]:
    """Beside a currency sign, one decimal would look like a slip."""
    has_one_decimal = 10 <= max(map(abs, estimate)) < 100
    return aligned(estimate, signed, 2 if worth.forecasts.currency and has_one_decimal else None)


def _price(worth: Worth, amount: float, digits: int) -> str:
    if worth.forecasts.currency and abs(amount) >= 0.1:
        return worth.forecasts.money(f"{amount:,.2f}".removesuffix(".00"))
    return worth.forecasts.money(number(amount, digits))


def _payback(worth: Worth, line: ShownGroup) -> str:
    forecasts, payment = worth.forecasts, worth.payback(line)
    if payment is None:
        return f"not within {worth.study.words.span(forecasts.horizon)}"
    period = forecasts.period_name
    return f"{period if period.isalpha() else 'period'} {payment}"


def _chart(worth: Worth) -> Chart | None:
    forecasts, words = worth.forecasts, worth.study.words
    groups = [
        Earnings(line, worth.earned(line), forecasts.forecast(line).observed_until)
        for line in forecasts.tabled
        if _has_value(worth, line)
    ]
    if not groups:
        return None
    cost, title = forecasts.settings.acquisition_cost, "Value so far, for each starter"
    if forecasts.currency:
        title += f" ({forecasts.currency})"
    if not worth.is_priced:
        period = forecasts.period_name if forecasts.period_name.isalpha() else "period"
        cost, title = None, f"{capitalised(period)}s begun, for each starter"
    return value_figure(groups, forecasts.pay_every, forecasts.horizon, cost, title, words)


def _has_value(worth: Worth, line: ShownGroup) -> bool:
    return isinstance(attempt(worth.value, line), Estimate) and not worth.is_out_of_reach(line)


def _reference(worth: Worth) -> ShownGroup | None:
    if not (worth.is_priced and worth.study.words.has_intervals):
        return None
    comparison = attempt(compare, worth.study)
    if isinstance(comparison, DataError) or not _has_value(worth, comparison.reference):
        return None
    return comparison.reference


def _table(worth: Worth) -> TextTable:
    forecasts, study, words = worth.forecasts, worth.study, worth.study.words
    settings, reference = forecasts.settings, _reference(worth)
    has_cost = worth.is_priced and bool(settings.acquisition_cost)

    def cells(line: ShownGroup) -> list[str]:
        if worth.is_out_of_reach(line):
            return [BEYOND_THE_DATA]
        row = [number_cell(worth.lifetime(line)), percent(1 - worth.observed_share(line))]
        if worth.is_priced:
            value, low, high = _amounts(worth, worth.value(line))
            pays = _price(worth, worth.revenue(line), 4)
            row += [pays, f"{forecasts.money(value)} ({low} to {high})"]
        if has_cost:
            row.append(_payback(worth, line))
        if reference and line.group is not study.groups.everyone:
            row.append(_gap(worth, line, reference))
        return row

    headings = [f"Lifetime ({words.units})", "Part that is forecast"]
    footnote = (
        f"For one new starter, within {words.span(forecasts.horizon)}. In brackets: the range."
    )
    if worth.is_priced:
        paying, period = Paying(forecasts), forecasts.period_name
        pays = f"{capitalised(paying.name)}," if paying.column else "Pays"
        headings += [f"{pays} per {period}", "Lifetime value"]
        if paying.per != period and not paying.assumption:
            footnote += f" The file's amounts are per {paying.per}, and are converted."
        footnote += (
            " Payments fall at the start of each period and are discounted at "
            f"{100 * settings.discount_rate:g}% a year."
        )
        if settings.margin < 1:
            footnote += f" Values are after a margin of {100 * settings.margin:g}%."
    if has_cost:
        headings.append("Pays back in")
        footnote += " Payback allows for those who leave before then."
    if reference:
        headings.append(f"Gap to {reference.name}")
    return table_by_group(forecasts, "", headings, cells, footnote)


def _gap(worth: Worth, line: ShownGroup, reference: ShownGroup) -> str:
    if line.group is reference.group:
        return "reference"
    gap = worth.gap(line, reference)
    value, low, high = _amounts(worth, gap, signed=True)
    value = worth.forecasts.money(value)
    return f"{'no clear gap' if gap.lower <= 0 <= gap.upper else value} ({low} to {high})"
