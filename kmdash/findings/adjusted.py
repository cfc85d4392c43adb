"""How much of a gap goes with other columns."""

from kmcore import Estimate
from kmcore.display import listed
from kmcore.estimate import UNKNOWN
from kmcore.regression.standardising import AdjustedGap
from kmdash.figures.adjusted import adjusted_figure
from kmdash.findings.finding import Finding, KeyFigure, TextTable, key_figure
from kmdash.results.adjusting import Adjusted
from kmdash.results.comparison import Comparison, is_clear
from kmdash.results.contrast import Contrast
from kmdash.results.significance import SignificanceTests
from kmdash.wording import Wording, in_points, number_cell, p_text

_FRACTIONS = {
    1 / 10: "a tenth",
    1 / 5: "a fifth",
    1 / 4: "a quarter",
    1 / 3: "a third",
    2 / 5: "two fifths",
    1 / 2: "half",
    3 / 5: "three fifths",
    2 / 3: "two thirds",
    3 / 4: "three quarters",
    4 / 5: "four fifths",
    9 / 10: "nine tenths",
}
_SLIGHT = 0.02
"""The two kinds of curve differ by about this much of a gap even where the columns do nothing."""


def adjusted_finding(comparison: Comparison, tests: SignificanceTests, held: Adjusted) -> Finding:
    separable = [contrast for contrast in comparison.comparable if held.can_tell_apart(contrast)]
    words, lead = tests.study.words, comparison.lead_of(separable) or comparison.lead
    ratios, columns = tests.hazard_ratios(comparison.reference), listed(held.models.columns)
    table, notes = _table(comparison, ratios, held), _notes(comparison, held)
    if lead is None:
        verdict = f"At {words.at(comparison.horizon)}, too few {words.people} are left to compare."
        return Finding(f"{verdict} Try an earlier time.", notes=notes, table=table)
    if (gap := held.gap(lead)) is None:
        verdict = (
            f"The data cannot separate this gap from {columns}: hardly any “{lead.line.spoken}” "
            f"and “{lead.reference.spoken}” {words.people} are alike in that."
        )
        return Finding(verdict, notes=notes, table=table)
    at = words.at(lead.horizon)
    figures = [
        KeyFigure(f"Gap at {at}", lead.line.name, f"against {lead.reference.name}"),
        key_figure("As observed", in_points(lead.difference()), "points", words),
        key_figure("Adjusted", in_points(gap.adjusted), "points", words, "Standardised difference"),
        key_figure(
            f"Pace of {words.leaving}, adjusted",
            ratios[lead.line.label],
            "",
            words,
            "Hazard ratio (Cox)",
        ),
    ]
    chart = adjusted_figure(comparison, lead, held, words)
    return Finding(_verdict(comparison, lead, held, words), chart, figures, notes, table)


def _verdict(comparison: Comparison, lead: Contrast, held: Adjusted, words: Wording) -> str:
    gap, strict = held.gap(lead), held.gap(lead, comparison.strict_level)
    assert gap
    assert strict
    columns, remains = listed(held.models.columns), is_clear(strict.adjusted)
    before, after = 100 * lead.difference().value, 100 * gap.adjusted.value
    places = 0 if abs(before) >= 3 else 1
    observed_side = words.short_of if round(before, places) < 0 else words.ahead_of
    side = words.behind if round(after, places) < 0 else words.ahead
    sizes = (
        f"At {words.at(lead.horizon)}, “{lead.line.spoken}” are {abs(before):.{places}f} points "
        f"{observed_side} “{lead.reference.spoken}”; adjusted, {abs(after):.{places}f} {side}."
    )
    if _part(comparison, lead, gap).known:
        return f"{part_sentence(gap.part, remains, columns)} {sizes}"
    # Chance has had one try already, with the observed gap.
    second_try = held.gap(lead, 1 - (1 - comparison.strict_level) / 10)
    if second_try and is_clear(second_try.adjusted):
        return f"A gap shows only with {columns} held equal. {sizes}"
    return f"With or without {columns} held equal, the gap could be chance. {sizes}"


def _part(comparison: Comparison, contrast: Contrast, gap: AdjustedGap) -> Estimate:
    """Only a clear gap has parts."""
    return gap.part if is_clear(contrast.difference(comparison.strict_level)) else UNKNOWN


