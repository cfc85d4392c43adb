"""What the ranking of columns says."""

from kmcore.compare import RankedColumn, Ranking
from kmcore.display import counted, listed
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.ranking import ranking
from kmdash.results.study import Study
from kmdash.wording import Wording, p_text

MOST_LISTED = 12


def ranking_finding(study: Study) -> Finding:
    found, words = ranking(study), study.words
    rows = [[entry.column, column_verdict(entry, words)] for entry in found.ranked[:MOST_LISTED]]
    footnote = "Log-rank tests, with Holm's correction for the number of columns tried."
    if len(found.ranked) > MOST_LISTED:
        footnote += f" The first {MOST_LISTED} of {len(found.ranked):,} are listed."
    if found.set_aside:
        footnote += f" Set aside: {listed(found.set_aside, 12)}."
    table = TextTable("", ["Column", "Its split of the curves"], rows, [], footnote)
    return Finding(_verdict(found, words), table=table if rows else None)


def _verdict(found: Ranking, words: Wording) -> str:
    if not found.ranked:
        return "This data has no other column that could separate the curves."
    clear = [entry.column for entry in found.ranked if _is_clear(entry, words)]
    tried = counted(len(found.ranked), "column")
    if not clear:
        return (
            f"Of the {tried} tried, none splits the curves by more than chance could. Smaller "
            "gaps may still exist."
        )
    then = f", then {listed(clear[1:3])}" if clear[1:] else ""
    return f"Of the {tried} tried, {clear[0]} splits the curves most clearly{then}."


def column_verdict(entry: RankedColumn, words: Wording) -> str:
    finding = "Beyond chance" if _is_clear(entry, words) else "Could be chance"
    return f"{finding} (corrected {p_text(entry.adjusted_p)})"


def _is_clear(entry: RankedColumn, words: Wording) -> bool:
    return entry.adjusted_p < 1 - words.level
