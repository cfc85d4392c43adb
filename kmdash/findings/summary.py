"""The summary by group and the life table."""

import math

import numpy as np
import pandas as pd

from kmcore import DataError, Estimate
from kmcore.compare import enough_at_risk
from kmcore.display import number
from kmdash.findings.finding import TextTable
from kmdash.results.groups import FEWEST_LEAVERS
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import Wording, capitalised, share_cell

FURTHEST_REACH = 2
"""A half-life past this many times the follow-up is not shown."""
BEYOND_THE_DATA = "beyond what the data can tell"


def summary_table(study: Study) -> TextTable:
    words, lines = study.words, study.and_everyone(study.drawn)
    sized = study.lifetimes.sizes_known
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
            *(number(n) if sized else "–" for n in (line.counts.people, line.counts.left)),
            _median_cell(line.group.median(words.level)),
            *(_milestone_cell(line, time) for time in study.milestones),
            *_exponential_cells(line),
        ]
        for line in lines
    ]
    footnote = (
        f"Shares are those {words.stayed}{', at most' * words.upper_bound}. "
        f"{f'In brackets: the {words.interval}. ' * sized}The median is when half had "
        f"{words.left}. "
        "Rate and half-life are those of the exponential fit, which assumes a constant rate."
    )
    return TextTable("Summary by group", headings, rows, [line.colour for line in lines], footnote)


def summary_frame(study: Study) -> pd.DataFrame:
    """Every group's summary, unrounded."""
    return pd.DataFrame([_summary_record(line, study) for line in study.and_everyone(study.lines)])


def life_table(line: ShownGroup) -> pd.DataFrame:
    """The arithmetic, a step a row: the running product of the shares who stayed is the curve."""
    counts, frame = line.counts, line.curve.to_frame()
    steps = np.flatnonzero(counts.events + counts.censored)
    frame = frame.rename(columns={"events": "left", "survival": "running_product"})
    frame.insert(4, "share_who_stayed", 1 - counts.events[steps] / counts.at_risk[steps])
    if counts.upper_bound:
        frame["note"] = "upper bound"
    return frame


def life_tables(study: Study) -> pd.DataFrame:
    """Every group's life table, one under another."""
    lines = study.and_everyone(study.lines)
    frame = pd.concat(tables := [life_table(line) for line in lines], ignore_index=True)
    names = pd.Series([line.name for line in lines]).repeat([len(table) for table in tables])
    frame.insert(0, "group", names.reset_index(drop=True))
    return frame


def median_range(median: Estimate) -> str:
    """'4 to 6'; or '4 or later', where the interval's upper end was not reached."""
    if math.isnan(median.lower):
        return ""
    if math.isnan(median.upper):
        return f"{number(median.lower)} or later"
    return f"{number(median.lower)} to {number(median.upper)}"


def median_moment(median: Estimate, words: Wording) -> str:
    return words.moment(median.value) + " or sooner" * words.upper_bound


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
    rate = number(fit.parameters["rate"]) + " (fits badly)" * line.group.fits_badly(fit)
    in_reach = half_life <= FURTHEST_REACH * line.counts.last_time
    return [rate, number(half_life) if in_reach else BEYOND_THE_DATA]


def _summary_record(line: ShownGroup, study: Study) -> dict[str, object]:
    counts = line.counts
    record: dict[str, object] = {"group": line.name}
    if counts.sizes_known:
        record |= {"people": counts.people, "left": counts.left}
    estimates = {"median": line.group.median(line.level)}
    estimates |= {f"retention_at_{time:g}": line.curve.at(time) for time in study.milestones}
    for name, estimate in estimates.items():
        record |= dict(zip([name, f"{name}_lower", f"{name}_upper"], estimate, strict=True))
    if not isinstance(fit := line.group.fit("exponential"), DataError):
        record |= {
            "exponential_rate": fit.parameters["rate"],
            "exponential_half_life": line.group.half_life(fit),
            "exponential_fits_badly": line.group.fits_badly(fit),
        }
    return record | ({"note": "upper bound"} if counts.upper_bound else {})
