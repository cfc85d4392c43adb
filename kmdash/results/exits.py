"""The words for a curve that counts only some kinds of exit."""

from dataclasses import replace

from kmcore.display import listed
from kmcore.reasons.columns import Exits
from kmdash.analysis.settings import Naming
from kmdash.wording import Wording


def with_exits(words: Wording, exits: Exits, status: str | None) -> Wording:
    """Those who went another way are not "still active". The user's own words stand."""
    if not exits.others:
        return words
    kinds = listed([f"“{kind}”" for kind in exits.counted], 3, "or")
    if exits.counted[0].isdigit():
        kinds = f"“{status} {listed(exits.counted, 3, 'or')}”"
    usual = Naming()
    return replace(
        words,
        stayed=f"not {kinds}" if words.stayed == usual.stayed else words.stayed,
        left=f"left as {kinds}" if words.left == usual.left else words.left,
        only_exits=kinds,
    )
