"""All the cohorts together, in a table that gives no curve: one of revenue, or one that rises."""

import numpy as np

from kmcore import DataError
from kmcore.cohorts.triangle import WrittenTable
from kmcore.display import counted, percent
from kmcore.units import periods_in_a_year
from kmdash.figures.shares import share_line, shares_figure
from kmdash.findings.finding import Finding
from kmdash.palette import GROUP_COLOURS
from kmdash.wording import Wording


def pooled_line_finding(written: WrittenTable, words: Wording) -> Finding:
    found = written.triangle
    if len(ages := np.flatnonzero(found.cohorts_reaching)) < 2:
        raise DataError("No cohort has reached a second period yet.")
    firm = ages[2 * found.cohorts_reaching[ages] >= len(found.cohorts)]
    at_a_year = ages[found.times[ages] == periods_in_a_year(words.unit)]
    told = at_a_year[0] if len(at_a_year) else max(ages[1], firm.max(initial=0))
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
    line = share_line(name, found.times[ages], found.pooled[ages], colour, words)
    return Finding(f"{verdict}.", shares_figure([line], axis, words), notes=[note])
