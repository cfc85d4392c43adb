"""The names, order and colours under which groups are shown."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from kmcore import Counts, Curve, DataError
from kmcore.grouping import Split
from kmdash.analysis.settings import Naming
from kmdash.results.groups import Group, Groups

_VAGUE_NAME = re.compile(
    r"yes|no|y|n|true|false|\(missing\)|(under )?-?[\d.,]+( or more| to under -?[\d.]+)?", re.I
)
_PROBLEM_IN_EVERY_GROUP = (
    "In every group, everyone at risk left before late entrants came, so no curve can be drawn. "
    "Use fewer, larger groups."
)


@dataclass(frozen=True)
class ShownGroup:
    """A group as it is shown."""

    group: Group
    name: str
    colour: str
    level: float
    context: str = ""
    """The column, where a name like "Yes" or "Under 40" says nothing without it."""

    @property
    def spoken(self) -> str:
        """The name within a sentence."""
        return f"{self.context}: {self.name}" if self.context else self.name

    @property
    def label(self) -> str:
        return self.group.label

    @property
    def counts(self) -> Counts:
        return self.group.counts

    @property
    def curve(self) -> Curve:
        return self.group.curve(self.level)


def naming_key(splits: tuple[Split, ...], label: str) -> str:
    """How `Naming` refers to a group. One column's "Yes" is not another's."""
    return f"{' · '.join(split.column for split in splits)}: {label}"


def shown_groups(
    groups: Groups,
    splits: tuple[Split, ...],
    naming: Naming,
    colours: Mapping[str, str],
    level: float,
) -> list[ShownGroup]:
    """Every group that has a curve, in the user's order and under names that tell them apart."""
    usable = {naming_key(splits, group.label): group for group in groups if not group.problem}
    if not usable:
        raise DataError(groups.everyone.problem or _PROBLEM_IN_EVERY_GROUP)
    names = {key: naming.groups.get(key, "").strip() or usable[key].label for key in usable}
    uses = Counter(names.values())
    place = {key: place for place, key in enumerate(naming.order)}

    def shown(key: str) -> ShownGroup:
        name, label = names[key], usable[key].label
        if uses[name] > 1 and name != label:
            name = f"{name} ({label})"
        is_vague = len(splits) == 1 and name == label and _VAGUE_NAME.fullmatch(name)
        colour = naming.colours.get(key, colours[label])
        return ShownGroup(usable[key], name, colour, level, splits[0].column if is_vague else "")

    return [shown(key) for key in sorted(usable, key=lambda key: place.get(key, len(place)))]