def part_sentence(part: Estimate, remains: bool, columns: str) -> str:
    """No more exactly than the part is known. `remains` says that the adjusted gap is clear."""
    if part.upper < -_SLIGHT:
        return f"This gap grows with {columns} held equal."
    if remains and part.lower > 1:
        return f"This gap reverses with {columns} held equal."
    goes = f"of this gap goes with {columns}."
    if part.lower <= _SLIGHT:
        if part.upper < 0.2:
            return f"Little or none {goes}"
        if part.upper > 0.9:
            return f"The data cannot tell how much {goes}"
        return f"Anything from none to about {_tens(part.upper)} {goes}"
    if not remains or part.upper > 0.95:
        if part.lower > 0.5:
            return f"Most or all {goes}"
        return (
            f"Some or all {goes}" if part.lower < 0.1 else f"From {_tens(part.lower)} to all {goes}"
        )
    if part.upper < 0.1:
        return f"Under a tenth {goes}"
    width = part.upper - part.lower
    if width > 0.3:
        return f"Between {_tens(part.lower)} and {_tens(part.upper)} {goes}"
    plain = [1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4]
    near = [share for share in plain if abs(share - part.value) < width / 2]
    return f"About {_FRACTIONS[min(near or _FRACTIONS, key=lambda f: abs(f - part.value))]} {goes}"


def _tens(share: float) -> str:
    return f"{min(max(round(share, 1), 0.05), 0.95):.0%}"


def _notes(comparison: Comparison, held: Adjusted) -> list[str]:
    models, words = held.models, held.study.words
    columns, test = listed(models.columns), models.test
    notes = [f"Adjusted curves give every group the same mix of {columns}: that of everyone."]
    if apart := [c.line.name for c in comparison.contrasts if not held.can_tell_apart(c)]:
        notes[0] += (
            f" {listed(apart, 3)} cannot be compared with {comparison.reference.name}, since "
            f"hardly any are alike in {columns}."
        )
    if test.df:
        finding = (
            "the groups still differ by more than chance would explain"
            if test.p_value < 1 - words.level
            else "chance could explain what is left, which does not show that nothing is"
        )
        notes.append(
            f"Over the whole follow-up, among {words.people} with the same {columns}, {finding} "
            f"({words.method('Cox model, ')}{p_text(test.p_value)})."
        )
    if layered := models.stratified_by:
        note = f"The model is stratified on {listed(layered)}, whose effect changes with time"
        in_curves = held.curves(comparison.horizon).stratified_by
        if rest := [name for name in layered if name not in in_curves]:
            note += f"; the curves have too few {words.people} for that with {listed(rest)}"
        notes.append(f"{note}.")
    return notes


def _table(comparison: Comparison, ratios: dict[str, Estimate], held: Adjusted) -> TextTable:
    words, rows = held.study.words, []
    for contrast in comparison.contrasts:
        gap = held.gap(contrast)
        rows.append(
            [
                contrast.line.name,
                contrast.obstacle or number_cell(in_points(contrast.difference()), signed=True),
                number_cell(in_points(gap.adjusted), signed=True) if gap else "cannot be told",
                _part_cell(_part(comparison, contrast, gap) if gap else UNKNOWN),
                number_cell(ratios[contrast.line.label]),
            ]
        )
    headings = [
        "Group",
        f"Gap at {words.at(comparison.horizon)}, in points",
        "Adjusted gap",
        f"Part that goes with {listed(held.models.columns, 3)}",
        "Adjusted pace (hazard ratio)",
    ]
    colours = [contrast.line.colour for contrast in comparison.contrasts]
    footnote = f"{words.in_brackets}A part is given, as its interval, only for a clear gap."
    return TextTable(f"Against {comparison.reference.name}", headings, rows, colours, footnote)


def _part_cell(part: Estimate) -> str:
    if not part.known:
        return "–"
    if part.upper < -_SLIGHT:
        return "the gap grows"
    if part.lower > 1:
        return "the gap reverses"
    lower, upper = (f"{min(max(end, 0), 1):.0%}" for end in (part.lower, part.upper))
    return lower if lower == upper else f"{lower} to {upper}"
