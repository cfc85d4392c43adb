"""Every topic on which the product has something to say. Pages and exports go by this list."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from kmcore.cohorts.triangle import WrittenTable
from kmdash.findings import (
    activity,
    back_test,
    calendar,
    compare,
    curves,
    forecast,
    league,
    losses,
    models,
    money,
    next_to_leave,
    pairs,
    ranking,
    rates,
    reasons,
    revenue,
    trend,
    triangle,
    value,
)
from kmdash.findings.finding import Finding
from kmdash.findings.provenance import drawn_note, outcome_warning
from kmdash.results import cohort_frames, forecast_frames, frames
from kmdash.results.calendar import has_calendar
from kmdash.results.cohorts import has_cohorts, has_trend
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
    suits: Callable[[Study], bool] = lambda study: True
    """Whether these lifetimes can answer it."""
    titled: Callable[[Study], str] | None = None
    """The title in the user's own words, if the name will not do."""
    follows: str | None = None
    """The topic under which it stands on its page. Those without one are the page's questions."""
    is_by_group: bool = True
    is_detail: bool = False
    """For statisticians: folded away on the page."""
    illustrates: bool = False
    """It claims nothing of its own, so on a slide it takes the verdict of what it follows."""
    names_individuals: bool = False
    """It stays on its page: no report, deck, workbook, picture or presentation holds it."""
    downloads: dict[str, Callable[[Study], pd.DataFrame]] = field(default_factory=dict)
    numbers: Callable[[Study], pd.DataFrame] | None = None
    """For its sheet of the workbook, if that is not its first download."""
    takes_money: bool = False
    """It follows the switch from people to money."""
    is_of_money: bool = False
    """It is about money, wherever the switch stands."""
    suits_table: Callable[[WrittenTable], bool] = lambda table: False
    """Whether this cohort table can answer it, though it gives no lifetimes."""
    is_of_loss: bool = False
    """It takes the event for a loss, so it is not offered where that is coming back."""
    name_for_returns: str = ""
    """Its name where the event is coming back, if the usual one will not do."""

    def question(self, study: Study) -> str:
        return (
            self.name_for_returns if self.name_for_returns and study.words.is_return else self.name
        )

    def applies(self, study: Study) -> bool:
        if self.is_of_loss and study.words.is_return:
            return False
        written = study.table_without_curve
        return self.suits_table(written) if written else self.suits(study)

    def view_of(self, study: Study) -> Study:
        return study.measured if self.takes_money else study

    def frame(self, study: Study) -> pd.DataFrame:
        return (self.numbers or next(iter(self.downloads.values())))(self.view_of(study))

    def title(self, study: Study) -> str:
        title = self.titled(self.view_of(study)) if self.titled else self.name
        is_of_curves = self.follows is None and self.key not in ("curves", "reasons")
        return title + study.words.counting if is_of_curves else title

    def tell(self, study: Study) -> Finding:
        """The finding with every caveat that it needs. Nothing shows one in any other way."""
        finding = self.word(self.view_of(study))
        warning, notes = outcome_warning(study, self.is_by_group), finding.notes
        if self.follows is None and self.is_by_group and not finding.shows_every_group:
            notes = [*drawn_note(study), *notes]
        if self.follows is None and not study.words.has_intervals:
            notes = [*notes, NO_SIZES]
        if self.follows is None and not self.is_of_money:
            notes = [*money.money_notes(study, self.takes_money), *notes]
        return replace(
            finding,
            title=self.title(study),
            verdict=f"{warning} {finding.verdict}".strip(),
            notes=notes,
            other_verdict="" if warning else finding.other_verdict,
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
        takes_money=True,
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
        takes_money=True,
    ),
    Topic(
        "triangle",
        "cohorts",
        "How does each cohort do?",
        triangle.triangle_finding,
        has_cohorts,
        triangle.triangle_title,
        is_by_group=False,
        downloads={"Cohort triangle": cohort_frames.triangle_frame},
        takes_money=True,
        suits_table=lambda table: True,
    ),
    Topic(
        "calendar",
        "cohorts",
        "What happened when?",
        calendar.calendar_finding,
        has_calendar,
        is_by_group=False,
        downloads={"Calendar": cohort_frames.calendar_frame},
        takes_money=True,
    ),
    Topic(
        "trend",
        "cohorts",
        "Is churn getting worse?",
        trend.trend_finding,
        has_trend,
        is_by_group=False,
        downloads={"Cohort trend": cohort_frames.trend_frame},
    ),
    Topic(
        "milestones",
        "cohorts",
        "Each cohort at the same ages",
        trend.milestones_finding,
        has_trend,
        is_by_group=False,
        downloads={"Cohort milestones": cohort_frames.milestones_frame},
        follows="trend",
        illustrates=True,
    ),
    Topic(
        "revenue",
        "cohorts",
        "Is revenue kept?",
        revenue.revenue_finding,
        revenue.has_revenue,
        is_by_group=False,
        downloads={"Revenue retention": cohort_frames.revenue_frame},
        is_of_money=True,
        suits_table=lambda table: table.is_money,
    ),
    Topic(
        "revenue by cohort",
        "cohorts",
        "Net revenue retention by cohort",
        revenue.revenue_triangle_finding,
        revenue.has_revenue,
        is_by_group=False,
        downloads={"Net revenue by cohort": cohort_frames.revenue_triangle_frame},
        follows="revenue",
    ),
    Topic(
        "activity",
        "cohorts",
        "How many are active?",
        activity.activity_finding,
        activity.has_activity,
        is_by_group=False,
        downloads={"Share active": cohort_frames.activity_frame},
        suits_table=lambda table: not table.is_money,
    ),
    Topic(
        "silences",
        "cohorts",
        "What other lengths of silence would give",
        activity.silences_finding,
        activity.has_silences,
        is_by_group=False,
        downloads={"Other silences": cohort_frames.silences_frame},
        follows="activity",
    ),
    Topic(
        "activity by cohort",
        "cohorts",
        "Share active by cohort",
        activity.activity_triangle_finding,
        activity.has_log,
        is_by_group=False,
        downloads={"Active by cohort": cohort_frames.activity_triangle_frame},
        follows="activity",
    ),
    Topic(
        "comparison",
        "compare",
        "Who stays longer?",
        compare.compare_finding,
        _has_groups,
        compare.compare_title,
        downloads={"Comparison": frames.comparison_frame},
        name_for_returns="Who returns sooner?",
    ),
    Topic(
        "gap",
        "compare",
        "The gap over time",
        compare.gap_finding,
        _has_groups,
        follows="comparison",
        illustrates=True,
        numbers=frames.gap_frame,
    ),
    Topic(
        "pairs",
        "compare",
        "Tests of each pair",
        pairs.pairs_finding,
        lambda study: _has_groups(study) and _has_sizes(study),
        follows="comparison",
        is_detail=True,
        numbers=frames.log_rank_frame,
    ),
    Topic(
        "ranking",
        "compare",
        "What separates them?",
        ranking.ranking_finding,
        _has_sizes,
        is_by_group=False,
        numbers=ratios_frame,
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
        is_of_loss=True,
    ),
    Topic(
        "rates",
        "compare",
        "When do they leave?",
        rates.rates_finding,
        titled=lambda study: f"When {study.words.people} {study.words.leave}",
        name_for_returns="When do they return?",
        numbers=frames.rates_frame,
    ),
    Topic(
        "leavers",
        "forecast",
        "How many will we lose?",
        losses.losses_finding,
        has_active_people,
        lambda study: f"How many {study.words.people} we will lose",
        is_of_loss=True,
        numbers=forecast_frames.losses_frame,
    ),
    Topic(
        "replay",
        "forecast",
        "Earlier forecasts, and what happened",
        losses.replay_finding,
        lambda study: study.lifetimes.from_dates and has_active_people(study),
        follows="leavers",
        is_of_loss=True,
        is_by_group=False,
        numbers=forecast_frames.replays_frame,
    ),
    Topic(
        "next",
        "forecast",
        "Who is next?",
        next_to_leave.next_finding,
        has_individuals,
        is_by_group=False,
        names_individuals=True,
        is_of_loss=True,
    ),
    Topic(
        "value",
        "forecast",
        "What are they worth?",
        value.value_finding,
        titled=lambda study: f"What {study.words.people} are worth",
        is_of_loss=True,
        numbers=forecast_frames.value_frame,
    ),
    Topic(
        "projection",
        "forecast",
        "How will the curve go on?",
        forecast.forecast_finding,
        titled=forecast.forecast_title,
        numbers=forecast_frames.projection_frame,
    ),
    Topic(
        "back-test",
        "forecast",
        "Would it have worked? A back-test",
        back_test.back_test_finding,
        follows="projection",
        numbers=forecast_frames.back_test_frame,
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
