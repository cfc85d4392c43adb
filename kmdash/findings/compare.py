"""Who stays longer, by how much, and how sure that is."""

from kmcore import Estimate
from kmcore.compare import ChiSquare
from kmcore.display import listed
from kmcore.estimate import UNKNOWN
from kmdash.figures.compare import Measure, forest_figure, gap_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.findings.verdict import retention_verdict, time_verdict
from kmdash.results.comparison import Comparison, Contrast, compare
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study
from kmdash.wording import Wording, aligned, capitalised, in_points, number_cell, p_text, share_cell

NOT_A_CAUSE = "This shows who stays longer, not why: the groups may differ in other ways too."


def compare_title(study: Study) -> str:
    by = f", by {listed([split.column for split in study.splits])}" if study.splits else ""
    return f"Who stays longer{by}"


def compare_finding(study: Study) -> Finding:
    comparison, tests, words = compare(study), SignificanceTests(study), study.words
    lead, ratios = comparison.lead, tests.hazard_ratios(comparison.reference)
    verdict, notes = retention_verdict(comparison, words), []
    figures = _key_figures(lead, ratios, tests) if lead else []
    if tests.are_possible:
        reasons = {c.line.label: _unsteady(c, tests) for c in comparison.contrasts}
        if lead and (why := reasons[lead.line.label]):
            verdict = f"{time_verdict(comparison, lead, words)} {why}"
            names, retention, time, pace = figures
            figures = [names, time, retention, *([pace] if tests.adjusted_for else [])]
        if lead and tests.adjusted_for:
            verdict = f"As observed, before adjusting: {verdict} {_adjusted(lead, ratios, tests)}"
        if unsteady := [c.line.name for c in comparison.contrasts if reasons[c.line.label]]:
            notes.append(
                f"For {listed(unsteady)}, one hazard ratio does not hold throughout "
                "(hazards are not proportional): go by time gained."
            )
        notes += _test_sentences(tests, words)
    if words.upper_bound:
        notes.append("These curves are upper bounds, so the gaps between the real ones may differ.")
    measures = _measures(comparison, ratios, tests)
    return Finding(
        verdict,
        forest_figure(comparison, measures),
        figures,
        [*notes, NOT_A_CAUSE],
        _table(comparison, ratios, tests),
    )


def gap_finding(study: Study) -> Finding:
    comparison, words = compare(study), study.words
    interval = f"Around each line: the {words.interval} at each time on its own."
    return Finding(
        f"How far each group is ahead of {comparison.reference.spoken}, or behind.",
        gap_figure(comparison, words),
        notes=[interval] if words.has_intervals else [],
    )


def _unsteady(contrast: Contrast, tests: SignificanceTests) -> str | None:
    if contrast.obstacle:
        return None
    check = tests.proportionality(contrast)
    if check.crosses:
        when = tests.study.words.moment(check.crossing_time)
        return f"The curves cross near {when}, so who is ahead depends on when you look."
    if check.plainly_violated:
        return "How much faster one group leaves changes with time, so go by this figure."
    return None


def _adjusted(lead: Contrast, ratios: dict[str, Estimate], tests: SignificanceTests) -> str:
    words, ratio = tests.study.words, ratios[lead.line.label]
    among = f"Among {words.people} with the same {tests.adjusted_for},"
    if not ratio.known:
        return f"{among} too few can be compared to say which group leaves faster."
    value, lower, upper = aligned(ratio)
    return (
        f"{among} “{lead.line.spoken}” leave {value} times as fast as “{lead.reference.spoken}” "
        f"({words.interval} {lower} to {upper})."
    )


def _test_sentences(tests: SignificanceTests, words: Wording) -> list[str]:
    def finding(test: ChiSquare) -> str:
        if not test.df:
            return "there is nothing to test: nobody left while two groups were being followed"
        if test.p_value < 1 - words.level:
            return (
                "the groups differ by more than chance would explain (log-rank "
                f"{p_text(test.p_value)})"
            )
        return (
            "chance could explain the gaps, which does not show that there are none (log-rank "
            f"{p_text(test.p_value)})"
        )

    sentences = [f"Over the whole follow-up, {finding(tests.overall)}."]
    if adjusted := tests.adjusted:
        sentences.append(
            f"Among {words.people} with the same {tests.adjusted_for}, {finding(adjusted)}. "
            "The hazard ratios are adjusted in this way too; the other figures are as observed."
        )
    return sentences


def _headings(horizon: float, tests: SignificanceTests) -> list[str]:
    words = tests.study.words
    return [
        f"Gap at {words.at(horizon)}, in points",
        f"{capitalised(words.units)} gained by then",
        "Pace of leaving (hazard ratio)"
        if not tests.adjusted_for
        else "Adjusted pace (hazard ratio)",
    ]


def _measures(
    comparison: Comparison, ratios: dict[str, Estimate], tests: SignificanceTests
) -> list[Measure]:
    gap, gain, pace = _headings(comparison.horizon, tests)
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

    def figure(
        label: str, estimate: Estimate, pattern: str, term: str, signed: bool = True
    ) -> KeyFigure:
        value, lower, upper = aligned(estimate, signed)
        detail = f"{words.interval} {lower} to {upper}" if estimate.has_interval else ""
        return KeyFigure(
            label,
            pattern.replace("{}", value, 1) if estimate.known else "no finite ratio",
            detail,
            term,
        )

    at = words.at(lead.horizon)
    figures = [
        KeyFigure(
            "Widest gap" if len(tests.study.drawn) > 2 else "Compared",
            lead.line.name,
            f"against {lead.reference.name}",
        ),
        figure(
            f"{capitalised(words.stayed)} at {at}",
            in_points(lead.difference()),
            "{} points",
            "Difference in survival",
        ),
        figure(
            f"Time gained by {words.moment(lead.horizon)}",
            lead.time_gained(),
            "{} " + words.units,
            "Difference in restricted mean survival time",
        ),
    ]
    if ratios:
        label = "Pace of leaving, adjusted" if tests.adjusted_for else "Pace of leaving"
        figures.append(
            figure(
                label, ratios[lead.line.label], "{}× as fast", "Hazard ratio (Cox)", signed=False
            )
        )
    return figures


def _table(
    comparison: Comparison, ratios: dict[str, Estimate], tests: SignificanceTests
) -> TextTable:
    words, horizon, reference = tests.study.words, comparison.horizon, comparison.reference
    own_share = share_cell(reference.curve.at(horizon)) if comparison.comparable else "–"
    rows = [[reference.name, own_share, "reference", "reference", "reference" if ratios else "–"]]
    for contrast in comparison.contrasts:
        ratio = ratios.get(contrast.line.label, UNKNOWN)
        rows.append(
            [
                contrast.line.name,
                contrast.obstacle or share_cell(contrast.line.curve.at(horizon)),
                number_cell(in_points(contrast.difference()), signed=True),
                number_cell(contrast.time_gained(), signed=True),
                number_cell(ratio) if ratio.known or not ratios else "no finite ratio",
            ]
        )
    return TextTable(
        f"Against {reference.name}",
        [
            "Group",
            f"{capitalised(words.stayed)} at {words.at(horizon)}",
            *_headings(horizon, tests),
        ],
        rows,
        [reference.colour, *(contrast.line.colour for contrast in comparison.contrasts)],
        f"In brackets: the {words.interval}. Time gained is the difference in average time stayed "
        "up to the horizon. A hazard ratio of 0.5 means leaving half as fast, over the whole "
        "follow-up.",
    )
