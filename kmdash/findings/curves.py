"""How long do they stay? The curves, with their key figures and summary."""

from kmcore import DataError
from kmcore.compare import enough_at_risk
from kmcore.display import listed, number, percent
from kmdash.figures.chart import Chart
from kmdash.figures.curves import (
    MOST_PANELS,
    curves_figure,
    shown_lines,
    small_multiples_figure,
    window,
)
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.findings.summary import median_moment, median_range, summary_table
from kmdash.findings.verdict import retention_verdict
from kmdash.results.comparison import compare
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import capitalised


def curves_finding(study: Study) -> Finding:
    panels = _has_panels(study)
    return Finding(
        _verdict(study),
        curves_chart(study),
        _key_figures(study),
        _notes(study, panels),
        summary_table(study),
        shows_every_group=panels and not study.display.picked,
    )


def curves_chart(study: Study, least_height: int = 290) -> Chart:
    """High enough for every line's label."""
    if _has_panels(study):
        return small_multiples_figure(study)
    return curves_figure(study, max(least_height, 20 * len(shown_lines(study))))


def _has_panels(study: Study) -> bool:
    return study.display.small_multiples and len(study.lines) > 1


def curves_title(study: Study) -> str:
    by = f", by {listed([split.column for split in study.splits])}" if study.splits else ""
    return study.data.naming.title or f"How long {study.words.people} stay{by}"


def _verdict(study: Study) -> str:
    comparison = attempt(compare, study)
    if not isinstance(comparison, DataError) and comparison.lead:
        return retention_verdict(comparison, study.words)
    words, everyone, time = study.words, study.everyone, study.headline_time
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
    words, everyone, time = study.words, study.everyone, study.headline_time
    counts, median, share = (
        everyone.counts,
        everyone.group.median(words.level),
        everyone.curve.at(time),
    )
    figures, overall = [], "overall, " if len(study.groups) > 1 else ""
    if words.has_intervals:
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
    if display.start and not window(study)[0]:
        notes.append(
            f"There is nothing to draw from {study.words.moment(display.start)}, so the chart "
            "begins at the start."
        )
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
    return notes
