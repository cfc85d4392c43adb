"""Slide: a pin's finding, as it is presented and exported."""

from dataclasses import dataclass, replace

from kmcore import DataError
from kmcore.display import listed
from kmdash.analysis.settings import Pin
from kmdash.figures.chart import Chart
from kmdash.findings.claims import split_verdict
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.provenance import caveats, reading_line, view_caveats
from kmdash.findings.topics import TOPICS, Topic
from kmdash.results.memo import attempt
from kmdash.results.study import Study

MOST_RISK_ROWS = 6
"""An at-risk table of more groups would squash the chart."""
MOST_TABLE_ROWS = 12


@dataclass(frozen=True)
class Slide:
    pin: Pin
    study: Study
    """Of the pin's view."""
    finding: Finding
    is_told: bool = True
    """If not, the finding says only why."""

    @property
    def topic(self) -> Topic:
        return topic_of(self.pin)

    @property
    def subject(self) -> str:
        """What it is about, and of whom."""
        return " · ".join([self.finding.title, *view_caveats(self.study)])

    @property
    def claim(self) -> str:
        return split_verdict(self.finding.verdict, _users_words(self.study))[0]

    @property
    def heading(self) -> tuple[str, str]:
        """The title, and what stands beneath it."""
        if title := self.pin.title.strip():
            return title, self.finding.verdict
        return split_verdict(self.finding.verdict, _users_words(self.study))

    @property
    def byline(self) -> str:
        return " · ".join([reading_line(self.study), *caveats(self.study)])

    @property
    def chart(self) -> Chart | None:
        chart = self.finding.chart
        if chart and chart.at_risk and len(chart.at_risk.rows) > MOST_RISK_ROWS:
            return replace(chart, at_risk=None)
        return chart

    @property
    def table(self) -> TextTable | None:
        """It takes the place of a chart. Of a long one there is room for both ends."""
        table = None if self.finding.chart else self.finding.table
        if table is None or len(table.rows) <= MOST_TABLE_ROWS:
            return table
        end = MOST_TABLE_ROWS // 2 - 1
        gap = [f"… {len(table.rows) - 2 * end} more", *[""] * (len(table.headings) - 1)]
        return replace(table, rows=[*table.rows[:end], gap, *table.rows[-end:]], colours=[])


def topic_of(pin: Pin) -> Topic:
    """A saved file may name a topic that only a later release has."""
    return TOPICS.get(pin.topic) or replace(
        TOPICS["curves"], key=pin.topic, name="Unknown finding", suits=lambda study: False
    )


def pin_of(topic: Topic, study: Study) -> Pin:
    """The topic under the open view, with its columns fixed where they were only suggested."""
    view = replace(study.view, page=topic.page, question=topic.follows or topic.key)
    view = view.set("log_event", study.reading.choices.log_event)
    if view.in_money and view.amount_column not in study.amount_columns:
        view = view.set("amount_column", next(iter(study.amount_columns), None))
    if view.splits is None and study.reading.lifetimes is not None:
        view = replace(view, splits=study.splits)
    return Pin(topic.key, view)


def open_view_as_pin(topic: Topic, study: Study) -> Pin:
    """For where nothing is pinned. Without an id, it shares the results of the open view."""
    return replace(pin_of(topic, study), id="")


def slide_of(pin: Pin, study: Study, most_panels: int | None = None) -> Slide:
    """A pin that this data cannot answer still gets its slide, which says so.

    More small charts than `most_panels` become one chart.
    """
    study, topic = study.showing(pin), topic_of(pin)
    if pin.id:  # The analysis's title is that of the whole meeting.
        study = study.having("naming.title", "")
    if isinstance(finding := attempt(_told, topic, study, most_panels), DataError):
        verdict = f"This cannot be shown for this data. {finding}"
        return Slide(pin, study, Finding(verdict, title=topic.question(study)), is_told=False)
    return Slide(pin, study, finding)


def _told(topic: Topic, study: Study, most_panels: int | None) -> Finding:
    if topic.names_individuals:
        raise DataError("It names individuals.")
    if missing := _missing_columns(topic, study):
        raise DataError(f"It needs {listed(missing)}, which this data lacks.")
    if not topic.applies(study):
        raise DataError("The data lacks the groups, dates or columns that it needs.")
    finding = topic.tell(study)
    chart = finding.chart
    if most_panels is not None and chart and chart.grid_columns and len(chart.panels) > most_panels:
        return topic.tell(study.having("display.small_multiples", False))
    if topic.illustrates and topic.follows:
        verdict = TOPICS[topic.follows].tell(study).verdict
        return replace(finding, verdict=verdict, notes=[finding.verdict, *finding.notes])
    return finding


def _missing_columns(topic: Topic, study: Study) -> list[str]:
    """Without them, the finding would be about other people, or in other terms, than was pinned."""
    view, lifetimes = study.view, study.reading.lifetimes
    is_grouped = topic.is_by_group or (topic.key == "calendar" and view.cohorts.group)
    needed = [
        *(rule.column for rule in view.filters),
        *(split.column for split in view.splits or () if is_grouped),
        *(view.comparing.adjust_by if topic.key in ("comparison", "pairs") else ()),
        view.comparing.reason_column if topic.key == "reasons" else None,
        view.forecasting.revenue_column if topic.key in ("leavers", "value") else None,
        view.amount_column if view.in_money and topic.takes_money else None,
    ]
    present = [*study.amount_columns, *lifetimes.columns] if lifetimes is not None else needed
    return [name for name in dict.fromkeys(needed) if name and name not in present]


def _users_words(study: Study) -> list[str]:
    naming, cohorts = study.data.naming, study.reading.cohorts
    words = [naming.people, naming.stayed, naming.left, *study.table.names]
    if study.reading.lifetimes is not None and not isinstance(
        lines := attempt(lambda: study.lines), DataError
    ):
        words += [line.spoken for line in lines]
    return [word for word in [*words, *([] if cohorts is None else cohorts.index)] if word]
