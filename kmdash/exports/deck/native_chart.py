"""One native XY chart: its data, lines, labels, axes and legend."""

import io
import math
from typing import Any

import numpy as np
from pptx.chart.data import XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from xlsxwriter import Workbook

from kmdash.exports.deck import slides
from kmdash.exports.deck.slide_series import LABEL_SIZE, NativeSeries
from kmdash.exports.deck.slides import Box, Text, rgb
from kmdash.exports.lettering import RULE, SOFT_INK
from kmdash.exports.sheets import write_cell
from kmdash.figures.axes import Axis
from kmdash.figures.text import text_width

LEGEND_HEIGHT = 28
_DASHES = {"dash": MSO_LINE.DASH, "dot": MSO_LINE.SQUARE_DOT}
_SIDES = {
    "right": XL_LABEL_POSITION.RIGHT,
    "left": XL_LABEL_POSITION.LEFT,
    "top": XL_LABEL_POSITION.ABOVE,
    "bottom": XL_LABEL_POSITION.BELOW,
}


def add_chart(
    slide: Any, frame: Box, plot: Box, series: list[NativeSeries], x: Axis, y: Axis, shares_y: bool
) -> None:
    """`plot` is the part of `frame` that lies between the axes. A shared y axis is not labelled."""
    if not series:  # A chart without any series has no axes either.
        series = [NativeSeries("no data", np.array([np.nan]), np.array([np.nan]))]
    kind = XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS
    chart = slide.shapes.add_chart(kind, *frame.lengths, _ChartData(series)).chart
    chart.has_title = False
    chart.font.size, chart.font.color.rgb = Pt(LABEL_SIZE), rgb(SOFT_INK)
    for native, each in zip(chart.plots[0].series, series, strict=True):
        _style(native, each)
    _set_axis(chart.category_axis, x)
    _set_axis(chart.value_axis, y)
    if shares_y:
        chart.value_axis.has_title = False
        chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.NONE
    chart.category_axis.format.line.color.rgb = rgb(RULE)
    chart.value_axis.format.line.fill.background()
    if y.downward:  # Keeps the other axis, and its title, at the foot.
        chart.category_axis._element.xpath("c:crosses")[0].set("val", "max")
    _set_legend(chart, series, frame)
    _pin_plot_area(chart, frame, plot)


