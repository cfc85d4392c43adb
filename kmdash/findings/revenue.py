"""Is revenue kept? Gross and net revenue retention."""

from kmcore import Estimate
from kmcore.cohorts.apart import cohorts_apart
from kmcore.cohorts.triangle import Triangle
from kmcore.display import counted, percent
from kmcore.follow_up import needed_at_risk
from kmcore.units import periods_in_a_year
from kmdash.figures.parts import Band
from kmdash.figures.roles import Role
from kmdash.figures.shares import share_line, shares_figure
from kmdash.findings.apart import milestone_columns, with_apart
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.findings.triangle import pooled_finding
from kmdash.findings.written_table import pooled_line_finding
from kmdash.palette import GROUP_COLOURS
from kmdash.results.cohorts import has_cohorts
from kmdash.results.memo import attempt
from kmdash.results.revenue import (
    ledger_of,
    payments_of,
    revenue_table,
    revenue_triangle,
    revenue_words,
)
from kmdash.results.study import Study
from kmdash.wording import Wording


def has_revenue(study: Study) -> bool:
    return study.as_read.ledger is not None or payments_of(study) is not None


def revenue_finding(study: Study) -> Finding:
    if written := study.table_without_curve:
        return pooled_line_finding(written, study)
    words, table = revenue_words(study), revenue_table(study)
    needed = min(needed_at_risk(study.everyone.counts), table["people"].iloc[0])
    table = table[table["people"] >= needed]
    time = table["time"].to_numpy(float)
    row = table[time <= periods_in_a_year(words.unit)].iloc[-1]
    if chosen := milestone_columns(study, time, words):
        row = table.iloc[chosen[-1]]
    lines, bands, figures = [], [], []
    for name, colour in zip(("net", "gross"), GROUP_COLOURS, strict=False):
        columns = [name, f"{name}_lower", f"{name}_upper"]
        share, lower, upper = table[columns].to_numpy().T
        lines.append(share_line(name.capitalize(), time, share, colour, words))
        bands.append(Band(Role.BAND, time, lower, upper, colour))
        label = f"{name.capitalize()} revenue retention at {words.at(row['time'])}"
        figures.append(
            KeyFigure(label, percent(row[name], 1), words.share_range(Estimate(*row[columns]), 1))
        )
    verdict = (
        f"At {words.at(row['time'])}, {words.people} pay {percent(row['net'])} of the "
        f"{words.amount} that they started with (net), or {percent(row['gross'])} without "
        "increases (gross)."
    )
    if (table["net"] == table["gross"]).all():
        verdict = (
            f"{verdict.rpartition(' (net)')[0]}. Nobody pays more, so net and gross are the same."
        )
    notes = [
        f"Each point is of those who have reached that age. Gross counts nobody for more than "
        f"their first {words.amount}. Shaded: the {words.interval}."
    ]
    if has_cohorts(study) and isinstance(found := attempt(revenue_triangle, study), Triangle):
        of_all = verdict
        verdict = with_apart(of_all, cohorts_apart(found), _kept(words), study, words)
        if of_all not in verdict:
            notes.insert(0, f"The chart is of all cohorts together. {of_all}")
    ledger, period = ledger_of(study), words.unit or "period"
    if payments := payments_of(study):
        by = "the nearest " if payments.come_once_a(period) else ""
        notes.append(
            f"Revenue is the sum of {payments.name} by {by}{period}, from each person's own first "
            f"day. They started with that of their first {period}."
        )
    if newest := len(ledger.reach) - len(study.as_read):
        notes.append(
            f"This includes {counted(newest, 'person', 'people')} too new for the curves, since "
            "revenue does not wait for a silence."
        )
    if unpaid := int((ledger.is_new & (ledger.reach >= 0) & (ledger.first_amount == 0)).sum()):
        notes.append(
            f"Left out: {counted(unpaid, 'person', 'people')} who paid nothing in their first "
            f"{period}."
        )
    if earlier := int((~ledger.is_new).sum()):
        notes.append(
            f"Left out: {counted(earlier, 'person', 'people')} who started before the file does, "
            "and whose starting amount is unknown."
        )
    chart = shares_figure(lines, f"Share of starting {words.amount}", words, bands)
    return Finding(verdict, chart, figures, notes)


def _kept(words: Wording) -> str:
    return f"of starting {words.amount} is kept, net"


def revenue_triangle_finding(study: Study) -> Finding:
    words = revenue_words(study)
    note = "What each cohort pays, as a share of what it started with."
    return pooled_finding(
        revenue_triangle(study),
        f"{words.amount} kept, net",
        _kept(words),
        study,
        words,
        note,
        age=periods_in_a_year(words.unit),
    )
