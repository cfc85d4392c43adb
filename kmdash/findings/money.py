"""The curves' key figures in money, and what every finding says while the switch is on it."""

from kmcore import DataError
from kmcore.compare import enough_at_risk
from kmcore.display import counted, number, percent
from kmdash.findings.finding import KeyFigure
from kmdash.findings.summary import median_moment, median_range
from kmdash.results.study import Study
from kmdash.wording import capitalised


def money_notes(study: Study, takes_money: bool) -> list[str]:
    amount, people = study.chosen_amount, study.words.people
    if amount is None:
        return []
    if isinstance(amount, DataError):
        return [f"This counts {people}, not money. {amount}"] if takes_money else []
    if not takes_money and study.view.page == "forecast":  # It has a revenue of its own.
        return []
    if not takes_money:
        return [f"This counts {people}, not {amount.column_name}."]
    note = f"Each person is weighted by {amount.column_name}"
    if amount.payments:
        note += " on their first day. “Is revenue kept?” counts what they pay later."
    elif amount.changes_later:
        note += (
            " in their first period in the file, so later increases and cuts are left out. "
            "“Is revenue kept?” counts them."
        )
    elif amount.is_at_start:
        note += " at their start."
    else:
        note += (
            ", which may be their latest amount: the file does not say that they started with it."
        )
    if study.as_read.rows.count is not None:
        how = "is split evenly among" if amount.is_shared_out else "is taken as that of each of"
        note += (
            f" A row's amount {how} its {people}. If theirs really differ, the intervals are "
            "too narrow."
        )
    if amount.unknown and amount.payments:
        note += f" Those with none on that day ({number(amount.unknown)}) weigh nothing."
    elif amount.unknown:
        note += (
            f" It is missing or negative in {counted(amount.unknown, 'row')}, which weigh nothing."
        )
    return [f"{note} Numbers at risk, tests and fits count {people}."]


def money_figures(study: Study, time: float) -> list[KeyFigure]:
    words, everyone = study.words, study.everyone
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
