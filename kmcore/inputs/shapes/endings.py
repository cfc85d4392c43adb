"""Between dates: who has left, and up to which day that is known."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.display import counted
from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.as_of import LastDay, choose_as_of, last_day, last_day_of_stays, people_at
from kmcore.inputs.detect.date_values import are_terms, is_follow_up, is_last_seen, share
from kmcore.inputs.detect.export_date import with_export_date
from kmcore.inputs.detect.statuses import evident_statuses, who_left
from kmcore.inputs.detect.ways_of_leaving import chosen_ways, flag_ways, flagged, names_flags
from kmcore.inputs.shapes.activity import cut_off
from kmcore.inputs.shapes.renewals import OPEN
from kmcore.inputs.shapes.restatements import Restated
from kmcore.inputs.shapes.summary import ONLY_LEAVERS
from kmcore.inputs.text import vocabulary

_FEW_SLIPS = 2
_FEW_STAYERS = 3
_MONTH = 31


class Endings(NamedTuple):
    left: Bools
    finish: Ints
    as_of: int
    cutoff: int
    """The day up to which leaving is known."""
    rule: str
    event: str = ""
    """The status column, if it decides."""


def endings(
    context: ReadingContext, end: str, status: roles.Guess, begin: Ints, rows: Restated
) -> Endings:
    finish, has_end = rows.finish, rows.finish != OPEN
    all_end = bool(has_end[context.kept].all())
    dates_tell = not (all_end or is_last_seen(end))
    ways, flags = flag_ways(context.table, status), tuple[str, ...]()
    if names_flags(context) or not (dates_tell or "left_by" in context.options):
        flags = chosen_ways(context, ways, context.given.event, status.candidates)
    if ways.names:
        status = replace(status, sure="", rivals=())  # One of the flags alone would miss leavers.
    event = (
        flags[0] if flags else _deciding_status(context, end, status, begin, rows, not dates_tell)
    )
    if event:
        seems_left = _have_ended(context, event, begin, finish) if dates_tell else None
        left, rule = (
            flagged(context, flags) if flags else who_left(context, event, seems_left=seems_left)
        )
        left = left if rows.last_row is None else left[rows.last_row]
        if undated := int((left & ~has_end & context.kept).sum()):
            context.reject(left & ~has_end, f"'{event}' says left, but '{end}' has no date", event)
            context.caution(
                f"{counted(undated, 'row is', 'rows are')} left out, as '{event}' says left but "
                f"'{end}' has no date; retention is too high by that."
            )
        context.require_rows()
        if followed := _until_last_contact(context, end, begin, finish, left):
            return followed._replace(rule=f"{rule}; {followed.rule}", event=event)
        as_of = _as_of(context, end, begin, rows, left)[1]
        if _status_is_current(context, end, event, begin, np.where(left, OPEN, finish), as_of):
            finish = np.where(left, finish, OPEN)
        return Endings(left, finish, as_of, as_of, rule, event)
    if followed := _until_last_contact(context, end, begin, finish, has_end):
        return followed
    latest, as_of = _as_of(context, end, begin, rows, has_end)
    shows_stayers = not all_end or _share(context, finish > as_of) >= 0.05
    if shows_stayers and not is_last_seen(end) and context.given.ends is None:
        context.pins["ends"] = "left"
        return Endings(has_end, finish, as_of, as_of, "whoever has no end by then is still there")
    meaning: str | None = context.choose("ends", None)
    if meaning is None:
        text = (
            f"{'Every' if all_end else 'Nearly every'} row has a date in '{end}', so it does not "
            "show who is still there. What does that date mean?"
        )
        suggested = "last-seen" if is_last_seen(end) else "latest-active"
        context.ask("ends", text, SPECS["ends"].values, suggested)
    if meaning == "last-seen":
        context.reject(~has_end, f"'{end}' is empty", end)
        cutoff, days = cut_off(context, as_of, suggested=30)
        rule = f"whoever was then not seen for {days} days has left"
        return Endings(has_end, finish, as_of, cutoff, rule)
    if _share(context, finish < latest) > 0.95:
        context.caution(ONLY_LEAVERS)
    if meaning == "left":
        return Endings(has_end, finish, as_of, as_of, "whoever has an end by then has left")
    rule = f"whoever ends on {np.datetime64(latest, 'D')} or later is still there"
    return Endings(finish < latest, finish, as_of, as_of, rule)


def _status_is_current(
    context: ReadingContext, end: str, event: str, begin: Ints, dated: Ints, as_of: int
) -> bool:
    """Whether it vouches for stayers after their own dates, as after a last visit or change."""
    is_earlier = (dated < as_of) & context.kept
    if not is_earlier.any():
        return False
    is_follow_up = vocabulary.FOLLOW_UP.within(end)
    is_change = vocabulary.LAST_CHANGE.within(end) and not vocabulary.END.within(end)
    is_start = 2 * context.people_in(is_earlier & (dated == begin)) > context.people_in(is_earlier)
    is_current = is_start and context.people_in(is_earlier) >= _FEW_STAYERS
    is_current = context.choose(
        "active_to_as_of", is_current or ((is_last_seen(end) or is_change) and not is_follow_up)
    )
    if is_current or is_follow_up or vocabulary.END.within(end):
        return is_current
    text = (
        f"People who are still there, going by '{event}', have a date in '{end}' too. Until when "
        "are they known to be there?"
    )
    answers = [(f"Until {np.datetime64(as_of, 'D')}", True), ("Until their own date", False)]
    return context.doubt("active_to_as_of", text, answers, False, None)


def _share(context: ReadingContext, rows: Bools) -> float:
    return context.people_in(rows & context.kept) / max(context.people_in(context.kept), 1)


def _last_day(
    context: ReadingContext, begin: Ints, started: Bools, finish: Ints, ended: Bools
) -> LastDay:
    """Going by the starts of some rows, and the ends of some."""
    people = [people_at(context.people, rows) for rows in (started, ended)]
    return last_day(begin[started], finish[ended], people=people)


def _have_ended(context: ReadingContext, event: str, begin: Ints, finish: Ints) -> Bools:
    """An end after every start and every plain leaver's end may be one that is only scheduled."""
    left = evident_statuses(context.table, event)[0] & context.kept
    if context.people_in(left) < 20:
        return np.asarray(finish != OPEN)
    return np.asarray(finish <= _last_day(context, begin, context.kept, finish, left).ordinary)


