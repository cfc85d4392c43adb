"""The story of the Curves page."""

from kmcore import DataError
from kmcore.compare import enough_at_risk
from kmcore.display import listed, number, percent
from kmdash.figures.curves import MOST_PANELS, curves_figure, small_multiples_figure
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.findings.provenance import cautioned
from kmdash.findings.summary import median_moment, median_range, summary_table
from kmdash.findings.verdict import retention_verdict
from kmdash.results.comparison import compare
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import capitalised


def curves_story(study: Study, plot_height: int = 290) -> Finding:
    panels = study.display.small_multiples and len(study.lines) > 1
    return Finding(
        curves_title(study),
        cautioned(_verdict(study), study),
        small_multiples_figure(study) if panels else curves_figure(study, plot_height),
        _key_figures(study),
        _notes(study, panels),
        summary_table(study),
    )


def curves_title(study: Study) -> str:
    by = f", by {listed([split.column for split in study.splits])}" if study.splits else ""
    return study.data.naming.title or f"How long {study.words.people} stay{by}"


def _headline_time(study: Study) -> float:
    """The user's horizon if enough people reached it, or else the latest milestone they did."""
    times = [study.display.horizon, *reversed(study.milestones)]
    reached = (t for t in times if t is not None and enough_at_risk(study.everyone.counts, t))
    return next(reached, min(study.usual_horizon, study.everyone.counts.last_time))


def _verdict(study: Study) -> str:
    comparison = attempt(compare, study)
    if not isinstance(comparison, DataError) and comparison.lead:
        return retention_verdict(comparison, study.words)
    words, everyone, time = study.words, study.everyone, _headline_time(study)
    if not enough_at_risk(everyone.counts, time):
        return f"There are too few {words.people} here to say how long they stay."
    share, median = everyone.curve.at(time), everyone.group.median(words.level)
    sentence = (
        f"At {words.at(time)}, {words.at_most}{percent(share.value)} of {words.people} are "
        f"{words.stayed}"
    )
    if median.known:
        return f"{sentence}; half had {words.left} by {median_moment(median, words)}."
    return f"{sentence}."


def _key_figures(study: Study) -> list[KeyFigure]:
    words, everyone, time = study.words, study.everyone, _headline_time(study)
    counts, median, share = (
        everyone.counts,
        everyone.group.median(words.level),
        everyone.curve.at(time),
    )
    figures, overall = [], "overall, " * (len(study.groups) > 1)
    if counts.sizes_known:
        staying = f"{number(counts.people - counts.left)} {words.stayed} when last seen"
        groups = f"in {len(study.groups):,} groups" if len(study.groups) > 1 else "in all"
        if len(study.drawn) < len(study.groups) and not study.display.small_multiples:
            groups += f", of which {len(study.drawn)} are drawn"
        figures += [
            KeyFigure(capitalised(words.people), number(counts.people), groups),
            KeyFigure(
                capitalised(words.left),
                number(counts.left),
                staying,
                "Events; the rest are censored",
            ),
        ]
    if enough_at_risk(counts, time):
        label = capitalised(f"{overall}{words.stayed} at {words.at(time)}")
        value = words.at_most + percent(share.value, 1)
        figures.append(
            KeyFigure(
                label,
                value,
                words.share_range(share, 1),
                "Kaplan-Meier estimate, everyone together",
            )
        )
    value, detail = "not reached", f"over half stay past {words.moment(counts.last_time)}"
    if median.known:
        value, reach = median_moment(median, words), median_range(median)
        detail = f"{words.interval} {reach}" if reach else ""
    return [
        *figures,
        KeyFigure(
            capitalised(f"{overall}half had {words.left} by"),
            value,
            detail,
            "Median, everyone together",
        ),
    ]


def _notes(study: Study, panels: bool) -> list[str]:
    display, groups = study.display, study.groups
    notes = [f"{group.label} has no curve. {group.problem}" for group in groups if group.problem]
    notes += [f"{line.name}: {line.curve.note}" for line in study.drawn if line.curve.note]
    if not study.lifetimes.sizes_known:
        notes.append("The file gives shares without cohort sizes, so there are no bands or tests.")
    if panels and not display.picked:
        if len(study.lines) > MOST_PANELS:
            notes.append(f"Showing the first {MOST_PANELS} of {len(groups):,} groups.")
        return notes
    if display.shows("fits"):
        failures: dict[str, list[str]] = {}
        for line in study.drawn:
            if isinstance(fit := line.group.fit(display.model), DataError):
                failures.setdefault(str(fit), []).append(line.name)
        notes += [f"No fit for {listed(names)}. {why}" for why, names in failures.items()]
    return [*drawn_note(study), *notes]


def drawn_note(study: Study) -> list[str]:
    """Says so when only some of the groups are shown."""
    if len(study.drawn) == len(study.lines):
        return []
    kind = "latest" if study.groups.are_date_cohorts else "largest"
    which = f"{len(study.drawn)}" if study.display.picked else f"the {len(study.drawn)} {kind}"
    return [f"Showing {which} of {len(study.groups):,} groups."]
