"""The statistician's detail: a log-rank test of each two groups."""

from kmcore.display import number
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study
from kmdash.wording import p_text


def pairs_finding(study: Study) -> Finding:
    tests, names = SignificanceTests(study), {line.label: line.name for line in study.drawn}
    rows = [
        [
            f"{names[pair.first]} against {names[pair.second]}",
            *(
                [number(pair.test.statistic, 4), p_text(pair.test.p_value), p_text(pair.adjusted_p)]
                if pair.test.df
                else ["nothing to test", "–", "–"]
            ),
        ]
        for pair in tests.pairs()
    ]
    overall = tests.adjusted or tests.overall
    within = f", stratified by {tests.adjusted_for}" if tests.adjusted_for else ""
    footnote = (
        f"Log-rank tests{within}. All groups: χ² = {number(overall.statistic, 5)}, df = "
        f"{overall.df}, {p_text(overall.p_value)}."
    )
    headings = ["Pair", "χ²", "On its own", "With Holm's correction"]
    return Finding(
        "How far each two groups differ beyond chance, over the whole follow-up.",
        table=TextTable("", headings, rows, [], footnote),
    )
