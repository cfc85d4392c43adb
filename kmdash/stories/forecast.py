"""The stories of the Forecast page: the projection, its back-test and the models behind it."""

import math
from collections.abc import Callable

import pandas as pd

from kmcore import DataError
from kmcore.display import number, percent
from kmcore.models import MODELS
from kmdash.figures.forecast import back_test_figure, projection_figure
from kmdash.memo import attempt
from kmdash.outlook import Outlook, Trial
from kmdash.stories.curves import drawn_note
from kmdash.stories.story import KeyFigure, Story, TextTable
from kmdash.stories.summary import BEYOND_THE_DATA
from kmdash.study import Line, Study
from kmdash.words import capitalised, listed


def forecast_title(study: Study) -> str:
    return f"How many {study.words.people} will stay"


def forecast_story(study: Study) -> Story:
    outlook, words = Outlook(study), study.words
    line, horizon = outlook.focus, outlook.horizon
    found, fit = outlook.forecast(line), outlook.fit(line)
    value, *_, low, high = (float(part[0]) for part in outlook.projection(line, [horizon]))
    at, seen = words.at(horizon), found.observed_until
    if horizon <= seen:
        verdict = (
            f"At {at}, {words.at_most}{percent(value)} of {who(line, study)} are {words.stayed}. "
            "That is observed: set a later horizon to forecast."
        )
    else:
        verdict = (
            f"At {at}, expect {words.at_most or 'about '}{percent(value)} of {who(line, study)} "
            f"to be {words.stayed}. "
            f"Across the plausible models it could be from {percent(low)} to {percent(high)}."
        )
    if outlook.reaches_too_far(line):
        verdict += (
            f" That is {number(horizon / seen, 2)} times as far as the data goes, so it rests on "
            "the models far more than on the data."
        )
    test = attempt(outlook.back_test, line)
    if horizon > seen and isinstance(test, Trial) and not test.is_covered:
        verdict += " In the back-test such a range missed what happened, so allow for more."
    chosen = fit.name != found.recommended
    notes = [f"Recommended: {found.reason}" if chosen else found.reason]
    if not study.lifetimes.sizes_known:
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
    if horizon <= seen:
        del figures[1]
    return Story(
        forecast_title(study),
        verdict,
        projection_figure(outlook),
        figures,
        [*notes, *drawn_note(study)],
        _outlook_table(outlook),
    )


def back_test_story(study: Study) -> Story:
    outlook, words = Outlook(study), study.words
    line = outlook.focus
    test = outlook.back_test(line)
    by_miss = sorted(test.misses, key=lambda name: abs(test.misses[name]))
    best, worst = (
        f"{MODELS[name].title}, {abs(100 * test.misses[name]):.1f} points off"
        for name in (by_miss[0], by_miss[-1])
    )
    low, high = test.low[-1], test.high[-1]
    verdict = (
        f"Knowing only the data up to {words.moment(test.cut)}, the range for {who(line, study)} "
        f"at {words.at(test.time)} "
        f"would have been {percent(low)} to {percent(high)}. It turned out to be "
        f"{percent(test.actual)}, "
        f"{'inside' if test.is_covered else 'outside'} that range."
    )
    note = f"Closest: {best}. Furthest: {worst}. " if len(by_miss) > 1 else ""
    note += (
        "One cut can flatter a model by luck, so the recommendation rests on several, and the "
        "forecast carries a range."
    )
    return Story(
        "Would it have worked? A back-test",
        verdict,
        back_test_figure(outlook),
        [],
        [note],
        _misses_table(outlook),
    )


def models_table(outlook: Outlook, line: Line) -> TextTable:
    found = outlook.forecast(line)
    rows = [
        [
            each.fit.title + ("" if each.plausible else " (ruled out)"),
            capitalised(each.fit.meaning),
            ", ".join(
                f"{name.replace('_', ' ')} {number(value, 4)}"
                for name, value in each.fit.parameters.items()
            ),
            f"{100 * each.largest_gap:.1f}",
            "–" if math.isnan(each.back_test_miss) else f"{100 * each.back_test_miss:.1f}",
            f"{each.delta_aic:,.1f}" if line.counts.sizes_known else "–",
        ]
        for each in found.ranked
    ]
    footnote = "Best first. Gaps and misses are in points."
    if found.cuts:
        footnote += f" Back-tests were cut at {listed([number(cut) for cut in found.cuts])}."
    footnote += "".join(f" {why}" for why in found.failures.values())
    headings = [
        "Model",
        "In plain words",
        "Parameters",
        "Largest gap",
        "Mean back-test miss",
        "AIC above the best",
    ]
    return TextTable(f"Models for {line.name}", headings, rows, [], footnote)


