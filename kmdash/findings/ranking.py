"""What the ranking of columns says."""

from kmcore.compare import RankedColumn, Ranking, rank_columns
from kmcore.display import counted, listed
from kmcore.grouping import Filter
from kmcore.lifetimes import Lifetimes
from kmdash.results.study import ProgressListener, Study
from kmdash.wording import Wording, p_text


def ranking(study: Study) -> Ranking:
    analysis = study.analysis
    return study.memo(
        _rank,
        study.lifetimes,
        analysis.view.filters,
        analysis.view.comparing.put_back,
        study.progress,
    )


def ranking_verdict(found: Ranking, words: Wording) -> str:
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
    return (
        f"Of the {tried} tried, {clear[0]} splits the curves most clearly{then}. Click one to see "
        "by how much."
    )


def column_finding(entry: RankedColumn, words: Wording) -> str:
    finding = "Beyond chance" if _is_clear(entry, words) else "Could be chance"
    return f"{finding} (corrected {p_text(entry.adjusted_p)})"


def _is_clear(entry: RankedColumn, words: Wording) -> bool:
    return entry.adjusted_p < 1 - words.level


def _rank(
    lifetimes: Lifetimes,
    filters: tuple[Filter, ...],
    put_back: tuple[str, ...],
    progress: ProgressListener,
) -> Ranking:
    return rank_columns(
        lifetimes, filters, put_back, lambda share, name: progress.report(share, f"Trying {name}")
    )
