"""All the cohorts together, in a table that gives no curve: one of revenue, or one that rises."""

import numpy as np

from kmcore import DataError
from kmcore.cohorts.apart import cohorts_apart
from kmcore.cohorts.triangle import WrittenTable
from kmcore.display import counted, percent
from kmcore.units import periods_in_a_year
from kmdash.figures.shares import share_line, shares_figure
from kmdash.findings.apart import apart_name, milestone_columns, with_apart
from kmdash.findings.finding import Finding
from kmdash.palette import GROUP_COLOURS, NEUTRAL
from kmdash.results.study import Study
from kmdash.wording import capitalised


def pooled_line_finding(written: WrittenTable, study: Study) -> Finding:
    found, words = written.triangle, study.words
    if len(ages := np.flatnonzero(found.cohorts_reaching)) < 2:
        raise DataError("No cohort has reached a second period yet.")
    firm = ages[2 * found.cohorts_reaching[ages] >= len(found.cohorts)]
    at_a_year = ages[found.times[ages] == periods_in_a_year(words.unit)]
    told = at_a_year[0] if len(at_a_year) else max(ages[1], firm.max(initial=0))
    told = max(set(milestone_columns(study, found.times, words)) & set(ages), default=told)
    time, share = found.times[told], percent(found.pooled[told])
    if written.is_money:
        name, axis = written.basis.capitalize(), "Share of starting revenue"
        verdict = f"{name} revenue retention is {share} at {words.at(time)}"
    else:
        name, axis = f"Active in the {words.unit or 'period'}", f"Share of {words.people}"
        verdict = f"{share} of {words.people} were active in {words.moment(time)}"
    if (reaching := int(found.cohorts_reaching[told])) < len(found.cohorts):
        verdict += f", in the {counted(reaching, 'cohort')} old enough to tell"
    weights = "by size" if found.has_sizes else "alike, since the table gives no sizes"
    note = (
        f"Each point is of the cohorts that have reached that age, weighted {weights}. "
        "Later points rest on fewer and older cohorts."
    )
    colour = GROUP_COLOURS[0 if written.is_money else 1]  # As where the data gives a curve.
    parts, apart = [(name, found, colour)], cohorts_apart(found)
    if apart:
        parts += [
            (capitalised(apart_name(apart)), apart.own, GROUP_COLOURS[2]),
            ("The others", apart.others, NEUTRAL),
        ]
    lines = []
    for label, part, colour in parts:
        known = part.cohorts_reaching > 0
        lines.append(share_line(label, part.times[known], part.pooled[known], colour, words))
    share_of = f"of starting revenue is kept, {written.basis}" if written.is_money else "are active"
    told_of_all = f"{verdict}."
    verdict = with_apart(told_of_all, apart, share_of, study, words)
    notes = [note] if told_of_all in verdict else [f"{told_of_all} {note}"]
    return Finding(verdict, shares_figure(lines, axis, words), notes=notes)
