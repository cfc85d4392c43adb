"""Who stays longer, by how much, and how sure that is."""

from dataclasses import replace

from kmcore import Estimate
from kmcore.compare import enough_at_risk
from kmcore.display import listed
from kmcore.estimate import UNKNOWN
from kmdash.figures.compare import Measure, forest_figure, gap_figure
from kmdash.findings.adjusted import adjusted_finding
from kmdash.findings.curves import by_splits
from kmdash.findings.finding import Finding, KeyFigure, TextTable, key_figure
from kmdash.findings.provenance import drawn_note
from kmdash.findings.sensitivity import sensitivity_sentence
from kmdash.findings.verdict import gap_verdict, retention_verdict, time_verdict
from kmdash.results.adjusting import unused_columns
from kmdash.results.comparison import Comparison, compare, is_clear
from kmdash.results.contrast import Contrast
from kmdash.results.largest_gap import GapSearch
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised, in_points, number_cell, p_text, share_cell


def compare_title(study: Study) -> str:
    return f"{capitalised(study.words.who_leads)}{by_splits(study)}"


def compare_finding(study: Study) -> Finding:
    comparison, tests = compare(study), SignificanceTests(study)
    if tests.adjusted:
        finding = adjusted_finding(comparison, tests, tests.adjusted)
    else:
        finding = _observed_finding(comparison, tests)
    unused = unused_columns(study)
    notes = [f"Not adjusted for {name}. {why}" for name, why in unused.items()]
    verdict = f"Not adjusted for {listed(unused)}. {finding.verdict}" if unused else finding.verdict
    if added := GapSearch(study).added:
        notes[:0] = drawn_note(study, added)
    caution = (
        f"This shows {study.words.who_leads}, not why: the groups may differ in other ways too."
    )
    notes += [*finding.notes, caution]
    return replace(finding, verdict=verdict, notes=notes, shows_every_group=bool(added))


def _observed_finding(comparison: Comparison, tests: SignificanceTests) -> Finding:
    words = tests.study.words
    lead, ratios = comparison.lead, tests.hazard_ratios(comparison.reference)
    verdict, notes = retention_verdict(comparison, words), []
    figures = _key_figures(lead, ratios, tests) if lead else []
    if tests.are_possible:
        reasons = {c.line.label: _unsteady(c, comparison, tests) for c in comparison.contrasts}
        if lead and (why := reasons[lead.line.label]):
            verdict = f"{time_verdict(comparison, lead, words)} {why}"
            names, retention, time, _ = figures
            figures = [names, time, retention]
        elif lead and not is_clear(lead.difference(comparison.strict_level)):
            elsewhere = GapSearch(tests.study).largest
            if elsewhere and not _is_same_gap(elsewhere, lead):
                verdict += f" A clear gap lies elsewhere. {gap_verdict(elsewhere, words, True)}"
            else:
                verdict += f" {sensitivity_sentence(lead, comparison.strict_level, words)}"
        if unsteady := [c.line.name for c in comparison.contrasts if reasons[c.line.label]]:
            notes.append(
                f"For {listed(unsteady)}, no one pace of {words.leaving} holds throughout"
                f"{words.method(' (hazards are not proportional)')}: go by time {words.gained}."
            )
        notes.append(f"Over the whole follow-up, {_test_clause(tests)}.")
    if words.upper_bound:
        notes.append("These curves are upper bounds, so the gaps between the real ones may differ.")
    chart = forest_figure(comparison, _measures(comparison, ratios, words))
    table = _table(comparison, ratios, tests)
    other = time_verdict(comparison, lead, words) if lead and tests.are_possible else ""
    return Finding(verdict.strip(), chart, figures, notes, table, other_verdict=other)


def gap_finding(study: Study) -> Finding:
    comparison, words = compare(study), study.words
    interval = f"Around each line: the {words.interval} at each time on its own."
    before = ", before adjusting" if SignificanceTests(study).adjusted else ""
    sides = f"{words.ahead_of} {comparison.reference.spoken}, or {words.behind}"
    return Finding(
        f"How far each group is {sides}{before}.",
        gap_figure(comparison, words),
        notes=[interval] if words.has_intervals else [],
    )


def _is_same_gap(first: Contrast, second: Contrast) -> bool:
    return first in (second, second.reversed())


