"""Whether a cohort table's cells are people, percentages or fractions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts.cell_values import Numbers, refuse
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.text import vocabulary

WHOLE = {"percents": 100, "fractions": 1}


@dataclass(frozen=True, eq=False)
class _Cells:
    known: Floats
    first: Floats
    """Each cohort's first cell, where it has one above 0."""
    sizes: Floats
    """Those cohorts' sizes; NaN where the table has none."""
    has_sizes: bool
    has_period_0: bool
    named_as_shares: bool

    @property
    def are_whole(self) -> bool:
        return not (self.known % 1).any()

    @property
    def start_at_100(self) -> bool:
        return bool((self.first == 100).all())

    @property
    def start_at_most_1(self) -> bool:
        is_small = np.median(self.first if len(self.first) else self.known) <= 1
        return bool(is_small) and (not self.are_whole or self.has_sizes)

    @property
    def stay_at_most_1(self) -> bool:
        return (
            bool(np.mean(self.known <= 1) > 0.75 or (self.first == 1).all())
            and self.known.max() < 2
        )


_RULES: tuple[tuple[str, str | None, Callable[[_Cells], object]], ...] = (
    ("nobody at all", "counts", lambda c: not c.known.any()),
    ("shares of 1", "fractions", lambda c: c.start_at_most_1 and c.stay_at_most_1),
    ("small, yet some above 1", None, lambda c: c.start_at_most_1),
    ("many start above 100", "counts", lambda c: 4 * (c.first > 100.5).sum() > len(c.first)),
    ("some above 100", "counts", lambda c: c.known.max() > 100 and not c.start_at_100),
    ("named as shares", "percents", lambda c: c.named_as_shares),
    ("decimals from 100 down", "percents", lambda c: not c.are_whole and c.start_at_100),
    ("start at the sizes", "counts", lambda c: len(c.first) and (c.first == c.sizes).all()),
    (
        "decimals that may be people",
        None,
        lambda c: (
            not c.are_whole and c.has_period_0 and not c.has_sizes and not (c.first == 100).any()
        ),
    ),
    ("decimals up to 100", "percents", lambda c: not c.are_whole),
    # One or two cohorts may well have exactly 100 people. Many do not.
    ("many start at 100", "percents", lambda c: c.start_at_100 and len(c.first) > 2),
    (
        "a start without sizes",
        "counts",
        lambda c: not c.has_sizes and (c.has_period_0 or c.start_at_100),
    ),
    ("above the sizes", "percents", lambda c: 4 * (c.first > c.sizes).sum() > len(c.first)),
    ("within small sizes", "counts", lambda c: c.has_sizes and (c.sizes <= 100).all()),
    ("100 beside larger sizes", "percents", lambda c: c.start_at_100),
)
"""A name, the scale and a test. The first rule that applies decides; None asks."""


def scaled(context: ReadingContext, layout: Layout, numbers: Numbers) -> tuple[Floats, str]:
    """The cells, and what they hold."""
    values, signed = numbers.values, numbers.is_percent
    if layout.times[0] == 0 and not signed[:, 0].any() and signed.any():
        values, signed = _with_sizes_at_start(values, 100), signed[:, :1]
    elif layout.times[0] == 0 and not signed.any() and _are_fractions_of_first(values):
        values = _with_sizes_at_start(values, 1)
    elif signed.any():
        is_bare = ~signed & (values > 0) & ((values <= 1) | (values > 100))
        refuse(context, layout, is_bare, "is not a percentage like the others", "Write it as one.")
    scale = context.choose(
        "scale", "percents" if signed.any() else _likely(layout, values, numbers.sizes)
    )
    if scale is None:
        text = "Are the cells numbers of people, or percentages of each cohort?"
        context.ask("scale", text, [("Numbers of people", "counts"), ("Percentages", "percents")])
    if not np.isnan(values[:, 1:]).all():
        context.pins["scale"] = scale
    return _whole_people(context, layout, values) if scale == "counts" else values, scale


def _likely(layout: Layout, values: Floats, sizes: Floats | None) -> str | None:
    has_people = values[:, 0] > 0
    cells = _Cells(
        values[~np.isnan(values)],
        values[has_people, 0],
        (np.full(len(values), np.nan) if sizes is None else sizes)[has_people],
        sizes is not None,
        bool(layout.times[0] == 0),
        any(map(vocabulary.SHARE.within, layout.names[:3])),
    )
    return next((scale for _, scale, applies in _RULES if applies(cells)), None)


def _are_fractions_of_first(values: Floats) -> bool:
    later = values[:, 1:]
    return bool((values[:, 0] > 1).all() and (later % 1 > 0).any() and not (later > 1).any())


def _with_sizes_at_start(values: Floats, whole: int) -> Floats:
    """Period 0 counts people, and the later periods give shares of them."""
    return np.column_stack([values[:, 0], np.round(values[:, 1:] * values[:, :1] / whole)])


def _whole_people(context: ReadingContext, layout: Layout, values: Floats) -> Floats:
    """Fractions all over the table come from a model or a sample. A stray one is a slip."""
    is_fraction = np.abs(values - np.round(values)) > 1e-6
    with_fractions = is_fraction.sum(axis=1) > 0
    if is_fraction.sum() > 1 and 2 * with_fractions.sum() >= len(values):
        is_fraction &= values[:, :1] == 100  # Such a row may be of percentages.
        context.caution("The cells are not whole numbers, and are rounded to whole people.")
    remedy = "Give the number of people, or read the table as percentages."
    refuse(context, layout, is_fraction, "is not a whole number", remedy)
    return np.round(values)