def _deciding_status(
    context: ReadingContext,
    end: str,
    status: roles.Guess,
    begin: Ints,
    rows: Restated,
    is_needed: bool,
) -> str:
    """The status decides where the dates cannot, or where it often says otherwise."""
    status = status if status.sure else _reason_for_ending(context, status, rows.finish)
    given, name, rivals = context.given, status.sure or "", status.rivals
    doubtful = undated = 0
    if name and not is_needed and not given.event:
        left, stayed = evident_statuses(context.table, name)
        is_current = context.kept
        if rows.last_row is not None:
            is_current = is_current & (rows.last_row == np.arange(len(left)))
        latest = _last_day(context, begin, is_current, rows.finish, is_current).ordinary
        past = (rows.finish < latest) & is_current
        undated = int(np.count_nonzero(left & (rows.finish == OPEN) & is_current))
        unexplained = ~left & ~context.table[name].is_empty if left.any() else stayed
        doubtful = int(np.count_nonzero(stayed & past))
        is_disputed = context.people_in(unexplained & past) > 0.02 * context.people_in(past)
        is_needed = bool(undated or is_disputed or given.left)
        if status.score == roles.QUALIFIED:
            rivals = (*rivals, "")  # It may be the status of something else.
        elif _is_out_of_date(context, name, stayed & past, past):
            status, rivals = replace(status, has_evidence=False), (*rivals, "")
    default = name if is_needed and given.ends is None else ""
    guess = replace(
        status, sure=default, without="None: go by the dates", rivals=rivals if default else ()
    )
    (event,) = context.columns(event=guess)
    if not event and doubtful + undated:
        context.caution(
            f"'{name}' contradicts '{end}' in {counted(doubtful + undated, 'row')}; "
            "the dates decide."
        )
    return event


def _is_out_of_date(context: ReadingContext, name: str, disputed: Bools, ended: Bools) -> bool:
    """Whether it calls many of the ended rows active, with no change like an upgrade to say why."""
    if context.people_in(disputed) <= (many := max(context.people_in(ended) / 4, _FEW_SLIPS)):
        return False
    codes, labels = context.table[name].labelled
    rows = np.bincount(codes[disputed], people_at(context.people, disputed))
    plain = [c for c in np.flatnonzero(rows) if not vocabulary.CHANGED.within(str(labels[c]))]
    return bool(rows[plain].sum() > many)


