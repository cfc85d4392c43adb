"""Is churn getting worse? Each cohort against the earlier ones, and at the same ages."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kmcore import DataError
from kmcore.cohorts.changes import Change
from kmcore.cohorts.trend import Trend
from kmcore.display import listed
from kmdash.figures.cohorts import milestones_figure, trend_figure
from kmdash.findings.finding import Finding
from kmdash.findings.periods import spoken, spoken_periods
from kmdash.results.calendar import (
    calendar_period,
    dated_closely,
    has_calendar,
    marked_cohort,
    trend_of,
)
from kmdash.results.cohorts import milestone_shares, start_cohorts
from kmdash.results.study import Study
from kmdash.wording import Wording, aligned, capitalised


def trend_finding(study: Study) -> Finding:
    trend, words = trend_of(study), study.words
    if len(trend.cohorts) < 2:
        raise DataError("There is only one cohort, so there is no earlier one to compare it with.")
    table, named = trend.to_frame(words.level), trend.odd_cohorts.copy()
    if trend.newest and trend.cause != "calendar":
        # One of them that lies on the other side by chance is no finding of its own.
        side = (table["ratio"] > 1).to_numpy() == (trend.newest.ratio > 1)
        named[trend.newest.first :] |= side[trend.newest.first :]
    interval = f", with its {words.interval}" if words.has_intervals else ""
    notes = [
        "Each point is a cohort against all the earlier ones at the same ages, over the time that "
        f"it has had{interval}. A change can come from who joined as much as from anything that "
        "was done."
    ]
    if trend.incidents:
        notes.append(f"The points leave out {_periods(study, trend.incidents)}.")
    if not has_calendar(study):
        notes.append("Without dates, a worse cohort cannot be told from a bad time for everyone.")
    mark = None
    if (place := marked_cohort(study)) is not None:
        mark = (
            place - 0.5,
            study.view.cohorts.marked_as or study.view.comparing.turning_point or "",
        )
        notes.insert(0, _marked_sentence(trend, place, words))
    chart = trend_figure(table, named & words.has_intervals, mark, words)
    return Finding(_verdict(dated_closely(study), table), chart, notes=notes)


def milestones_finding(study: Study) -> Finding:
    labels, words = [group.label for group in start_cohorts(study)], study.words
    return Finding(
        f"The share of each start cohort {words.stayed}, at the same ages.",
        milestones_figure(labels, milestone_shares(study), words),
        notes=["A cohort too new for a milestone has no point there."],
    )


def change_sentence(study: Study, trend: Trend) -> str:
    """The lasting change, and whether it came with new cohorts or to everyone. "" if none did."""
    words, newest, for_everyone = study.words, trend.newest, trend.for_everyone
    if not words.has_intervals:
        return ""
    if for_everyone and trend.cause == "calendar":
        since = _periods(study, [trend.periods[for_everyone.first]])
        earlier = "before"
        if for_everyone.since:
            earlier = f"from {_periods(study, [trend.periods[for_everyone.since]])} until then"
        return (
            f"Since {since}, {words.people} of the same tenure leave "
            f"{_pace(for_everyone, words, earlier)}, earlier starters as well as new ones."
        )
    if not newest:
        return ""
    count, first = len(trend.cohorts) - newest.first, spoken(trend.cohorts[newest.first])
    who = f"The newest cohort, {first}, leaves"
    if count > 1:
        who = f"The {count} newest cohorts, from {first} on, leave"
    earlier = "earlier ones did"
    if newest.since:
        earlier = f"those from {spoken(trend.cohorts[newest.since])} until then did"
    sentence = f"{who} {_pace(newest, words, f'{earlier} at the same age')}."
    if trend.cause == "either":
        sentence += " The data cannot tell whether that goes with those cohorts or with the time."
    return sentence


def odd_sentence(trend: Trend) -> str:
    names = [spoken(trend.cohorts[place]) for place in np.flatnonzero(trend.odd_cohorts)]
    if not names:
        return ""
    which = (
        f"cohorts of {listed(names, 3)} differ" if names[1:] else f"cohort of {names[0]} differs"
    )
    return f"The {which} from those before and after."


def _verdict(study: Study, table: pd.DataFrame) -> str:
    trend, words = trend_of(study), study.words
    if not words.has_intervals:
        return _without_sizes(table)
    incident = ""
    if trend.incidents:
        more = "more" if min(trend.incidents.values()) > 0 else "less"
        if min(trend.incidents.values()) * max(trend.incidents.values()) < 0:
            more = "at unusual rates"
        when = _periods(study, trend.incidents)
        incident = f"{words.people} across the cohorts {words.left} {more} in {when}"
    if change := trend.change:
        sentence = change_sentence(study, trend)
        answer = "Yes." if change.z > 0 else "No, it is getting better."
        return f"{answer} {sentence}" + (f" Apart from that, {incident}." if incident else "")
    odd = odd_sentence(trend)
    if incident:
        opening = f"{capitalised(incident)}. Apart from that, newer cohorts show no clear change."
        return f"{opening} {odd}".strip()
    halves = trend.split_at(len(trend.cohorts) // 2)
    if table["ratio"].isna().all() or not halves.estimate(words.level).has_interval:
        return (
            f"Too few {words.people} have {words.left} to compare newer cohorts with earlier ones."
        )
    pace = _pace(halves, words, "the earlier half")
    sentence = f"No clear change, allowing for chance: the newer half of the cohorts leave {pace}."
    return f"{sentence} {odd}".strip()


def _without_sizes(table: pd.DataFrame) -> str:
    known = table.dropna(subset="ratio")
    if known.empty:
        return "No cohort has had enough time to be compared with the earlier ones."
    name, ratio = known.iloc[-1][["cohort", "ratio"]]
    return (
        f"The cohort of {spoken(name)} leaves {ratio:.2f} times as fast as earlier ones did at "
        "the same age. The data cannot say how sure that is."
    )


def _marked_sentence(trend: Trend, place: int, words: Wording) -> str:
    change, first = trend.split_at(place), spoken(trend.cohorts[place])
    if not math.isfinite(change.ratio):
        return f"Too few have {words.left} to compare those who started around the mark."
    pace = _pace(change, words, "earlier ones did at the same age")
    return f"Around the mark: the cohorts from {first} on leave {pace}."


def _pace(change: Change, words: Wording, others: str) -> str:
    """'2.1 times as fast as before (95% interval 1.8 to 2.4)'."""
    if math.isinf(change.ratio):
        return f"far faster than {others}"
    ratio = change.estimate(words.level)
    value, lower, upper = aligned(ratio, places=2 if ratio.value < 2 else 1)
    text = f"{value} times as fast as {others}"
    if ratio.has_interval and words.has_intervals:
        text += f" ({words.interval} {lower} to {upper})"
    return text


def _periods(study: Study, labels: Iterable[str]) -> str:
    return spoken_periods(labels, calendar_period(study))
