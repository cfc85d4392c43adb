"""Who is next? What the list of active people rests on, and how well it ranks."""

from kmcore import DataError
from kmcore.display import listed, number, percent
from kmdash.findings.finding import Finding
from kmdash.findings.losses import ahead
from kmdash.results.losses import Losses
from kmdash.results.memo import attempt
from kmdash.results.next_to_leave import telling_columns, top_of_list
from kmdash.results.study import Study


def next_finding(study: Study) -> Finding:
    """The people themselves are no part of the finding."""
    losses, words = Losses(study), study.words
    traits, test = telling_columns(losses.risks), attempt(losses.ranking_test)
    verdict, notes = _answer(losses), []
    if isinstance(test, DataError):
        verdict += " Too few have left to test this list, so it may be no better than chance."
    else:
        held = (
            f"the top tenth held {percent(test.top_share)} of those who {words.left} in the next "
            f"{ahead(losses, losses.periods)}"
        )
        if test.beats_chance:
            notes.append(f"Tried on {words.people} left out of the fit, {held}; chance gives 10%.")
        else:
            verdict += (
                f" This list is not clearly better than chance: tried on {words.people} left out "
                f"of the fit, {held}, and chance gives 10%."
            )
    ranked = f"The {number(losses.today.people.sum())} {words.people} {words.stayed} are ranked by"
    if losses.risks.model is None:
        notes += [f"{ranked} tenure alone, since no column clearly tells who leaves."]
    else:
        notes += [
            f"{ranked} {listed(['tenure', *(traits or losses.risks.model.traits)], 6)}. Traits "
            "that were recorded after the start flatter the test, and a trait need not be a cause."
        ]
    if not losses.can_count:
        notes.append("Chances are given only for a file that holds everyone who ever left.")
    return Finding(verdict, notes=notes)


def _answer(losses: Losses) -> str:
    words, active = losses.study.words, len(losses.today.rows)
    if not losses.can_count:
        return (
            f"Of the {number(active)} {words.people} {words.stayed}, the likeliest to go are first."
        )
    size, leaving = top_of_list(losses)
    overall = losses.expected(losses.periods).total.value / active
    who = f"The top {number(size)} have on average" if size > 1 else "The first on the list has"
    return (
        f"{who} a chance of {percent(leaving / size)} of leaving in the next "
        f"{ahead(losses, losses.periods)}, against {percent(overall)} for all {number(active)} "
        f"{words.people} {words.stayed}."
    )
