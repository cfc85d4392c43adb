"""The share who left in each period since their start."""

import numpy as np

from kmcore import Counts
from kmcore.compare import ChurnRates, churn_rates, enough_at_risk, rate_edges
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study


def period_edges(study: Study) -> tuple[float, ...]:
    counts = study.everyone.counts
    last = min(counts.last_time, study.display.horizon or np.inf)
    if counts.whole_periods and (length := counts.period_length) != 1:
        edges = rate_edges(last / length, True, study.timing.file_unit)
        return tuple(edge * length for edge in edges)
    # Billing is by the month, so a part of one would show leaving only at its end.
    is_whole = counts.has_whole_times or (study.words.unit == "month" and last > 2)
    return tuple(rate_edges(last, is_whole, study.words.unit))


def rates_of(line: ShownGroup, edges: tuple[float, ...]) -> ChurnRates:
    """NaN for the periods in which too few are at risk."""
    return line.group.memo(_rates, line.counts, edges, line.level)


def _rates(counts: Counts, edges: tuple[float, ...], level: float) -> ChurnRates:
    rates = churn_rates(counts, edges, level)
    too_few = [
        not enough_at_risk(counts, end) or not counts.at_risk_at(start)
        for start, end in zip(rates.start, rates.end, strict=True)
    ]
    rate, lower, upper = np.where(too_few, np.nan, [rates.rate, rates.lower, rates.upper])
    return rates._replace(rate=rate, lower=lower, upper=upper)
