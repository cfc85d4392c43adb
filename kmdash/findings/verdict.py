"""Verdicts on two groups. They claim no cause, and never "no difference"."""

from collections.abc import Callable

from kmcore import Estimate
from kmcore.compare import enough_at_risk
from kmcore.display import percent
from kmdash.results.comparison import Comparison, is_clear
from kmdash.results.contrast import Contrast
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording, aligned, in_points


def retention_verdict(
    comparison: Comparison, words: Wording, who: Callable[[ShownGroup], str] | None = None
) -> str:
    """'At 12 months, 91% of "annual" and 64% of "monthly" subscribers are still active: ...'"""
    if (lead := comparison.lead) is None:
        return _nothing_to_compare(comparison, words)
    return gap_verdict(lead, words, is_clear(lead.difference(comparison.strict_level)), who)


def gap_verdict(
    lead: Contrast, words: Wording, is_real: bool, who: Callable[[ShownGroup], str] | None = None
) -> str:
    """`is_real` tells whether the gap is beyond chance, allowing for how it was picked."""
    ahead, behind = (line.curve.at(lead.horizon).value for line in (lead.line, lead.reference))
    gap = in_points(lead.difference())
    # Whole points, unless they would hide the interval or seem not to add up.
    adds_up = round(100 * ahead) - round(100 * behind) == round(gap.value)
    coarse = adds_up and not (gap.upper - gap.lower < 2 or min(map(abs, gap)) < 1.5)
    places = 0 if coarse else 1
    first, second = f"“{lead.line.spoken}”", f"“{lead.reference.spoken}” {words.measure}"
    if who:
        first, second = who(lead.line), who(lead.reference)
    opening = (
        f"At {words.at(lead.horizon)}, {words.at_most}{percent(ahead, places)} of {first} and "
        f"{words.at_most}{percent(behind, places)} of {second} {words.are_kept}"
    )
    amounts = [f"{abs(part):.{places}f}" for part in gap]
    return opening + _ending(gap, amounts, "points", is_real, words)


def outlier_verdict(outlier: Contrast, words: Wording) -> str:
    """Of a group that is clearly apart from the rest. Its reference is everyone."""
    line, time = outlier.line, outlier.horizon
    own, overall = line.curve.at(time), outlier.reference.curve.at(time)
    return (
        f"At {words.at(time)}, {words.at_most}{percent(own.value)} of “{line.spoken}” "
        f"{words.measure} {words.are_kept}, against {words.at_most}{percent(overall.value)} "
        f"overall: clearly {'above' if own.value > overall.value else 'below'} the rest."
    )


def time_verdict(comparison: Comparison, lead: Contrast, words: Wording) -> str:
    """'Over the first 12 months, "annual" subscribers stay 11.2 months on average and ...'"""
    means = [line.curve.area(lead.horizon)[0] for line in (lead.line, lead.reference)]
    gap = lead.time_gained()
    amounts = aligned(Estimate(*map(abs, gap)))  # As in the key figure and the table.
    ahead, behind, _ = aligned(Estimate(*means), places=len(amounts[0].partition(".")[2]))
    opening = (
        f"Over the first {words.span(lead.horizon)}, “{lead.line.spoken}” {words.people} "
        f"{words.stay} {ahead} {words.units} on average and "
        f"“{lead.reference.spoken}” {behind}"
    )
    is_real = is_clear(lead.time_gained(comparison.strict_level))
    return opening + _ending(gap, amounts, words.units, is_real, words)


def _ending(gap: Estimate, amounts: list[str], units: str, is_real: bool, words: Wording) -> str:
    """The size of the first group's gap to the second, and how sure that is."""
    value, lower, upper = amounts
    side = "fewer" if gap.value < 0 else "more"
    if gap.upper < 0:
        lower, upper = upper, lower
    if not gap.has_interval:
        return f": {value} {units} {side}. The data cannot say how sure that is."
    if is_real and is_clear(gap):
        return f": {value} {units} {side} ({words.interval} {lower} to {upper})."
    if is_clear(gap):
        return (
            f": {value} {units} {side} ({words.interval} {lower} to {upper}). As one of several "
            "gaps looked at, that could still be chance."
        )
    return (
        f". The data cannot tell which is really {words.ahead}: the gap could be from {lower} "
        f"{units} fewer to {upper} more ({words.interval})."
    )


def _nothing_to_compare(comparison: Comparison, words: Wording) -> str:
    if enough_at_risk(comparison.reference.counts, comparison.horizon):
        return (
            f"At {words.at(comparison.horizon)}, only “{comparison.reference.spoken}” has enough "
            f"{words.people} at risk to compare. Try an earlier time or larger groups."
        )
    return (
        f"At {words.at(comparison.horizon)}, too few {words.people} are at risk to compare "
        f"“{comparison.reference.spoken}” with another group. Try an earlier time, another "
        "reference or larger groups."
    )
