"""Any chart, rearranged for a narrow place such as a phone. Lengths are in pixels."""

import math
import textwrap
from dataclasses import replace

import numpy as np

from kmcore.display import number
from kmdash.figures.axes import Axis
from kmdash.figures.chart import AtRisk, Chart, Key, Panel
from kmdash.figures.compare import row_height
from kmdash.figures.heat import within_columns
from kmdash.figures.labels import widest
from kmdash.figures.parts import Caption, Cells, Labels, Part
from kmdash.figures.roles import FONT_SIZE, NAME_ROLES, Role
from kmdash.figures.text import shortened, text_width

WIDTH = 350
_AXES, _BETWEEN_TEXTS, _LEGEND = 90, 8, 32
_WIDEST_NAME = 3.5
"""In units of the font's size. Wider names leave the lines, which need the room."""
_NAME_LETTERS, _TITLE_LETTERS, _CAPTION_LETTERS = 20, 34, 24
_STACKED_HEIGHT, _SMALL_HEIGHT = 250, 150


def narrowed(chart: Chart) -> tuple[Chart, list[Key]]:
    """The chart, and the legend to set above it, where its entries can run on like text."""
    legend, height = list(chart.keys), chart.height - (_LEGEND if chart.keys else 0)
    chart = replace(chart, keys=(), height=height, least_width=WIDTH, is_narrow=True)
    chart = replace(chart, drag="nothing")  # A finger that drags means to scroll.
    chart, names = without_wide_names(chart, _WIDEST_NAME)
    chart = replace(chart, panels=[_with_short_rows(panel) for panel in chart.panels])
    chart = _in_two_columns(chart) if chart.grid_columns else _stacked(chart)
    room = (WIDTH - _AXES - FONT_SIZE * chart.names_width) / (chart.grid_columns or 1)
    panels = [_thinned(panel, room, chart.at_risk) for panel in chart.panels]
    at_risk = chart.at_risk and _at_ticks(chart.at_risk, panels[0].x)
    return replace(chart, panels=panels, at_risk=at_risk), [*names, *legend]


def without_wide_names(chart: Chart, most: float) -> tuple[Chart, list[Key]]:
    """If any line's name is wider than `most`, all of them become entries of a legend."""
    named = [part for part in chart.parts if isinstance(part, Labels) and part.role in NAME_ROLES]
    names = [name for part in named for name in part.texts if math.isfinite(name.y)]
    if widest(name.text for name in names) <= most:
        return chart, []
    panels = [
        replace(panel, parts=[part for part in panel.parts if part not in named])
        for panel in chart.panels
    ]
    names.sort(key=lambda name: -name.y)
    # Names in one colour are figures of one line, and a stroke would not tell them apart.
    role = Role.END_LABEL if len({name.colour for name in names}) > 1 else Role.VALUE_LABEL
    return replace(chart, panels=panels), [Key(role, n.text, n.colour) for n in names]


def _with_short_rows(panel: Panel) -> Panel:
    """Rows' names run on to further lines, and what stood right of a row follows its name."""
    if not panel.y.wraps_at:
        return panel
    names, parts = dict(panel.y.names), []
    for part in panel.parts:
        if isinstance(part, Labels) and part.role is Role.ROW_LABEL:
            names |= {label.y: f"{names[label.y]}, {label.text}" for label in part.texts}
        else:
            parts.append(part)
    return Panel(panel.x, replace(panel.y, names=names, wraps_at=_NAME_LETTERS), parts)


def _stacked(chart: Chart) -> Chart:
    rows, count = chart.panels[0].y, len(chart.panels)
    if rows.wraps_at:
        each = 95 + row_height(rows, 40) * len(rows.names)
    else:
        each = _STACKED_HEIGHT if count > 1 else chart.height
    return replace(chart, height=each * count, grid_columns=1 if count > 1 else None)


def _in_two_columns(chart: Chart) -> Chart:
    count, title = len(chart.panels), chart.panels[-1].x.title
    panels = [
        replace(panel, x=replace(panel.x, title=title if place >= count - 2 else ""))
        for place, panel in enumerate(chart.panels)
    ]
    height = 70 + _SMALL_HEIGHT * math.ceil(count / 2)
    return replace(chart, panels=panels, height=height, grid_columns=2)


def _thinned(panel: Panel, room: float, at_risk: AtRisk | None) -> Panel:
    """With as many ticks, columns and figures across as there is room for."""
    x, y = panel.x, panel.y
    if y.names:
        lines = [line for place in y.names for line in y.lines_of_name(place)]
        room = WIDTH - 10 - 0.9 * FONT_SIZE * max(map(text_width, lines))
    if isinstance(cells := next(iter(panel.parts), None), Cells):
        panel = within_columns(panel, _fitting([t for row in cells.texts for t in row], 1.3 * room))
        x = panel.x
    elif x.names:
        x = replace(x, most_ticks=_fitting(list(x.named_ticks().values()), room))
    elif x.step:
        texts = [number(x.step * (x.high // x.step))]
        texts += [text for row in at_risk.rows for text in row.texts()] if at_risk else []
        stride = math.ceil((x.high - x.low) / x.step / _fitting(texts, room))
        x = replace(x, step=x.step * stride)
    x = replace(x, title=textwrap.fill(x.title, _TITLE_LETTERS))
    return Panel(x, y, [_thinned_part(part, room) for part in panel.parts])


def _thinned_part(part: Part, room: float) -> Part:
    match part:
        case Caption():
            return replace(part, text=shortened(part.text, _CAPTION_LETTERS))
        case Labels(role=Role.VALUE_LABEL) if part.texts:
            if all(label.x == place for place, label in enumerate(part.texts)):  # One a period.
                most = _fitting([label.text for label in part.texts], room)
                return replace(part, texts=part.texts[:: math.ceil(len(part.texts) / most)])
        case Labels(role=Role.PANEL_TITLE):
            most = int(room / (0.58 * FONT_SIZE))
            return replace(
                part, texts=[t._replace(text=shortened(t.text, most)) for t in part.texts]
            )
    return part


def _fitting(texts: list[str], room: float) -> int:
    """How many like the widest of these fit side by side."""
    each = FONT_SIZE * max(map(text_width, texts), default=0) + _BETWEEN_TEXTS
    return max(2, int(room / each))


def _at_ticks(table: AtRisk, time: Axis) -> AtRisk:
    if not time.step:
        return table
    steps = table.times / time.step
    kept = np.isclose(steps, steps.round())
    return AtRisk(table.times[kept], [row._replace(people=row.people[kept]) for row in table.rows])
