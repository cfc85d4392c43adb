"""Finding: what the data says on one topic, in the form that the screen and every export show."""

from dataclasses import dataclass, field, replace

from kmcore import Estimate
from kmdash.figures.chart import Chart
from kmdash.wording import Wording, aligned


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    detail: str = ""
    term: str = ""
    """The statistical name, for a tooltip."""


def key_figure(
    label: str, estimate: Estimate, units: str, words: Wording, term: str = ""
) -> KeyFigure:
    """A signed difference with its interval or, without units, a ratio."""
    value, lower, upper = aligned(estimate, signed=bool(units))
    text = f"{value} {units}" if units else f"{value}× as fast"
    detail = f"{words.interval} {lower} to {upper}" if estimate.has_interval else ""
    return KeyFigure(label, text if estimate.known else "no finite ratio", detail, term)


@dataclass(frozen=True)
class TextTable:
    """A small table, ready to read. A row's first cell names it."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    colours: list[str] = field(default_factory=list)
    """For each row, the colour of its group, where rows are groups."""
    footnote: str = ""


@dataclass(frozen=True)
class Finding:
    """All text is plain: whoever shows it escapes it."""

    verdict: str
    chart: Chart | None = None
    key_figures: list[KeyFigure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    table: TextTable | None = None
    shows_every_group: bool = False
    """Not only those that are drawn, of many."""
    other_verdict: str = ""
    """The same in other terms, for where an earlier slide has said it in these."""
    title: str = ""
    """The topic's, filled in when it is told."""

    def in_other_words(self) -> "Finding":
        return replace(self, verdict=self.other_verdict)
