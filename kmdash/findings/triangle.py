"""How does each cohort do? The triangle, with the row for everyone under it."""

from dataclasses import replace

import numpy as np

from kmcore import DataError
from kmcore.arrays import Floats
from kmcore.cohorts.apart import FEWEST_TO_NAME, cohorts_apart
from kmcore.cohorts.trend import FEWEST_FOR_ODD_ONES
from kmcore.cohorts.triangle import Triangle, WrittenTable
from kmcore.display import percent
from kmdash.figures.cohorts import reach_of_colours, shown_columns, triangle_figure
from kmdash.findings.apart import milestone_columns, with_apart
from kmdash.findings.finding import Finding
from kmdash.findings.periods import spoken, spoken_periods
from kmdash.findings.trend import change_sentence, odd_sentence
from kmdash.results.calendar import calendar_period, dated_closely, has_calendar, trend_of
from kmdash.results.cohorts import cohort_groups, cohort_split, has_trend
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.results.triangle import overall_row, shows_counts, triangle, written_table
from kmdash.wording import Wording, capitalised

_VISIBLE_GAP = 0.01
_FEWEST_FOR_A_RANGE = 3


def triangle_title(study: Study) -> str:
    if (written := study.table_without_curve) is None:
        return "How does each cohort do?"
    subject = f"{written.holds} retention" if written.is_money else "share active"
    return study.data.naming.title or f"{capitalised(subject)} by cohort"


def triangle_finding(study: Study) -> Finding:
    words, counts = study.words, shows_counts(study)
    if written := written_table(study):
        return written_finding(written, study, counts)
    found = triangle(study)
    overall = overall_row(study, found.times)
    totals, notes = (
        {"All" + words.method(" (Kaplan-Meier)"): overall},
        [_legend(found, overall, words)],
    )
    if (np.abs(found.average - overall) >= _VISIBLE_GAP).any():
        totals["Average of cohorts"] = found.average
        notes.append(
            "The usual average gives small cohorts the same say as large ones, and at each age "
            "knows only the cohorts old enough to reach it. The row for all counts everyone for as "
            "long as they have been there."
        )
    notes += [f"{g.label} is not shown. {g.problem}" for g in cohort_groups(study) if g.problem][:3]
    share_of = f"of {words.amount} is kept" if words.amount else f"are {words.stayed}"
    spread = _spread(found, overall, share_of, study, words, study.headline_time)
    if (study.amount or not words.has_intervals) and not words.is_return:  # No trend is tested.
        spread = with_apart(spread, cohorts_apart(found), share_of, study, words)
    verdict = _verdict(study, spread)
    named = _named_in(verdict, found)
    chart = triangle_figure(found, totals, words.kept, words, counts, words.is_return, named)
    return Finding(verdict, chart, notes=notes)


def written_finding(written: WrittenTable, study: Study, counts: bool = False) -> Finding:
    """A table whose rows may rise, as it is."""
    words = study.words
    if written.is_money:
        basis = written.basis
        note = (
            f"This is {basis} revenue retention: what each cohort pays, as a share of what it "
            "started with. It does not tell how many people stayed."
        )
        return pooled_finding(
            written.triangle,
            f"revenue kept, {basis}",
            f"of starting revenue is kept, {basis}",
            study,
            words,
            note,
            counts,
        )
    note = (
        f"The table counts who was active in each {words.unit or 'period'}, so a row can rise when "
        f"{words.people} come back. It is shown as it is, without capping."
    )
    return pooled_finding(written.triangle, "active", "are active", study, words, note, counts)


def pooled_finding(
    found: Triangle,
    meaning: str,
    share_of: str,
    study: Study,
    words: Wording,
    note: str,
    counts: bool = False,
    age: float | None = None,
) -> Finding:
    """A triangle of shares that are no survival curve, over the row of all its cohorts."""
    name = "All cohorts" if found.has_sizes else "Average of cohorts"
    apart = cohorts_apart(found)
    verdict = _spread(found, found.pooled, share_of, study, words, age)
    verdict = with_apart(verdict, apart, share_of, study, words)
    named = _named_in(verdict, found)
    chart = triangle_figure(found, {name: found.pooled}, meaning, words, counts, named=named)
    notes = [note, _legend(found, found.pooled, words)]
    return Finding(verdict, chart, notes=notes)


def _named_in(verdict: str, found: Triangle) -> set[str]:
    return {cohort for cohort in found.cohorts if spoken(cohort) in verdict}


def _verdict(study: Study, spread: str) -> str:
    """What the trend finds or, if it finds nothing, the spread."""
    if study.amount or not has_trend(study) or not study.words.has_intervals:
        return spread
    period = cohort_split(study).period
    if period and has_calendar(study) and period != calendar_period(study):
        study = replace(study.having("cohorts.period", period), purpose="triangle")
    if isinstance(trend := attempt(trend_of, study), DataError):
        return spread
    can_tell = len(trend.cohorts) >= FEWEST_FOR_ODD_ONES
    study = dated_closely(study)
    trend = trend_of(study)
    if sentence := change_sentence(study, trend):
        return sentence
    if trend.incidents:
        when = capitalised(spoken_periods(trend.incidents, calendar_period(study)))
        verb = "stand" if len(trend.incidents) > 1 else "stands"
        return f"{when} {verb} out, not any one cohort: every cohort was at a different age then."
    return odd_sentence(trend) or (
        f"{spread} No cohort clearly stands out." if can_tell else spread
    )


def _spread(
    found: Triangle, overall: Floats, share_of: str, study: Study, words: Wording, age: float | None
) -> str:
    """At the user's milestone, at `age` if enough cohorts are that old, or else where half are."""
    reached = found.cohorts_reaching
    columns = shown_columns(found)
    columns = columns[np.isfinite(overall[columns])]
    at_age = columns[(found.times[columns] == age) & (reached[columns] >= _FEWEST_FOR_A_RANGE)]
    columns = at_age if len(at_age) else columns[2 * reached[columns] >= len(found.cohorts)]
    chosen = [at for at in milestone_columns(study, found.times, words) if np.isfinite(overall[at])]
    if not (chosen or len(columns)):
        return "The cohorts are too new to tell how they do."
    column = int((chosen or columns)[-1])
    shares, time = found.shares[:, column], found.times[column]
    sentence = f"At {words.at(time)}, {percent(overall[column])} {share_of}"
    if found.people is not None:
        shares = np.where(found.people >= FEWEST_TO_NAME, shares, np.nan)
    if np.isnan(shares).all():
        return f"{sentence}."
    low, high = int(np.nanargmin(shares)), int(np.nanargmax(shares))
    if percent(shares[low]) == percent(shares[high]):
        return f"{sentence}."
    ends = (f"{percent(shares[row])} ({spoken(found.cohorts[row])})" for row in (low, high))
    return f"{sentence}; cohorts range from {' to '.join(ends)}."


def _legend(found: Triangle, overall: Floats, words: Wording) -> str:
    reach = round(100 * reach_of_colours(found, overall))
    sizes = f" In brackets: each cohort's starting {'amount' if words.amount else 'size'}."
    return (
        f"Blue cells do better than all cohorts together at that age and orange ones worse, most "
        f"strongly from {reach} points.{sizes if found.has_sizes else ''}"
    )
