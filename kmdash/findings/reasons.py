"""Why do they leave? The share who had left for each reason."""

from kmcore import DataError
from kmcore.display import listed, percent
from kmdash.figures.reasons import MOST_STACKS, reasons_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.reasons import ReasonShares
from kmdash.results.study import Study
from kmdash.wording import share_cell


def reasons_title(study: Study) -> str:
    by = f", by {listed([split.column for split in study.splits])}" if study.splits else ""
    return f"Why {study.words.people} leave{by}"


def reasons_finding(study: Study) -> Finding:
    found, words = ReasonShares(study), study.words
    if not found.at_horizon(study.everyone):
        raise DataError(
            f"Too few {words.people} were followed for {words.span(found.horizon)} to give shares "
            "by reason. Try an earlier time."
        )
    gap = found.widest_gap()
    named = [gap.higher, gap.lower] if gap else []
    shown = sorted(study.drawn, key=lambda line: (line not in named, -line.counts.people))
    lines = [line for line in study.drawn if line in shown[:MOST_STACKS]]
    verdict = _commonest(found)
    if gap:
        high, low = (percent(found.at_horizon(line)[gap.reason].value) for line in named)
        verdict += (
            f" Groups differ most in “{gap.reason}”: {high} of “{gap.higher.spoken}”, against "
            f"{low} of “{gap.lower.spoken}”."
        )
    notes = [
        f"Reasons are from {found.column}. Each layer is a share of everyone who started, and the "
        "space above the layers is those who had not left (cumulative incidence).",
    ]
    if len(lines) < len(study.drawn):
        notes.append(f"The chart has {len(lines)} of the table's {len(study.drawn)} groups.")
    chart = reasons_figure([(line, found.of(line)) for line in lines], found.horizon, words)
    return Finding(verdict, chart, notes=notes, table=_table(found))


def _commonest(found: ReasonShares) -> str:
    words, shares = found.study.words, found.at_horizon(found.study.everyone)
    gone = percent(min(sum(share.value for share in shares.values()), 1))
    opening = f"By {words.moment(found.horizon)}, {gone} of {words.people} had left"
    top, is_clear = found.leaders()
    named = [f"“{reason}” ({percent(shares[reason].value)})" for reason in top]
    if not top:
        return f"{opening}."
    if is_clear:
        return f"{opening}; the commonest reason given is {named[0]}."
    return f"{opening}; {named[0]} and {named[1]} are too close to say which is commonest."


def _table(found: ReasonShares) -> TextTable:
    study, labels = found.study, found.reasons.labels
    lines, rows = study.and_everyone(study.drawn), []
    for line in lines:
        if shares := found.at_horizon(line):
            there = max(1 - sum(share.value for share in shares.values()), 0)
            rows.append([line.name, *map(share_cell, shares.values()), percent(round(there, 9), 1)])
        else:
            rows.append([line.name, *["–"] * len(labels), "too few at risk"])
    return TextTable(
        f"By {study.words.moment(found.horizon)}",
        ["Group", *labels, "Had not left"],
        rows,
        [line.colour for line in lines],
        f"{study.words.in_brackets}Each row sums to 100%.",
    )