class _ChartData(XyChartData):
    """The library's own workbook would make a formula of a series named =1+1."""

    def __init__(self, series: list[NativeSeries]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        for each in series:
            native = self.add_series(each.name)  # type: ignore[no-untyped-call]
            for x, y in zip(each.x.tolist(), each.y.tolist(), strict=True):
                native.add_data_point(*((x, y) if math.isfinite(x + y) else (None, None)))
        # Unless the first series is the longest, LibreOffice loses those before a longer one.
        for _ in range(max(map(len, self)) - len(self[0])):
            self[0].add_data_point(None, None)

    @property
    def xlsx_blob(self) -> bytes:
        """Laid out as the chart's references expect: each series under the one before."""
        file, row = io.BytesIO(), 0
        with Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for series in self:
                write_cell(sheet, row, 1, series.name)
                sheet.write_column(row + 1, 0, series.x_values)
                sheet.write_column(row + 1, 1, series.y_values)
                row += len(series) + 2
        return file.getvalue()


def _style(native: Any, series: NativeSeries) -> None:
    line = native.format.line
    if series.width:
        line.color.rgb, line.width = rgb(series.colour), Pt(series.width)
        line.dash_style = _DASHES.get(series.dash or "")
        native._element.xpath("c:spPr/a:ln")[0].set("cap", "flat")  # A bar ends at its value.
        alpha = f'<a:alpha {nsdecls("a")} val="{round(min(1, series.opacity) * 100_000)}"/>'
        native._element.xpath("c:spPr/a:ln//a:srgbClr")[0].append(parse_xml(alpha))
    else:
        line.fill.background()
    if series.marker:
        marker, is_dot = native.marker, series.marker == "dot"
        marker.style = XL_MARKER_STYLE.CIRCLE if is_dot else XL_MARKER_STYLE.PLUS
        marker.size = round(0.75 * series.marker_size)
        marker.format.line.color.rgb = rgb(series.colour)
        marker.format.fill.background()
        if is_dot:
            marker.format.fill.solid()
            marker.format.fill.fore_color.rgb = rgb(series.colour)
    for place, text in enumerate(series.labels):
        label = native.points[place].data_label
        gap = "\N{NO-BREAK SPACE}" if series.side == "right" else ""
        slides.write(label.text_frame, [text._replace(text=gap + text.text)])
        label.text_frame.word_wrap, label.position = False, _SIDES[series.side]
    for shown in native._element.xpath("c:dLbls/c:showVal"):
        shown.set("val", "0")


def _set_axis(axis: Any, scale: Axis) -> None:
    axis.minimum_scale, axis.maximum_scale, axis.major_unit = scale.low, scale.high, scale.step
    axis.reverse_order, axis.major_tick_mark = scale.downward, XL_TICK_MARK.NONE
    axis._element.xpath("c:crosses")[0].set("val", "min")
    if scale.kind == "ratio":
        base = parse_xml(f'<c:logBase {nsdecls("c")} val="10"/>')
        axis._element.xpath("c:scaling")[0].insert(0, base)
    axis.has_major_gridlines = bool(scale.step and scale.grid)
    if axis.has_major_gridlines:
        axis.major_gridlines.format.line.color.rgb = rgb(RULE)
        axis.major_gridlines.format.line.width = Pt(0.5)
    if scale.step is None:
        # Blank labels keep the room that the named ticks need.
        axis.tick_labels.number_format = '" ";" ";" "'
    elif scale.kind == "share":
        places = max(0, -math.floor(math.log10(100 * scale.step) + 1e-9))
        axis.tick_labels.number_format = f"{0:.{places}f}%"
    if scale.title:
        slides.write(axis.axis_title.text_frame, [Text(scale.title, LABEL_SIZE, SOFT_INK)])


def _set_legend(chart: Any, series: list[NativeSeries], frame: Box) -> None:
    """Lines carry their names, so the legend explains only the kinds of mark."""
    chart.has_legend = any(each.in_legend for each in series)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        chart.legend.font.size = Pt(LABEL_SIZE - 1)
        keys = [LABEL_SIZE * text_width(each.name) + 50 for each in series if each.in_legend]
        room = Box(
            frame.left, frame.top, min(frame.width, max(keys) * len(keys)), LEGEND_HEIGHT - 4
        )
        legend = chart.legend._element
        legend.replace(legend.xpath("c:layout")[0], _manual_layout(frame, room))
        for place in reversed([place for place, each in enumerate(series) if not each.in_legend]):
            hidden = f'<c:idx val="{place}"/><c:delete val="1"/>'
            entry = f"<c:legendEntry {nsdecls('c')}>{hidden}</c:legendEntry>"
            legend.insert(1, parse_xml(entry))


def _pin_plot_area(chart: Any, frame: Box, plot: Box) -> None:
    """Leaves room for the labels, and lets the at-risk table line up with the ticks."""
    inner = '<c:layoutTarget val="inner"/>'
    chart._chartSpace.chart.plotArea.insert(0, _manual_layout(frame, plot, inner))
    corners = parse_xml(f'<c:roundedCorners {nsdecls("c")} val="0"/>')  # Absent means rounded.
    chart._chartSpace.insert(len(chart._chartSpace.xpath("c:date1904")), corners)


def _manual_layout(frame: Box, plot: Box, target: str = "") -> Any:
    layout = f"""<c:layout {nsdecls("c")}><c:manualLayout>
        {target}<c:xMode val="edge"/><c:yMode val="edge"/>
        <c:x val="{(plot.left - frame.left) / frame.width}"/>
        <c:y val="{(plot.top - frame.top) / frame.height}"/>
        <c:w val="{plot.width / frame.width}"/><c:h val="{plot.height / frame.height}"/>
        </c:manualLayout></c:layout>"""
    return parse_xml(layout)
