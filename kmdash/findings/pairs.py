"""The statistician's detail: a test of each two groups."""

from kmcore.compare import Pair
from kmcore.display import listed, number
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study
from kmdash.wording import p_text


def pairs_finding(study: Study) -> Finding:
    tests = SignificanceTests(study)
    names = {line.label: line.name for line in tests.lines}
    rows = [
        [f"{names[pair.first]} against {names[pair.second]}", *_cells(pair, tests)]
        for pair in tests.pairs()
    ]
    kind, overall = "Log-rank tests", tests.overall
    if tests.adjusted:
        kind = f"Wald tests in a Cox model with {listed(tests.adjusted_for)}"
        overall = tests.adjusted.models.test
    footnote = (
        f"{kind}. All groups: χ² = {number(overall.statistic, 5)}, df = {overall.df}, "
        f"{p_text(overall.p_value)}."
    )
    headings = ["Pair", "χ²", "On its own", "With Holm's correction"]
    return Finding(
        "How far each two groups differ beyond chance, over the whole follow-up.",
        table=TextTable("", headings, rows, [], footnote),
    )


def _cells(pair: Pair[str], tests: SignificanceTests) -> list[str]:
    if tests.is_tiny(pair.first, pair.second):
        return ["too few to test", "–", "–"]
    if not pair.test.df:
        return ["nothing to test", "–", "–"]
    return [number(pair.test.statistic, 4), p_text(pair.test.p_value), p_text(pair.adjusted_p)]
