"""Is churn getting worse? Retention by start cohort, and before against after."""

from kmdash.figures.cohorts import heat_map_figure, trend_figure
from kmdash.findings.finding import Finding
from kmdash.findings.verdict import retention_verdict
from kmdash.results.cohorts import before_and_after, milestone_shares, start_cohorts
from kmdash.results.comparison import is_clear
from kmdash.results.heat_map import heat_map
from kmdash.results.study import Study


def trend_finding(study: Study) -> Finding:
    comparison, words = before_and_after(study), study.words
    gap = comparison.contrasts[0].difference()
    answer = ""
    if is_clear(gap):
        answer = (
            "Yes, later starters leave sooner. "
            if gap.value < 0
            else "No, later starters stay longer. "
        )
    labels = [group.label for group in start_cohorts(study)]
    interval = f", with its {words.interval}" if words.has_intervals else ""
    return Finding(
        answer
        + retention_verdict(comparison, words, lambda line: f"those who started {line.name}"),
        trend_figure(labels, milestone_shares(study, comparison.horizon), words),
        notes=[
            f"Each point is one start cohort at the same age{interval}. A cohort too new for a "
            "milestone has no point there. A change can come from who joined as much as from "
            "anything that was done."
        ],
    )


def heat_map_finding(study: Study) -> Finding:
    cohorts, times, shares, cohorts_in_all = heat_map(study)
    return Finding(
        f"The share of each start cohort {study.words.stayed}, at the same ages.",
        heat_map_figure(cohorts, times, shares, study.words, cohorts_in_all),
    )