def _until_last_contact(
    context: ReadingContext, end: str, begin: Ints, finish: Ints, left: Bools
) -> Endings | None:
    """Beside a date of death, the others are known to be alive only until they were last seen."""
    if not vocabulary.DEATH.within(end) or context.given.ends is not None:
        return None
    is_open = (finish == OPEN) & context.kept
    for name, cells in context.table.columns.items():
        if not (is_follow_up(name) and cells.holds_dates):
            continue
        (dates,) = context.dates(cells)
        is_known = dates.view(np.int64) >= begin
        if share(is_known[is_open]) >= 0.8:
            context.reject(is_open & ~is_known, f"'{name}' has no date from the start on", name)
            finish = np.where(is_open & is_known, dates.view(np.int64), finish).astype(np.int32)
            latest = last_day(begin[context.kept], finish[context.kept]).latest
            as_of = choose_as_of(context, LastDay(latest, latest))
            return Endings(left, finish, as_of, as_of, f"the living are followed until '{name}'")
    return None


def _reason_for_ending(context: ReadingContext, status: roles.Guess, finish: Ints) -> roles.Guess:
    """A column that only ended rows have, and that calls some of those ends upgrades."""
    for name in status.candidates[:3] if status.score >= roles.RELATED else ():
        cells = context.table[name]
        is_reason = not cells.holds_dates and cells.is_empty[finish == OPEN].all()
        if is_reason and (finish == OPEN).any() and evident_statuses(context.table, name)[1].any():
            return replace(status, sure=name, score=roles.QUALIFIED, rivals=(), has_evidence=True)
    return status


def _as_of(
    context: ReadingContext, end: str, begin: Ints, rows: Restated, left: Bools
) -> tuple[int, int]:
    """The file's own last day, and the as-of date."""
    finish, people = rows.finish, people_at(context.people, context.kept)
    if not context.kept.all():
        begin, finish, left = begin[context.kept], finish[context.kept], left[context.kept]
    if rows.recorded is not None:
        last = last_day(rows.recorded).ordinary
        # A month's rows may be labelled with its first day, and hold dates up to its last.
        near = [days[days <= last + 31] for days in (begin, finish)]
        latest = last_day(np.array([last]), *near).latest
        found = LastDay(latest, latest)
    elif is_last_seen(end):
        found = last_day(begin, finish, people=(people, people))
    else:
        found = last_day_of_stays(begin, finish, left, people)
        found = _with_ends_of_stayers(end, found, begin, finish, left, people)
    if rows.recorded is None and ((finish == OPEN) | ~left).any():
        found = with_export_date(context.table, found, begin, people)
    as_of = choose_as_of(context, found, begin, finish)
    return found.ordinary if as_of <= found.ordinary else found.latest, as_of


def _with_ends_of_stayers(
    end: str, found: LastDay, begin: Ints, finish: Ints, left: Bools, people: Floats | None
) -> LastDay:
    """The end of someone who is still there is either how far they were followed, or a plan."""

    def many(rows: Bools) -> float:
        return float(np.count_nonzero(rows) if people is None else people[rows].sum())

    stays = ~left & (finish != OPEN)
    last_start = last_day(begin, people=(people,)).ordinary
    if found.ordinary > last_start + _MONTH and _are_terms_under_way(finish[stays], last_start):
        return LastDay(found.latest, last_start, is_sure=False)
    if not (beyond := many(is_beyond := stays & (finish > found.ordinary))):
        return found
    is_export_date = np.ptp(finish[is_beyond]) == 0 and beyond >= many(~left) / 2
    seems_planned = (
        vocabulary.PLANNED.within(end)
        or many(stays) < many(~left) / 2
        or are_terms((finish - begin)[stays].astype(float), 4)
        or (beyond >= max(5, 0.8 * many(stays)) and found.ordinary - begin.max() <= 31)
    )
    if seems_planned and not is_export_date:
        return found
    return last_day(begin, finish, people=(people, people))


def _are_terms_under_way(ends: Ints, day: int) -> bool:
    """Whether stayers' ends set in on this day and spread on from it, as paid-up terms do."""
    if len(ends) < 20:
        return False
    early, middle = np.quantile(ends, [0.15, 0.5])
    is_spread = len(np.unique(ends)) > 10 and middle > day + _MONTH / 4
    return bool(is_spread and day - _MONTH <= early <= day + (middle - day) / 2)