def fits_frame(study: Study) -> pd.DataFrame:
    """Every model of every drawn group, best first and unrounded; or why there is none."""
    outlook = Outlook(study)
    records: list[dict[str, object]] = []
    for line in outlook.lines:
        found = attempt(outlook.forecast, line)
        if isinstance(found, DataError):
            records.append({"group": line.name, "note": str(found)})
            continue
        for rank, each in enumerate(found.ranked, 1):
            fit = each.fit
            record: dict[str, object] = {
                "group": line.name,
                "model": fit.name,
                "rank": rank,
                "plausible": each.plausible,
            }
            if line.counts.sizes_known:
                record |= {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
            record |= {"largest_gap": each.largest_gap, "back_test_miss": each.back_test_miss}
            records.append(record | {"note": fit.meaning} | fit.parameters)
        records += [
            {"group": line.name, "model": name, "note": why} for name, why in found.failures.items()
        ]
    return pd.DataFrame(records)


def who(line: Line, study: Study) -> str:
    people = study.words.people
    return people if line.group is study.groups.everyone else f"“{line.spoken}” {people}"


def table_by_group(
    outlook: Outlook,
    title: str,
    headings: list[str],
    cells: Callable[[Line], list[str]],
    footnote: str,
) -> TextTable:
    """A row for each group. Why a group has no figures goes into the footnote."""
    rows, reasons = [], dict[str, list[str]]()
    for line in outlook.lines:
        found = attempt(cells, line)
        if isinstance(found, DataError):
            reasons.setdefault(str(found), []).append(line.name)
            found = []
        rows.append([line.name, *found, *["–"] * (len(headings) - len(found))])
    footnote += "".join(f" {listed(names)}: {why}" for why, names in reasons.items())
    return TextTable(
        title, ["Group", *headings], rows, [line.colour for line in outlook.lines], footnote.strip()
    )


def is_out_of_reach(outlook: Outlook, line: Line) -> bool:
    return outlook.settings.horizon is None and outlook.reaches_too_far(line)


def _outlook_table(outlook: Outlook) -> TextTable | None:
    words = outlook.study.words

    def cells(line: Line) -> list[str]:
        fit = outlook.fit(line)
        value, *_, low, high = (
            float(part[0]) for part in outlook.projection(line, [outlook.horizon])
        )
        share = f"{words.at_most}{percent(value, 1)} ({100 * low:.1f} to {100 * high:.1f})"
        return [
            BEYOND_THE_DATA if is_out_of_reach(outlook, line) else share,
            fit.title,
            capitalised(fit.meaning),
        ]

    if len(outlook.lines) == 1:
        return None
    headings = [
        f"{capitalised(words.stayed)} at {words.at(outlook.horizon)}",
        "Model",
        "In plain words",
    ]
    return table_by_group(
        outlook, "Every group", headings, cells, "In brackets: the range across plausible models."
    )


def _misses_table(outlook: Outlook) -> TextTable:
    tests = [attempt(outlook.back_test, line) for line in outlook.lines]
    models = [
        name for name in MODELS if any(isinstance(t, Trial) and name in t.misses for t in tests)
    ]

    def cells(line: Line) -> list[str]:
        test = outlook.back_test(line)
        low, high = test.low[-1], test.high[-1]
        misses = [
            f"{100 * test.misses[name]:+z.1f}".replace("-", "−")
            if name in test.misses
            else "no fit"
            for name in models
        ]
        covered = "covered" if test.is_covered else "missed"
        return [
            f"{number(test.cut)} → {number(test.time)}",
            percent(test.actual, 1),
            f"{100 * low:.1f} to {percent(high, 1)} ({covered})",
            *misses,
        ]

    headings = [
        f"Cut → judged at ({outlook.study.words.units})",
        "Happened",
        "Range given",
        *(MODELS[name].title for name in models),
    ]
    return table_by_group(
        outlook,
        "",
        headings,
        cells,
        "Under each model: its forecast less what happened, in points.",
    )
