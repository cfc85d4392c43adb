"""Which colour each group takes: one along a scale if the groups have an order, or its own."""

import re

import numpy as np

from kmcore.grouping import FEW_VALUES
from kmcore.labels import MISSING
from kmdash.palette import FURTHER_ON_SCALE, GROUP_COLOURS, OFF_SCALE, ORDERED_SCALE, on_scale
from kmdash.results.groups import Groups

MOST_ORDERED = 16
"""So many groups with an order are all drawn, since a scale does not run out of colours."""
_EARLIER_PART = 0.3
_NUMBER = r"[$€£]?(\d[\d,]*(?:\.\d+)?)"
_BAND = re.compile(
    rf"(?:(under|below|less than|up to|<=?)|over|above|more than|>=?) ?{_NUMBER}\D*"
    rf"|{_NUMBER} ?(?:\+|or more|and over|(?:-|–|to) ?{_NUMBER})\D*",
    re.I,
)


def group_colours(groups: Groups) -> dict[str, str]:
    """By label. Neither a filter nor the user's order changes them."""
    ordered = in_order(groups)
    if not ordered:
        turns = enumerate(groups.colour_order)
        return {label: GROUP_COLOURS[turn % len(GROUP_COLOURS)] for turn, label in turns}
    places = np.linspace(0, 1, len(ordered))
    if groups.are_date_cohorts and len(ordered) > MOST_ORDERED:
        # The latest are those that are drawn, so they get most of the scale.
        places = np.interp(places, [0, places[-len(groups.leading)], 1], [0, _EARLIER_PART, 1])
    colours = [on_scale(ORDERED_SCALE, place) for place in places]
    return {MISSING: OFF_SCALE} | dict(zip(ordered, colours, strict=True))


def keeping(colours: dict[str, str], earlier: dict[str, str], is_ordered: bool) -> dict[str, str]:
    """Groups keep their earlier colours, and new ones take colours that none of those has.

    A scale is spread anew once it has no further colours, or if a group comes in the middle.
    """
    if not earlier:
        return colours
    new = [label for label in colours if label not in earlier]
    choices = FURTHER_ON_SCALE if is_ordered else GROUP_COLOURS
    spare = [colour for colour in choices if colour not in earlier.values()]
    if is_ordered:
        order = [label for label in colours if label != MISSING]
        since = order[min((order.index(label) for label in earlier if label in order), default=0) :]
        new = [label for label in since if label not in earlier]
        if len(new) > len(spare) or since[len(since) - len(new) :] != new:
            return colours
    return colours | earlier | dict(zip(new, spare, strict=False))


def in_order(groups: Groups) -> list[str]:
    """The labels from first to last, if they are three or more times, numbers or bands."""
    labels = [label for label in groups.unfiltered_labels if label != MISSING]
    if len(groups.splits) != 1 or len(labels) < 3:
        return []
    (split,) = groups.splits
    if groups.are_date_cohorts or split.quantiles or split.edges:
        return labels
    if groups.lifetimes.columns[split.column].numbers is not None:
        return labels if len(labels) <= FEW_VALUES else []  # More are codes, as of shops.
    bands = [band for label in labels if (band := _BAND.fullmatch(label))]
    return [band[0] for band in sorted(bands, key=_band_start)] if len(bands) == len(labels) else []


def _band_start(band: re.Match[str]) -> float:
    is_open_below, limit, start, _ = band.groups()
    return -np.inf if is_open_below else float((limit or start).replace(",", ""))
