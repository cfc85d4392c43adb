"""The curves in money, and what every finding says while the switch is on it."""

from dataclasses import replace

from kmcore import DataError
from kmcore.compare import enough_at_risk
from kmcore.display import counted, number, percent
from kmdash.findings import curves
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.findings.summary import median_moment, median_range
from kmdash.results.comparison import compare, is_clear
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import capitalised


def curves_finding(study: Study) -> Finding:
    """In money, the sentence and the key figures are of the amount."""
    finding = curves.curves_finding(study)
    if study.amount is None:
        return finding
    return replace(finding, verdict=_verdict(study), key_figures=_key_figures(study))


def money_notes(study: Study, takes_money: bool) -> list[str]:
    amount, people = study.chosen_amount, study.words.people
    if amount is None:
        return []
    if isinstance(amount, DataError):
        return [f"This counts {people}, not money. {amount}"] if takes_money else []
    if not takes_money:
        return [f"This counts {people}, not {amount.name}."]
    note = f"Each person is weighted by {amount.name}"
    if amount.is_at_start:
        note += " at their start."
    else:
        note += (
            ", which may be their latest amount: the file does not say that they started with it."
        )
    if amount.unknown:
        note += (
            f" It is missing or negative in {counted(amount.unknown, 'row')}, which weigh nothing."
        )
    return [f"{note} Numbers at risk, tests and fits count {people}."]


def _verdict(study: Study) -> str:
    words, comparison = study.words, attempt(compare, study)
    if not isinstance(comparison, DataError) and (lead := comparison.lead):
        lead = lead if lead.difference().value >= 0 else lead.reversed()
        ahead, behind = (line.curve.at(lead.horizon).value for line in (lead.line, lead.reference))
        sentence = (
            f"At {words.at(lead.horizon)}, “{lead.line.spoken}” keeps {percent(ahead)} of its "
            f"{words.amount} and “{lead.reference.spoken}” {percent(behind)}"
        )
        if not is_clear(lead.difference(comparison.strict_level)):
            return f"{sentence}. The data cannot tell which is really ahead."
        _, lower, upper = (f"{100 * part:.0f}" for part in lead.difference())
        gap = round(100 * ahead) - round(100 * behind)
        return f"{sentence}: {counted(gap, 'point')} more ({words.interval} {lower} to {upper})."
    everyone, time = study.everyone, study.headline_time
    if not enough_at_risk(everyone.counts, time) or not (share := everyone.curve.at(time)).known:
        return f"There are too few {words.people} here to say how long {words.amount} is kept."
    of_people = everyone.group.of_people.curve().at(time).value
    return (
        f"At {words.at(time)}, {percent(share.value)} of {words.amount} is kept, and "
        f"{percent(of_people)} of {words.people} are {words.stayed}."
    )


def _key_figures(study: Study) -> list[KeyFigure]:
    words, everyone, time = study.words, study.everyone, study.headline_time
    counts, median = everyone.counts, everyone.group.median(words.level)
    assert counts.amounts is not None
    overall = "overall, " if len(study.groups) > 1 else ""
    figures = [
        KeyFigure(
            capitalised(f"{words.amount} in all"),
            words.money(counts.amounts.total),
            f"of {number(counts.people)} {words.people}",
        ),
        KeyFigure(
            "Lost",
            words.money(float(counts.amounts.lost.sum())),
            f"with the {number(counts.left)} who {words.left}",
        ),
    ]
    if enough_at_risk(counts, time):
        share = everyone.curve.at(time)
        label = capitalised(f"{overall}kept at {words.at(time)}")
        term = "Weighted Kaplan-Meier estimate, with a robust interval"
        figures.append(KeyFigure(label, percent(share.value, 1), words.share_range(share, 1), term))
    value, detail = "not reached", f"over half is kept past {words.moment(counts.last_time)}"
    if median.known:
        value, reach = median_moment(median, words), median_range(median)
        detail = f"{words.interval} {reach}" if reach else ""
    label = capitalised(f"{overall}half was lost by")
    return [*figures, KeyFigure(label, value, detail, "Weighted median")]
