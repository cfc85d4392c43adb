"""How long do they stay? The curves, with their key figures and summary."""

from kmcore import DataError
from kmcore.compare import enough_at_risk
from kmcore.display import listed, number, percent
from kmcore.grouping import Split
from kmdash.figures.chart import Chart
from kmdash.figures.curves import MOST_PANELS, curves_figure, small_multiples_figure
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.findings.money import money_figures
from kmdash.findings.provenance import drawn_note
from kmdash.findings.summary import median_moment, median_range, summary_table
from kmdash.findings.verdict import gap_verdict, outlier_verdict
from kmdash.results.contrast import Contrast
from kmdash.results.largest_gap import GapSearch
from kmdash.results.study import Study
from kmdash.wording import capitalised


def curves_finding(study: Study) -> Finding:
    panels, search = _has_panels(study), GapSearch(study)
    time = search.time_told
    return Finding(
        _verdict(study, search),
        curves_chart(study, search=search),
        money_figures(study, time)
        if study.amount
        else _key_figures(study, len(search.drawn), time),
        _notes(study, search, panels),
        summary_table(study, search.drawn),
        shows_every_group=(panels and not study.display.picked) or bool(search.added),
    )


def curves_chart(study: Study, least_height: int = 290, search: GapSearch | None = None) -> Chart:
    if _has_panels(study):
        return small_multiples_figure(study)
    return curves_figure(study, least_height, search=search)


def _has_panels(study: Study) -> bool:
    return study.display.small_multiples and len(study.lines) > 1


def curves_title(study: Study) -> str:
    words, what = study.words, "take to return" if study.words.is_return else "stay"
    subject = f"{words.amount} is kept" if words.amount else f"{words.people} {what}"
    return (study.data.naming.title or f"How long {subject}{by_splits(study)}") + words.counting


def by_splits(study: Study) -> str:
    """The end of a title, such as ", by start month"."""
    names = [_split_name(study, split) for split in study.splits]
    return f", by {listed(names)}" if names else ""


def _split_name(study: Study, split: Split) -> str:
    if not split.period:
        return split.column
    if split.column == study.lifetimes.cohort_column:
        return f"start {split.period}"
    return f"{split.period} of {split.column}"


def _verdict(study: Study, search: GapSearch) -> str:
    words, time = study.words, search.usual_time
    if search.largest:
        return gap_verdict(search.largest, words, is_real=True)
    if search.outlier:
        return outlier_verdict(search.outlier, words)
    are_compared = time is not None and words.has_intervals
    if time is not None and are_compared and len(search.lines) == 2:
        pair = Contrast(search.lines[0], search.lines[1], time)
        return gap_verdict(pair if pair.difference().value >= 0 else pair.reversed(), words, False)
    everyone, time = study.everyone, study.headline_time
    if not enough_at_risk(everyone.counts, time):
        return f"There are too few {words.people} here to say how long they stay."
    share, median = everyone.curve.at(time), everyone.group.median(words.level)
    sentence = (
        f"At {words.at(time)}, {words.at_most}{percent(share.value)} of {words.measure} "
        f"{words.are_kept}"
    )
    if are_compared:
        return f"{sentence}; no gap between two groups is wide enough to rule out chance."
    if words.amount:
        of_people = percent(everyone.group.of_people.curve().at(time).value)
        return f"{sentence}, and {of_people} of {words.people} are {words.stayed}."
    if median.known:
        return f"{sentence}; half had {words.left} by {median_moment(median, words)}."
    return f"{sentence}."


def _key_figures(study: Study, drawn: int, time: float) -> list[KeyFigure]:
    words, everyone = study.words, study.everyone
    counts, median, share = (
        everyone.counts,
        everyone.group.median(words.level),
        everyone.curve.at(time),
    )
    figures, overall = [], "overall, " if len(study.groups) > 1 else ""
    if words.has_intervals:
        staying = f"{number(counts.people - counts.left)} {words.stayed} when last seen"
        groups = f"in {len(study.groups):,} groups" if len(study.groups) > 1 else "in all"
        if drawn < len(study.groups) and not study.display.small_multiples:
            groups += f", of which {drawn} are drawn"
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
    value, detail = "not reached", f"over half {words.stay} past {words.moment(counts.last_time)}"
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


def _notes(study: Study, search: GapSearch, panels: bool) -> list[str]:
    display, groups = study.display, study.groups
    notes = [f"{group.label} has no curve. {group.problem}" for group in groups if group.problem]
    notes += [f"{line.name}: {line.curve.note}" for line in study.drawn if line.curve.note]
    if display.start and not study.window[0]:
        notes.append(
            f"There is nothing to draw from {study.words.moment(display.start)}, so the chart "
            "begins at the start."
        )
    notes += [
        f"The marked moment “{text}” ({study.words.moment(time)}) lies outside the chart."
        for time, text in display.moments
        if not study.is_in_view(time)
    ]
    if display.moments and panels:
        notes.append("Small charts do not show marked moments.")
    if display.milestones and search.usual_time is not None and search.too_new:
        notes.append(
            f"Too new to be compared at {study.words.at(search.times[0])}: "
            f"{listed(line.name for line in search.too_new)}."
        )
    if panels and not display.picked:
        if len(study.lines) > MOST_PANELS:
            notes.append(f"Showing the first {MOST_PANELS} of {len(groups):,} groups.")
        return notes
    if search.added:
        notes[:0] = drawn_note(study, search.added)
    if display.shows("fits"):
        failures: dict[str, list[str]] = {}
        for line in study.drawn:
            if isinstance(fit := line.group.fit(display.model), DataError):
                failures.setdefault(str(fit), []).append(line.name)
        notes += [f"No fit for {listed(names)}. {why}" for why, names in failures.items()]
    return notes
