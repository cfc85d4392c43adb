"""Is churn getting worse? Retention by start cohort, and before against after."""

from kmcore.compare import enough_at_risk
from kmcore.estimate import UNKNOWN
from kmdash.figures.cohorts import trend_figure
from kmdash.findings.finding import Finding
from kmdash.findings.verdict import retention_verdict
from kmdash.results.cohorts import before_and_after, start_cohorts
from kmdash.results.comparison import is_clear
from kmdash.results.study import Study


def trend_story(study: Study) -> Finding:
    comparison, words = before_and_after(study), study.words
    gap = comparison.contrasts[0].difference()
    answer = ""
    if is_clear(gap):
        answer = (
            "Yes, later starters leave sooner. "
            if gap.value < 0
            else "No, later starters stay longer. "
        )
    cohorts = start_cohorts(study)
    milestones = sorted(study.view.display.milestones) or study.round_milestones(comparison.horizon)
    shares = {
        time: [
            group.curve(words.level).at(time) if enough_at_risk(group.counts, time) else UNKNOWN
            for group in cohorts
        ]
        for time in milestones
    }
    return Finding(
        "Is churn getting worse?",
        answer
        + retention_verdict(comparison, words, lambda line: f"those who started {line.name}"),
        trend_figure([group.label for group in cohorts], shares, words),
        notes=[
            "Each point is one start cohort at the same "
            f"age{f', with its {words.interval}' * study.lifetimes.sizes_known}. "
            "A cohort too new for a milestone has no point there. A change can come from who "
            "joined as "
            "much as from anything that was done."
        ],
    )
