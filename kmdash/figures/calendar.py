"""Those who left in each calendar period, against those expected to."""

import numpy as np
import pandas as pd

from kmcore.arrays import Bools
from kmdash.figures.axes import Axis, named_axis
from kmdash.figures.chart import Chart, Key, Panel
from kmdash.figures.cohorts import BETTER, WORSE, marked
from kmdash.figures.parts import Bars, Part, Series
from kmdash.figures.roles import Role
from kmdash.palette import GROUP_COLOURS
from kmdash.wording import Wording, capitalised

_ORDINARY, _UNFINISHED, _EXPECTED = "#9FB0C4", "#D3DAE3", GROUP_COLOURS[3]


def calendar_figure(
    table: pd.DataFrame,
    many_left: Bools,
    period: str,
    mark: tuple[float, str] | None,
    words: Wording,
) -> Chart:
    """`many_left` is of people, also where the table is in money."""
    names, place = table["period"].tolist(), np.arange(len(table), dtype=float)
    left, expected = table["left"].to_numpy(float), table["expected"].to_numpy()
    unusual, unfinished = table["unusual"].to_numpy(), table["unfinished"].to_numpy()
    title = (
        capitalised(f"{words.amount} lost")
        if words.amount
        else capitalised(f"{words.people} who {words.left}")
    )
    hovers = [
        f"{name}: {words.quantity(seen)}, with {words.quantity(due)} expected"
        for name, seen, due in zip(names, left, expected, strict=True)
    ]
    parts: list[Part] = []
    keys = []
    for name, colour, rows in (
        (title, _ORDINARY, ~unusual & ~unfinished),
        ("Unusually many", WORSE, unusual & many_left),
        ("Unusually few", BETTER, unusual & ~many_left),
        (f"Unfinished {period}", _UNFINISHED, ~unusual & unfinished),
    ):
        if rows.any():
            told = [hovers[row] for row in np.flatnonzero(rows)]
            parts.append(Bars(Role.BAR, name, place[rows], left[rows], colour, told))
            keys.append(Key(Role.BAR, name, colour))
    parts += [Series(Role.EXPECTED, "Expected", place, expected, _EXPECTED), *marked(mark)]
    keys.append(Key(Role.EXPECTED, "Expected from the mix of tenures", _EXPECTED))
    unit = f" ({words.currency})" if words.currency else ""
    y = Axis(title + unit, 0, 1.1 * max(left.max(), expected.max()) or 1)
    x = named_axis("Week of" if period == "week" else capitalised(period), names, 12)
    return Chart([Panel(x, y, parts)], 370, keys)
