"""The columns, ranked by how clearly each splits the curves."""

from kmcore.compare import Ranking, rank_columns
from kmcore.grouping import Filter
from kmcore.lifetimes import Lifetimes
from kmdash.results.study import ProgressListener, Study


def ranking(study: Study) -> Ranking:
    analysis = study.analysis
    return study.memo(
        _rank,
        study.lifetimes,
        analysis.view.filters,
        analysis.view.comparing.put_back,
        study.progress,
    )


def _rank(
    lifetimes: Lifetimes,
    filters: tuple[Filter, ...],
    put_back: tuple[str, ...],
    progress: ProgressListener,
) -> Ranking:
    return rank_columns(
        lifetimes, filters, put_back, lambda share, name: progress.report(share, f"Trying {name}")
    )
