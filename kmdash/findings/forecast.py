"""How will the curve go on? The forecast with its range, and what the page's findings share."""

from collections.abc import Callable

from kmcore import DataError, Estimate
from kmcore.display import about_percent, listed, number, percent
from kmcore.models import MODELS
from kmdash.figures.forecast import projection_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.findings.summary import BEYOND_THE_DATA
from kmdash.results.forecasts import Forecasts
from kmdash.results.losses import may_lack_leavers
from kmdash.results.memo import attempt
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.wording import capitalised

WIDEST_RANGE = 0.5
"""With a range wider than this, no single figure is given."""
TRACK_RECORD = (
    "Such a range held what happened in 95% of forecasts on 28 real medical and social curves that "
    "were not used to tune it, and in 93% on 10 curves of customers and staff that were."
)
"""The figures are in docs/methods-forecasting.md."""


def forecast_title(study: Study) -> str:
    return f"How many {study.words.people} will {'not return' if study.words.is_return else 'stay'}"


def forecast_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line, horizon = forecasts.focus, forecasts.horizon
    if isinstance(share := attempt(forecasts.share_at_horizon, line), DataError):
        return without_focus(forecasts, share, _groups_table(forecasts))
    seen, at, people = forecasts.forecast(line).observed_until, words.at(horizon), who(line, study)
    reach = share_range(share.lower, share.upper)
    figures = [
        KeyFigure(
            f"Observed at {words.at(seen)}",
            words.at_most + percent(line.curve.at(seen).value, 1),
            "the last time with enough at risk",
        )
    ]
    if horizon <= seen:
        verdict = (
            f"At {at}, {words.at_most}{percent(share.value)} of {people} are {words.stayed}. "
            "That is observed: set a later horizon to forecast."
        )
    elif _is_too_wide(share) or _is_out_of_reach(forecasts, line):
        verdict = (
            f"The data cannot say how many {people} will be {words.stayed} at {at}: the range is "
            f"{reach}. Try an earlier horizon."
        )
    else:
        expected = about_percent(share.value)
        if words.at_most:
            expected = words.at_most + percent(share.value)
        verdict = f"At {at}, expect {expected} of {people} to be {words.stayed} (range {reach})."
        detail = f"range {share_range(share.lower, share.upper, 1)}"
        point = words.at_most + percent(share.value, 1)
        figures.append(KeyFigure(f"Forecast at {at}", point, detail))
    notes = [TRACK_RECORD, *forecast_notes(forecasts)]
    if forecasts.reaches_too_far(line):
        notes.insert(0, f"This is {number(horizon / seen, 2)} times as far as the data goes.")
    return Finding(verdict, projection_figure(forecasts), figures, notes, _groups_table(forecasts))


def forecast_notes(forecasts: Forecasts) -> list[str]:
    """What sets these figures apart from those of the usual forecast."""
    study, notes = forecasts.study, []
    if name := forecasts.settings.model:
        notes.append(
            f"The figures follow the single model that you chose, {MODELS[name].title}. The range "
            "is the combined forecast's, widened where needed to hold it."
        )
    if not study.words.has_intervals:
        notes.append("Without cohort sizes the range leaves out sampling error.")
    if may_lack_leavers(study) and study.data.holds_all_leavers is False:
        notes.append("The file lacks some of those who left, so these figures are too hopeful.")
    return notes


def share_range(low: float, high: float, places: int = 0) -> str:
    """A range may be rounded outwards to none, where a single share may not."""
    return f"{100 * low:z.{places}f}% to {percent(high, places)}"


def who(line: ShownGroup, study: Study) -> str:
    people = study.words.people
    return people if line.group is study.groups.everyone else f"“{line.spoken}” {people}"


def without_focus(forecasts: Forecasts, refusal: DataError, table: TextTable | None) -> Finding:
    """Where the chosen group has no figures, the other groups still show theirs."""
    others = (attempt(forecasts.fit, line) for line in forecasts.tabled if line != forecasts.focus)
    if all(isinstance(other, DataError) for other in others):
        raise refusal
    return Finding(f"{forecasts.focus.spoken}: {refusal}", table=table)


def table_by_group(
    forecasts: Forecasts,
    title: str,
    headings: list[str],
    cells: Callable[[ShownGroup], list[str]],
    footnote: str,
) -> TextTable:
    """A row for each group. Why a group has no figures goes into the footnote."""
    rows, reasons = [], dict[str, list[str]]()
    for line in forecasts.tabled:
        found = attempt(cells, line)
        if isinstance(found, DataError):
            reasons.setdefault(str(found), []).append(line.name)
            found = []
        rows.append([line.name, *found, *["–"] * (len(headings) - len(found))])
    if len(forecasts.tabled) > len(forecasts.study.drawn):
        footnote += " The last row is forecast on its own, so it need not be the others' mean."
    footnote += "".join(f" {listed(names)}: {why}" for why, names in reasons.items())
    return TextTable(
        title,
        ["Group", *headings],
        rows,
        [line.colour for line in forecasts.tabled],
        footnote.strip(),
    )


def _is_too_wide(share: Estimate) -> bool:
    return share.upper - share.lower > WIDEST_RANGE


def _is_out_of_reach(forecasts: Forecasts, line: ShownGroup) -> bool:
    """Where nearly all have left, little can go wrong however far the forecast runs."""
    remaining = line.curve.at(forecasts.forecast(line).observed_until).value
    return forecasts.is_out_of_reach(line) and remaining > 0.1


def _groups_table(forecasts: Forecasts) -> TextTable | None:
    words = forecasts.study.words

    def cells(line: ShownGroup) -> list[str]:
        share, seen = forecasts.share_at_horizon(line), forecasts.forecast(line).observed_until
        point = "too uncertain" if _is_too_wide(share) else words.at_most + percent(share.value, 1)
        ranged = f"{point} ({100 * share.lower:.1f} to {100 * share.upper:.1f})"
        return [
            f"{words.at_most}{percent(line.curve.at(seen).value, 1)} (at {words.at(seen)})",
            BEYOND_THE_DATA if _is_out_of_reach(forecasts, line) else ranged,
        ]

    if len(forecasts.lines) == 1:
        return None
    headings = ["Last observed", f"{capitalised(words.stayed)} at {words.at(forecasts.horizon)}"]
    return table_by_group(forecasts, "Every group", headings, cells, "In brackets: the range.")
