"""The words for a curve that counts only some kinds of exit."""

from dataclasses import replace

from kmcore.display import listed
from kmcore.reasons.exits import Exits
from kmdash.analysis.settings import Naming
from kmdash.wording import Wording


def with_exits(words: Wording, exits: Exits, status: str | None) -> Wording:
    """Those who went another way are not "still active". The user's own words stand."""
    if not exits.others:
        return words
    kinds = _named(exits.counted, status)
    usual = Naming()
    return replace(
        words,
        stayed=f"not {kinds}" if words.stayed == usual.stayed else words.stayed,
        left=f"left as {kinds}" if words.left == usual.left else words.left,
        only_exits=kinds,
        other_exits=_named(exits.others, status),
    )


def _named(kinds: tuple[str, ...], status: str | None) -> str:
    names = [f"{status} {kind}" if kind.isdecimal() else kind for kind in kinds]
    return listed([f"“{name}”" for name in names], 3, "or")
