"""When do people leave? The churn rate in each period."""

import numpy as np

from kmcore import Counts, DataError
from kmcore.compare import ChurnRates
from kmcore.compare.peak import average_rate, find_peak
from kmcore.display import number, percent
from kmdash.figures.compare import rates_figure
from kmdash.findings.finding import Finding
from kmdash.results.rates import period_edges, rates_of
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised


def rates_finding(study: Study) -> Finding:
    words, everyone = study.words, study.everyone
    edges = period_edges(study)
    pooled = rates_of(everyone, edges)
    if np.isnan(pooled.rate).all():
        raise DataError(f"Too few {words.people} were followed for a whole period to give a rate.")
    rates = [(line, rates_of(line, edges)) for line in study.and_everyone(study.drawn)]
    return Finding(
        _verdict(everyone.counts, pooled, words),
        rates_figure(rates, words, edges[1]),
        notes=[
            f"Each level is the share who {words.left} among those {_present(words)} at the "
            "period's start. Periods with few at risk are left out.",
        ],
    )


def _present(words: Wording) -> str:
    return words.stayed if words.is_return else "still there"


def _verdict(counts: Counts, rates: ChurnRates, words: Wording) -> str:
    if not counts.left:
        return f"Nobody has {words.left}."
    length = words.span(rates.end[0] - rates.start[0])
    each = f"each {length.removeprefix('1 ')}" if length.startswith("1 ") else f"every {length}"
    who, known = f"of the {words.people} {_present(words)} {words.left}", ~np.isnan(rates.rate)

    def when(first: int, last: int) -> str:
        start, end = rates.start[first], rates.end[last]
        if end - start == 1:
            return f"in {words.moment(end)}" if words.unit else f"in period {number(end)}"
        if words.unit and rates.end[0] == 1:
            return f"in {words.units} {number(start + 1)} to {number(end)}"
        return f"from {words.moment(start)} to {number(end)}"

    if not counts.sizes_known or known.sum() == 1:
        top = int(np.nanargmax(rates.rate))
        found = f"{percent(rates.rate[top], 1)} {who} {when(top, top)}"
        if known.sum() == 1:
            return f"{found}. No other period has enough of them to compare."
        return (
            f"The highest rate: {found}. The data cannot say whether that stands out from chance."
        )
    if (peak := find_peak(counts, rates, words.level)) is None:
        average = percent(average_rate(counts, rates), 1)
        return f"No period stands out from chance: about {average} {who} {each}."
    per = "" if peak.first == peak.last else f" {each}"
    return (
        f"{capitalised(words.leaving)} was fastest {when(peak.first, peak.last)}, when "
        f"{percent(peak.rate, 1)} {who}{per}, against {percent(peak.other_rate, 1)} on average "
        "at other times."
    )
