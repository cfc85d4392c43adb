"""All groups, ranked."""

from kmcore.display import listed, number, percent
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.league import Entry, League, league
from kmdash.results.shown import ShownGroup
from kmdash.results.study import MOST_TOLD_APART, Study
from kmdash.wording import Wording, capitalised

_MOST_ROWS, _ROWS_AT_EACH_END = 24, 10


def has_league(study: Study) -> bool:
    return len(study.lines) > MOST_TOLD_APART and study.words.has_intervals


def league_finding(study: Study) -> Finding:
    found, words = league(study), study.words
    return Finding(_verdict(found, words), table=_ends_table(found, words), shows_every_group=True)


def whole_league_table(study: Study) -> TextTable:
    found, words = league(study), study.words
    return _table(found.entries, found.time, words, f"Click a heading to sort. {_footnote(words)}")


def _footnote(words: Wording) -> str:
    share = f"of {words.kept}" if words.amount else words.stayed
    return (
        f"Groups are ranked by the share {share}, allowing for size: each is drawn toward "
        "the average, and a small one most, because luck moves it most. A group is above or below "
        "the rest only if chance cannot explain that among this many groups."
    )


def _verdict(found: League, words: Wording) -> str:
    sides = [
        f"{_names(lines)} {'is' if len(lines) == 1 else 'are'} clearly {side} the rest"
        for side, lines in (
            ("above", found.standing("above")),
            ("below", found.standing("below")[::-1]),
        )
        if lines
    ]
    if not sides:
        return (
            f"At {words.at(found.time)}, no group is clearly above or below the rest, so this "
            "order could be chance."
        )
    return f"At {words.at(found.time)}, {'; '.join(sides)}."


def _names(lines: list[ShownGroup]) -> str:
    return listed([f"“{line.spoken}”" for line in lines], 3)


def _ends_table(found: League, words: Wording) -> TextTable:
    """Of very many groups, only both ends."""
    entries, footnote = found.entries, _footnote(words)
    if len(entries) > _MOST_ROWS:
        ranked = [entry for entry in entries if entry.rank]
        entries = ranked[:_ROWS_AT_EACH_END] + ranked[_ROWS_AT_EACH_END:][-_ROWS_AT_EACH_END:]
        footnote += (
            f" These are the {len(entries)} highest and lowest of {len(found.entries):,} groups."
        )
    return _table(entries, found.time, words, footnote)


def _table(entries: list[Entry], time: float, words: Wording, footnote: str) -> TextTable:
    headings = [
        "Group",
        "Rank",
        capitalised(words.people),
        capitalised(f"{words.kept} at {words.at(time)}"),
        words.interval,
        "Allowing for size",
        "Against the rest",
    ]
    return TextTable("", headings, list(map(_row, entries)), footnote=footnote)


def _row(entry: Entry) -> list[str]:
    share = entry.share
    return [
        entry.line.name,
        str(entry.rank or "–"),
        number(entry.line.group.people),
        percent(share.value, 1),
        f"{100 * share.lower:.1f} to {100 * share.upper:.1f}" if share.has_interval else "–",
        percent(entry.fair_share, 1),
        entry.standing,
    ]
