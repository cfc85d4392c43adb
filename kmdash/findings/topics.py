"""Every topic on which the product has something to say. Pages and exports go by this list."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from kmdash.findings import (
    back_test,
    compare,
    curves,
    forecast,
    league,
    losses,
    models,
    next_to_leave,
    pairs,
    ranking,
    rates,
    reasons,
    trend,
    value,
)
from kmdash.findings.finding import Finding
from kmdash.findings.provenance import drawn_note, outcome_warning
from kmdash.results import frames
from kmdash.results.cohorts import has_trend
from kmdash.results.league import league_frame
from kmdash.results.life_tables import life_tables
from kmdash.results.losses import has_active_people
from kmdash.results.next_to_leave import has_individuals
from kmdash.results.ranking import ratios_frame
from kmdash.results.reasons import offered_columns, reasons_frame
from kmdash.results.study import Study

NO_SIZES = (
    "Without cohort sizes there are no intervals or tests. Sizes can be entered on the Data page."
)


@dataclass(frozen=True)
class Topic:
    key: str
    page: str
    name: str
    word: Callable[[Study], Finding]
    """Puts results into words. It raises DataError where the data does not allow that."""
    applies: Callable[[Study], bool] = lambda study: True
    titled: Callable[[Study], str] | None = None
    """The title in the user's own words, if the name will not do."""
    follows: str | None = None
    """The topic under which it stands on its page. Those without one are the page's questions."""
    is_by_group: bool = True
    is_detail: bool = False
    """For statisticians: folded away on the page, and last in an export."""
    names_individuals: bool = False
    """It stays on its page: no report, deck, workbook, picture or presentation holds it."""
    downloads: dict[str, Callable[[Study], pd.DataFrame]] = field(default_factory=dict)

    def title(self, study: Study) -> str:
        title = self.titled(study) if self.titled else self.name
        is_of_curves = self.follows is None and self.key not in ("curves", "reasons")
        return title + study.words.counting if is_of_curves else title

    def tell(self, study: Study) -> Finding:
        """The finding with every caveat that it needs. Nothing shows one in any other way."""
        finding = self.word(study)
        warning, notes = outcome_warning(study, self.is_by_group), finding.notes
        if self.follows is None and self.is_by_group and not finding.shows_every_group:
            notes = [*drawn_note(study), *notes]
        if self.follows is None and not study.words.has_intervals:
            notes = [*notes, NO_SIZES]
        return replace(
            finding,
            title=self.title(study),
            verdict=f"{warning} {finding.verdict}".strip(),
            notes=notes,
            is_detail=self.is_detail,
        )


def _has_groups(study: Study) -> bool:
    return len(study.drawn) > 1


def _has_sizes(study: Study) -> bool:
    return study.words.has_intervals


_TOPICS = [
    Topic(
        "curves",
        "curves",
        "How long do they stay?",
        curves.curves_finding,
        titled=curves.curves_title,
        downloads={"Summary": frames.summary_frame, "Life tables": life_tables},
    ),
    Topic(
        "league",
        "curves",
        "All groups, ranked",
        league.league_finding,
        league.has_league,
        follows="curves",
        downloads={"Ranked groups": league_frame},
    ),
    Topic(
        "comparison",
        "compare",
        "Who stays longer?",
        compare.compare_finding,
        _has_groups,
        compare.compare_title,
        downloads={"Comparison": frames.comparison_frame},
    ),
    Topic(
        "gap",
        "compare",
        "The gap over time",
        compare.gap_finding,
        _has_groups,
        follows="comparison",
    ),
    Topic(
        "pairs",
        "compare",
        "Tests of each pair",
        pairs.pairs_finding,
        lambda study: _has_groups(study) and _has_sizes(study),
        follows="comparison",
        is_detail=True,
    ),
    Topic(
        "ranking",
        "compare",
        "What separates them?",
        ranking.ranking_finding,
        _has_sizes,
        is_by_group=False,
    ),
    Topic(
        "ratios",
        "compare",
        "Every ratio, with the other columns held equal",
        ranking.ratios_finding,
        lambda study: _has_sizes(study) and len(study.lifetimes.columns) > 2,
        follows="ranking",
        is_by_group=False,
        is_detail=True,
        downloads={"Hazard ratios": ratios_frame},
    ),
    Topic(
        "reasons",
        "compare",
        "Why do they leave?",
        reasons.reasons_finding,
        lambda study: bool(offered_columns(study)),
        reasons.reasons_title,
        downloads={"Reasons": reasons_frame},
    ),
    Topic(
        "trend",
        "compare",
        "Is churn getting worse?",
        trend.trend_finding,
        has_trend,
        is_by_group=False,
    ),
    Topic(
        "heat map",
        "data",
        "Cohort heat map",
        trend.heat_map_finding,
        lambda study: study.lifetimes.cohort_column is not None,
        is_by_group=False,
    ),
    Topic(
        "rates",
        "compare",
        "When do they leave?",
        rates.rates_finding,
        titled=lambda study: f"When {study.words.people} leave",
    ),
    Topic(
        "leavers",
        "forecast",
        "How many will we lose?",
        losses.losses_finding,
        has_active_people,
        lambda study: f"How many {study.words.people} we will lose",
    ),
    Topic(
        "replay",
        "forecast",
        "Earlier forecasts, and what happened",
        losses.replay_finding,
        lambda study: study.lifetimes.from_dates and has_active_people(study),
        follows="leavers",
        is_by_group=False,
    ),
    Topic(
        "next",
        "forecast",
        "Who is next?",
        next_to_leave.next_finding,
        has_individuals,
        is_by_group=False,
        names_individuals=True,
    ),
    Topic(
        "value",
        "forecast",
        "What are they worth?",
        value.value_finding,
        titled=lambda study: f"What {study.words.people} are worth",
    ),
    Topic(
        "projection",
        "forecast",
        "How will the curve go on?",
        forecast.forecast_finding,
        titled=forecast.forecast_title,
    ),
    Topic(
        "back-test",
        "forecast",
        "Would it have worked? A back-test",
        back_test.back_test_finding,
        follows="projection",
    ),
    Topic(
        "models",
        "forecast",
        "Single models: parameters, AIC and residuals",
        models.models_finding,
        follows="projection",
        is_detail=True,
        downloads={"Fits of every group": frames.fits_frame},
    ),
]
TOPICS = {topic.key: topic for topic in _TOPICS}


def applying(study: Study) -> list[Topic]:
    """The topics that an export may hold, for this data."""
    return [t for t in TOPICS.values() if not t.names_individuals and t.applies(study)]


def questions(study: Study, page: str) -> list[Topic]:
    """The topics that can lead a page, for this data."""
    leading = (topic for topic in TOPICS.values() if topic.page == page and not topic.follows)
    return [topic for topic in leading if topic.applies(study)]


def following(study: Study, leader: Topic) -> list[Topic]:
    return [t for t in TOPICS.values() if t.follows == leader.key and t.applies(study)]
