"""What the ranking of columns says, and what still matters with the other columns held equal."""

import math

from kmcore import DataError, Estimate
from kmcore.compare import RankedColumn
from kmcore.display import counted, listed
from kmdash.figures.adjusted import RatioRow, ratios_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.results.ranking import HeldEqual, held_equal, ranking
from kmdash.results.study import Study
from kmdash.wording import Wording, number_cell, p_text

MOST_LISTED = 12
_MOST_ROWS_EACH = 3


def ranking_finding(study: Study) -> Finding:
    found, words = ranking(study), study.words
    if not found.ranked:
        return Finding("This data has no other column that could separate the curves.")
    held = held_equal(study)
    rows = [
        [entry.column, column_verdict(entry, words), _held_verdict(entry.column, held)]
        for entry in found.ranked[:MOST_LISTED]
    ]
    footnote = "Log-rank and Wald tests, with Holm's correction for the number of columns tried."
    if len(found.ranked) > MOST_LISTED:
        footnote += f" The first {MOST_LISTED} of {len(found.ranked):,} are listed."
    if found.set_aside:
        footnote += f" Set aside: {listed(found.set_aside, 12)}."
    table = TextTable(
        "Column by column",
        ["Column", "On its own", "With the others held equal"],
        rows,
        [],
        footnote,
    )
    forest = _forest_rows(held, words)
    notes = [
        f"0.5× means {words.leaving} half as fast, among those alike in the other columns. A "
        "number's low and high values are set against its median. This shows what goes with "
        f"{words.leaving}, not causes."
    ]
    notes[0] = " ".join([*_nesting_sentences(held), notes[0]])
    chart = ratios_figure(forest, words) if forest else None
    verdict = _verdict(found.ranked, held, words)
    if held.p_values and (left_out := held.model.set_aside):
        verdict += f" The model leaves out {listed(left_out, 3)}."
        notes += [f"Not held equal: {name}. {why}" for name, why in left_out.items()][:3]
    return Finding(verdict, chart, [], notes if chart else [], table)


def ratios_finding(study: Study) -> Finding:
    held, words = held_equal(study), study.words
    model = held.model
    if not ranking(study).ranked:
        raise DataError("There is no column to put in a model.")
    rows = [
        [f"{name}: {label}", model.traits[name].against(label), number_cell(ratio), p_text(p_value)]
        for name, p_value in held.p_values.items()
        for label, ratio in model.ratios(name, words.level).items()
    ]
    notes = [f"Not in the model: {name}. {why}" for name, why in model.set_aside.items()]
    notes += _nesting_sentences(held)
    if model.restrained:
        notes.append(
            f"Some ratio of {listed(sorted(model.restrained))} would be 0 or infinite, so a "
            "penalty holds it back: the true one may be more extreme."
        )
    headings = ["Column and value", "Against", "Hazard ratio", "The column's test, corrected"]
    return Finding(
        "One Cox model of all the ranked columns, over the whole follow-up.",
        notes=notes,
        table=TextTable("", headings, rows, [], words.in_brackets.strip()) if rows else None,
    )


def column_verdict(entry: RankedColumn, words: Wording) -> str:
    finding = "Beyond chance" if _is_clear(entry, words) else "Could be chance"
    return f"{finding} (corrected {p_text(entry.adjusted_p)})"


def _verdict(ranked: list[RankedColumn], held: HeldEqual, words: Wording) -> str:
    clear = [entry.column for entry in ranked if _is_clear(entry, words)]
    if len(ranked) == 1:
        only = f"The only column to try, {ranked[0].column},"
        if clear:
            return f"{only} splits the curves by more than chance could."
        return f"{only} splits the curves no more than chance could. Smaller gaps may still exist."
    tried = f"Of the {counted(len(ranked), 'column')} tried,"
    still = listed(held.clear, 3)
    matter = "matters" if len(held.clear) == 1 else "matter"
    if not clear:
        opening = f"{tried} none splits the curves by more than chance could."
        if held.clear:
            return f"{opening} With the others held equal, {still} {matter}."
        return f"{opening} Smaller gaps may still exist."
    opening = f"{tried} {clear[0]} splits the curves most clearly."
    if not held.p_values:
        return opening
    if held.clear:
        return f"{opening} With the others held equal, {still} still {matter}."
    return f"{opening} With the others held equal, no one column stands out."


def _nesting_sentences(held: HeldEqual) -> list[str]:
    return [
        f"Each {name} is set against a typical one with the same {listed(trait.within)}."
        for name, trait in held.model.traits.items()
        if trait.within
    ]


def _held_verdict(name: str, held: HeldEqual) -> str:
    if name not in held.p_values:
        return held.model.set_aside.get(name, "It cannot be told apart from the other columns.")
    finding = "Still matters" if name in held.clear else "Could be chance"
    if within := held.model.traits[name].within:
        finding += f" within {listed(within)}"
    return f"{finding} (corrected {p_text(held.p_values[name])})"


def _forest_rows(held: HeldEqual, words: Wording) -> list[RatioRow]:
    """The clearest ratio of each column, and further ones of those that matter, as room allows."""
    room = MOST_LISTED - min(len(held.clear), MOST_LISTED)
    rows = []
    for name in held.p_values:
        ratios, matters = held.model.ratios(name, words.level), name in held.clear
        wanted = min(_MOST_ROWS_EACH, room + 1) if matters else min(room, 1)
        kept = sorted(ratios, key=lambda label: -_clarity(ratios[label]))[:wanted]
        room -= len(kept) - matters
        trait, clear = held.model.traits[name], held.model.clear_ratios(name, words.level)
        rows += [
            RatioRow(f"{name}: {label}", trait.against(label), ratio, matters and label in clear)
            for label, ratio in ratios.items()
            if label in kept
        ]
    return rows[:MOST_LISTED]


def _clarity(ratio: Estimate) -> float:
    """Above 1 where the interval leaves out a ratio of 1."""
    return 2 * abs(math.log(ratio.value)) / (math.log(ratio.upper) - math.log(ratio.lower) or 1)


def _is_clear(entry: RankedColumn, words: Wording) -> bool:
    return entry.adjusted_p < 1 - words.level
