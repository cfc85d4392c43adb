"""Stacked shares of those who had left, by reason, in a panel for each group."""

from dataclasses import replace

import numpy as np

from kmcore.follow_up import enough_at_risk, observed_until
from kmcore.reasons import Incidence
from kmcore.reasons.columns import NOT_GIVEN
from kmdash.figures.axes import round_step, share_axis, time_axis
from kmdash.figures.chart import Chart, Panel
from kmdash.figures.hover import time_row
from kmdash.figures.parts import Band, Hover, Labels, Part, PlacedText, Series, Values
from kmdash.figures.roles import Role
from kmdash.figures.text import shortened
from kmdash.figures.thinning import times_to_draw
from kmdash.palette import NEUTRAL, REASON_COLOURS
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording

MOST_STACKS = 5


def reasons_figure(
    groups: list[tuple[ShownGroup, dict[str, Incidence]]], horizon: float, words: Wording
) -> Chart:
    stacks, top = [], 0.01
    for line, shares in groups:
        until = horizon if enough_at_risk(line.counts, horizon) else observed_until(line.counts)
        time = times_to_draw(line.counts, min(until, horizon))
        parts, labels, below = list[Part](), [], np.zeros(len(time))
        for place, (reason, incidence) in enumerate(shares.items()):
            colour = NEUTRAL if reason == NOT_GIVEN else REASON_COLOURS[place]
            own = np.nan_to_num(incidence.shares(time), nan=0)
            own = np.maximum.accumulate(own)
            row = time_row(words, time, Values(own, "share"), "had left for this reason")
            hover = Hover(f"{line.name}: {reason}", [row])
            parts += [
                Band(Role.LAYER, time, below, below + own, colour, steps=True),
                Series(Role.LAYER_EDGE, reason, time, below + own, colour, steps=True, hover=hover),
            ]
            labels.append(PlacedText(horizon, below[-1] + own[-1] / 2, reason, colour))
            below = below + own
        stacks.append(parts)
        top = max(top, float(below[-1]))
    stacks[-1].append(Labels(Role.END_LABEL, labels))
    x = time_axis(words, 0, horizon or 1, groups[0][0].counts.is_in_periods)
    if len(groups) > 2:
        x = replace(x, step=round_step(horizon or 1, 4, words.unit, horizon >= 4))
    if len(groups) > 1:
        for parts, (line, _) in zip(stacks, groups, strict=True):
            name = shortened(line.name, 100 // len(groups))
            parts.append(Labels(Role.PANEL_TITLE, [PlacedText(0, top * 1.06, name, line.colour)]))
    y = share_axis("Share who had left", 0, top * 1.09)
    return Chart([Panel(x, y, parts) for parts in stacks], 400)
