"""How many will stay? The projection, with its range across the plausible models."""

from collections.abc import Callable

from kmcore import DataError
from kmcore.display import listed, number, percent
from kmdash.figures.forecast import projection_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.findings.summary import BEYOND_THE_DATA
from kmdash.results.forecasts import Forecasts, Trial
from kmdash.results.memo import attempt
from kmdash.results.study import ShownGroup, Study
from kmdash.wording import capitalised

WIDEST_RANGE = 0.5
"""With a range wider than this, no single figure is given."""


def forecast_title(study: Study) -> str:
    return f"How many {study.words.people} will stay"


def forecast_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line, horizon = forecasts.focus, forecasts.horizon
    found, fit = forecasts.forecast(line), forecasts.fit(line)
    value, *_, low, high = (float(part[0]) for part in forecasts.projection(line, [horizon]))
    at, seen = words.at(horizon), found.observed_until
    if horizon <= seen:
        verdict = (
            f"At {at}, {words.at_most}{percent(value)} of {who(line, study)} are {words.stayed}. "
            "That is observed: set a later horizon to forecast."
        )
    elif high - low > WIDEST_RANGE:
        verdict = (
            f"The data cannot say how many {who(line, study)} will be {words.stayed} at {at}: the "
            f"plausible models allow from {percent(low)} to {percent(high)}. Try an earlier "
            "horizon."
        )
    else:
        verdict = (
            f"At {at}, expect {words.at_most or 'about '}{percent(value)} of {who(line, study)} "
            f"to be {words.stayed}. "
            f"Across the plausible models it could be from {percent(low)} to {percent(high)}."
        )
    if forecasts.reaches_too_far(line):
        verdict += (
            f" That is {number(horizon / seen, 2)} times as far as the data goes, so it rests on "
            "the models far more than on the data."
        )
    test = attempt(forecasts.back_test, line)
    if horizon > seen and isinstance(test, Trial) and not test.is_covered:
        verdict += " In the back-test such a range missed what happened, so allow for more."
    chosen = fit.name != found.recommended
    notes = [f"Recommended: {found.reason}" if chosen else found.reason]
    if not words.has_intervals:
        notes.append(
            "Without cohort sizes the range shows only how the models disagree, not sampling error."
        )
    figures = [
        KeyFigure(
            f"Observed at {words.at(seen)}",
            words.at_most + percent(line.curve.at(seen).value, 1),
            "the last time with enough at risk",
            "Kaplan-Meier estimate",
        ),
        KeyFigure(
            f"Projected at {at}",
            words.at_most + percent(value, 1),
            f"range {percent(low, 1)} to {percent(high, 1)}",
        ),
        KeyFigure("Your model" if chosen else "Recommended model", fit.title, fit.meaning),
    ]
    if horizon <= seen or high - low > WIDEST_RANGE:
        del figures[1]
    return Finding(
        verdict,
        projection_figure(forecasts),
        figures,
        notes,
        _groups_table(forecasts),
    )


def who(line: ShownGroup, study: Study) -> str:
    people = study.words.people
    return people if line.group is study.groups.everyone else f"“{line.spoken}” {people}"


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
        footnote += " The last row has a model of its own, so it need not add up from the others."
    footnote += "".join(f" {listed(names)}: {why}" for why, names in reasons.items())
    return TextTable(
        title,
        ["Group", *headings],
        rows,
        [line.colour for line in forecasts.tabled],
        footnote.strip(),
    )


def _groups_table(forecasts: Forecasts) -> TextTable | None:
    words = forecasts.study.words

    def cells(line: ShownGroup) -> list[str]:
        fit = forecasts.fit(line)
        value, *_, low, high = (
            float(part[0]) for part in forecasts.projection(line, [forecasts.horizon])
        )
        point = "too uncertain" if high - low > WIDEST_RANGE else words.at_most + percent(value, 1)
        share = f"{point} ({100 * low:.1f} to {100 * high:.1f})"
        return [
            BEYOND_THE_DATA if forecasts.is_out_of_reach(line) else share,
            fit.title,
            capitalised(fit.meaning),
        ]

    if len(forecasts.lines) == 1:
        return None
    headings = [
        f"{capitalised(words.stayed)} at {words.at(forecasts.horizon)}",
        "Model",
        "In plain words",
    ]
    return table_by_group(
        forecasts, "Every group", headings, cells, "In brackets: the range across plausible models."
    )
