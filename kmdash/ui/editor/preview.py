"""The narrow chart beside the editor."""

from kmdash.figures.curves import curves_figure
from kmdash.figures.narrow import without_wide_names
from kmdash.results.study import Study
from kmdash.ui import show

WIDEST_LABEL = 6
"""In units of the font's size. Wider names go below the chart, and leave the curves their room."""


def preview(study: Study) -> None:
    layers = tuple({"bands", "pooled"}.intersection(study.display.layers or ()))
    study = study.having("display.layers", layers)
    chart = curves_figure(study, plot_height=290, full=False)
    chart, names = without_wide_names(chart, WIDEST_LABEL)
    show.chart(chart, "beside the editor")
    show.legend(names)
