"""When do people leave? The churn rate in each period."""

import numpy as np

from kmcore import DataError
from kmcore.display import number, percent
from kmdash.figures.compare import rates_figure
from kmdash.findings.finding import Finding
from kmdash.results.rates import period_edges, rates_of
from kmdash.results.study import Study


def rates_finding(study: Study) -> Finding:
    words, everyone = study.words, study.everyone
    edges = period_edges(study)
    pooled = rates_of(everyone, edges)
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
        f"{verdict}." if everyone.counts.left else f"Nobody has {words.left}.",
        rates_figure([(line, rates_of(line, edges)) for line in study.drawn], words, edges[1]),
        notes=[
            "Each level is the share who left among those there at the period's start. Periods "
            "with few at risk are left out.",
        ],
    )
