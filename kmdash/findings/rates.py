"""When do people leave? The churn rate in each period."""

import numpy as np

from kmcore import Counts, DataError
from kmcore.compare import ChurnRates, churn_rates, enough_at_risk, rate_edges
from kmcore.display import number, percent
from kmdash.figures.compare import rates_figure
from kmdash.findings.curves import drawn_note
from kmdash.findings.finding import Finding
from kmdash.results.study import ShownGroup, Study


def rates_story(study: Study) -> Finding:
    words, everyone = study.words, study.everyone
    last = min(everyone.counts.last_time, study.view.display.horizon or np.inf)
    edges = tuple(rate_edges(last, everyone.counts.has_whole_times, words.unit))

    def rates_of(line: ShownGroup) -> ChurnRates:
        return line.group.memo(_rates, line.counts, edges, words.level)

    pooled = rates_of(everyone)
    if np.isnan(pooled.rate).all():
        raise DataError(f"Too few {words.people} were followed for a whole period to give a rate.")
    peak, latest = int(np.nanargmax(pooled.rate)), int(np.flatnonzero(pooled.rate >= 0)[-1])

    def period(place: int) -> str:
        start, end = pooled.start[place], pooled.end[place]
        if end - start == 1:
            return f"in {words.moment(end)}" if words.unit else f"in period {number(end)}"
        return f"from {words.moment(start)} to {number(end)}"

    verdict = (
        f"Leaving was fastest {period(peak)}, when {percent(pooled.rate[peak], 1)} of the "
        f"{words.people} still there {words.left}"
    )
    other = latest if peak != latest else int(np.flatnonzero(pooled.rate >= 0)[0])
    if other != peak:
        verdict += f", against {percent(pooled.rate[other], 1)} {period(other)}"
    return Finding(
        f"When {words.people} leave",
        f"{verdict}." if everyone.counts.left else f"Nobody has {words.left}.",
        rates_figure([(line, rates_of(line)) for line in study.drawn], words, edges[1]),
        notes=[
            *drawn_note(study),
            "Each level is the share who left among those there at the period's start. Periods "
            "with few at risk are left out.",
        ],
    )


def _rates(counts: Counts, edges: tuple[float, ...], level: float) -> ChurnRates:
    rates = churn_rates(counts, edges, level)
    too_few = [
        not enough_at_risk(counts, end) or not counts.at_risk_at(start)
        for start, end in zip(rates.start, rates.end, strict=True)
    ]
    for part in (rates.rate, rates.lower, rates.upper):
        part[too_few] = np.nan
    return rates
