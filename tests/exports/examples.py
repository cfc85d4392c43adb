"""Synthetic data whose curves can be worked by hand, and readers of the exports."""

import io
import json
import re
from html import unescape

import openpyxl
import pptx

from kmcore.inputs import Choices
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.results.study import Study
from tests.dashboard.studies import ODD_FILES, study_of

EVERY_KIND = [*SAMPLES, *ODD_FILES]
HOSTILE = ["=1+1", "<script>", "![x](y)", "%{y}", "東京"]

# Basic: 60/100 = 0.6 at month 1; 10 are censored at 2; 0.6 x 25/50 = 0.3 at month 3.
# Plus: 90/100 = 0.9 at month 1; 0.9 x 72/90 = 0.72 at month 3.
PLANS = [
    ("Basic", 1, 1, 40),
    ("Basic", 2, 0, 10),
    ("Basic", 3, 1, 25),
    ("Basic", 6, 0, 25),
    ("Plus", 1, 1, 10),
    ("Plus", 3, 1, 18),
    ("Plus", 6, 0, 72),
]


def customers(names=None):
    """A row a customer, and one more that cannot be read."""
    rows = [(plan, time, left) for plan, time, left, people in PLANS for _ in range(people)]
    lines = [
        f'secret{n},{time},{left},"{(names or {}).get(plan, plan)}",{"EW"[n % 2]}'
        for n, (plan, time, left) in enumerate([*rows, ("Plus", "secret-cell", 1)])
    ]
    return "\n".join(["customer id,months,churned,plan,region", *lines, ""])


def study_named(name):
    if name in SAMPLES:
        return Study(sample(name))
    text = ODD_FILES[name]
    if text.startswith("group,months,"):
        return study_of(text, choices=Choices(shape="durations", duration="months"))
    return study_of(text)


def report_figures(html):
    return [json.loads(unescape(text)) for text in re.findall(r'data-figure="([^"]*)"', html)]


def report_body(report):
    """The markup without the styles and plotly.js."""
    return report.decode().partition("<main>")[2].partition("</main>")[0]


def slides_of(deck):
    return list(pptx.Presentation(io.BytesIO(deck)).slides)


def charts_of(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def tables_of(slide):
    tables = [shape.table for shape in slide.shapes if shape.has_table]
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in tables]


def deck_text(deck):
    return "\n".join(
        text for slide in slides_of(deck) for text in slide.element.xpath(".//a:t/text()")
    )


def points_of(chart, name):
    (series,) = [series._element for series in chart.plots[0].series if series.name == name]
    x, y = (map(float, series.xpath(f"c:{part}//c:v/text()")) for part in ("xVal", "yVal"))
    return [(time, round(share, 9)) for time, share in zip(x, y, strict=True)]


def book_of(workbook):
    return openpyxl.load_workbook(io.BytesIO(workbook))


def records(sheet):
    """The rows under a sheet's headings."""
    headings, *rows = sheet.iter_rows(min_row=5, values_only=True)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def cells_of(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
