"""The summary by group."""

import math

from kmcore import DataError, Estimate
from kmcore.compare import enough_at_risk
from kmcore.display import number
from kmdash.findings.finding import TextTable
from kmdash.results.groups import FEWEST_LEAVERS
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised, share_cell

FURTHEST_REACH = 2
"""A half-life past this many times the follow-up is not shown."""
BEYOND_THE_DATA = "beyond what the data can tell"


def summary_table(study: Study, drawn: list[ShownGroup] | None = None) -> TextTable:
    words, lines = study.words, study.and_everyone(drawn or study.drawn)
    headings = [
        "Group",
        capitalised(words.people),
        capitalised(words.left),
        f"Median ({words.units})",
        *(f"At {words.at(time)}" for time in study.milestones),
        f"Rate per {words.unit or 'time unit'}",
        "Half-life",
    ]
    rows = [
        [
            line.name,
            number(line.group.people),
            number(line.group.left),
            _median_cell(line.group.median(words.level)),
            *(_milestone_cell(line, time) for time in study.milestones),
            *_exponential_cells(line),
        ]
        for line in lines
    ]
    footnote = (
        f"Shares are those {words.stayed}{', at most' if words.upper_bound else ''}. "
        f"{words.in_brackets}The median is when half had {words.left}. "
        "Rate and half-life are those of the exponential fit, which assumes a constant rate."
    )
    if words.amount:
        footnote = (
            f"Shares and the median are of {words.amount}. {words.in_brackets}The counts, and the "
            f"rate and half-life of the exponential fit, are of {words.people}."
        )
    return TextTable("Summary by group", headings, rows, [line.colour for line in lines], footnote)


def median_range(median: Estimate) -> str:
    """'4 to 6'; or '4 or later', where the interval's upper end was not reached."""
    if math.isnan(median.lower):
        return ""
    if math.isnan(median.upper):
        return f"{number(median.lower)} or later"
    return f"{number(median.lower)} to {number(median.upper)}"


def median_moment(median: Estimate, words: Wording) -> str:
    return words.moment(median.value) + (" or sooner" if words.upper_bound else "")


def _median_cell(median: Estimate) -> str:
    if not median.known:
        return "not reached"
    return number(median.value) + (f" ({reach})" if (reach := median_range(median)) else "")


def _milestone_cell(line: ShownGroup, time: float) -> str:
    share = line.curve.at(time)
    if not share.known:
        return "too new"
    return share_cell(share) if enough_at_risk(line.counts, time) else "too few at risk"


def _exponential_cells(line: ShownGroup) -> list[str]:
    fit = line.group.fit("exponential")
    if isinstance(fit, DataError) or line.counts.left < FEWEST_LEAVERS:
        return ["too few to tell", "–"]
    half_life = line.group.half_life(fit)
    rate = number(fit.parameters["rate"]) + (" (fits badly)" if line.group.fits_badly(fit) else "")
    in_reach = half_life <= FURTHEST_REACH * line.counts.last_time
    return [rate, number(half_life) if in_reach else BEYOND_THE_DATA]