def _unsteady(contrast: Contrast, comparison: Comparison, tests: SignificanceTests) -> str | None:
    if contrast.obstacle:
        return None
    check = tests.proportionality(contrast)
    if check.p_value > 1 - comparison.strict_level and len(comparison.comparable) > 1:
        return None  # Among many pairs, some seem to change by chance.
    words = tests.study.words
    if check.crosses:
        when = words.moment(check.crossing_time)
        return f"The curves cross near {when}, so who is {words.ahead} depends on when you look."
    if check.plainly_violated:
        return f"How much faster one group {words.leave}s changes with time, so go by this figure."
    return None


def _test_clause(tests: SignificanceTests) -> str:
    test, wary, allowance = tests.overall, tests.wary_overall, 1 - tests.study.words.level
    if not test.df:
        left = tests.study.words.left
        return f"there is nothing to test: nobody {left} while two groups were being followed"
    if not wary.df:
        return "the groups are too small to test"
    result = f"({tests.study.words.method('log-rank ')}{p_text(test.p_value)})"
    if test.p_value >= allowance:
        return f"chance could explain the gaps, which does not show that there are none {result}"
    if wary.p_value >= allowance:
        return f"chance could explain the gaps: some groups are too small for the test {result}"
    return f"the groups differ by more than chance would explain {result}"


def _headings(horizon: float, words: Wording) -> list[str]:
    return [
        f"Gap at {words.at(horizon)}, in points",
        f"{capitalised(words.units)} {words.gained} by then",
        f"Pace of {words.leaving}" + words.method(" (hazard ratio)"),
    ]


def _measures(comparison: Comparison, ratios: dict[str, Estimate], words: Wording) -> list[Measure]:
    gap, gain, pace = _headings(comparison.horizon, words)
    contrasts = comparison.contrasts
    measures = [
        Measure(gap, [in_points(contrast.difference()) for contrast in contrasts]),
        Measure(gain, [contrast.time_gained() for contrast in contrasts]),
    ]
    if ratios:
        measures.append(Measure(pace, [ratios[c.line.label] for c in contrasts], is_ratio=True))
    return measures


def _key_figures(
    lead: Contrast, ratios: dict[str, Estimate], tests: SignificanceTests
) -> list[KeyFigure]:
    words = tests.study.words
    figures = [
        KeyFigure(
            "Widest gap" if len(tests.lines) > 2 else "Compared",
            lead.line.name,
            f"against {lead.reference.name}",
        ),
        key_figure(
            f"{capitalised(words.stayed)} at {words.at(lead.horizon)}",
            in_points(lead.difference()),
            "points",
            words,
            "Difference in survival",
        ),
        key_figure(
            f"Time {words.gained} by {words.moment(lead.horizon)}",
            lead.time_gained(),
            words.units,
            words,
            "Difference in restricted mean survival time",
        ),
    ]
    if ratios:
        ratio = ratios[lead.line.label]
        figures.append(
            key_figure(f"Pace of {words.leaving}", ratio, "", words, "Hazard ratio (Cox)")
        )
    return figures


def _table(
    comparison: Comparison, ratios: dict[str, Estimate], tests: SignificanceTests
) -> TextTable:
    words, horizon, reference = tests.study.words, comparison.horizon, comparison.reference
    has_share = enough_at_risk(reference.counts, horizon)
    own_share = share_cell(reference.curve.at(horizon)) if has_share else "–"
    rows = [[reference.name, own_share, "reference", "reference", "reference" if ratios else "–"]]
    for contrast in comparison.contrasts:
        ratio = ratios.get(contrast.line.label, UNKNOWN)
        no_ratio = (
            "too few" if tests.is_tiny(contrast.line.label, reference.label) else "no finite ratio"
        )
        rows.append(
            [
                contrast.line.name,
                contrast.obstacle or share_cell(contrast.line.curve.at(horizon)),
                number_cell(in_points(contrast.difference()), signed=True),
                number_cell(contrast.time_gained(), signed=True),
                number_cell(ratio) if ratio.known or not ratios else no_ratio,
            ]
        )
    return TextTable(
        f"Against {reference.name}",
        [
            "Group",
            f"{capitalised(words.stayed)} at {words.at(horizon)}",
            *_headings(horizon, words),
        ],
        rows,
        [reference.colour, *(contrast.line.colour for contrast in comparison.contrasts)],
        f"In brackets: the {words.interval}. Time {words.gained} is the difference in average "
        f"time {words.stay}ed up to the horizon. A hazard ratio of 0.5 means {words.leaving} half "
        "as fast, over the whole follow-up.",
    )
