"""Synthetic cohort tables with a known curve, and ways to disturb and lay them out."""

import csv
import io
import random
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
MONATE = ["Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August", "September"]
MONATE += ["Oktober", "November", "Dezember"]
PLACES = ["Oslo", "Bern", "Lima", "Quito", "Accra", "Hanoi", "Perth", "Cork", "Graz", "Nice"]
TIMES = {
    "iso": lambda n: f"{2023 + n // 12}-{n % 12 + 1:02}",
    "named": lambda n: f"{MONTHS[n % 12]} {2023 + n // 12}",
    "short year": lambda n: f"{MONTHS[n % 12]}-{23 + n // 12}",
    "no year": lambda n: MONATE[n % 12],
    "day first": lambda n: f"01/{n % 12 + 1:02}/{2023 + n // 12}",
    "quarters": lambda n: f"Q{n % 4 + 1} {2020 + n // 4}",
    "weeks": lambda n: f"2024-W{n + 1:02}",
    "ranges": lambda n: " - ".join(
        f"{date(2023, 11, 6) + timedelta(7 * n + days):%b %d}" for days in (0, 6)
    ),
    "numbered": lambda n: f"Cohort {n + 1}",
}
LAYOUTS = ("wide", "sized", "percents", "padded", "calendar", "transposed", "long")


@dataclass
class Cohorts:
    labels: list
    cells: np.ndarray
    """People at periods 0, 1, 2, ...; NaN where not reached."""
    are_times: bool

    def survival(self):
        """Of the cohorts that have reached a period, the share that got through it."""
        later = self.cells[:, 1:]
        before = np.where(np.isnan(later), 0, self.cells[:, :-1])
        return np.cumprod(np.nansum(later, axis=0) / before.sum(axis=0))


def cohorts_of(chance, naming=None):
    count, first = chance.randint(4, 10), chance.randrange(12)
    naming = naming or chance.choice([*TIMES, "places"])
    labels = [TIMES[naming](first + n) if naming in TIMES else PLACES[n] for n in range(count)]
    numbers = np.random.default_rng(chance.randrange(2**32))
    cells = np.full((count, count), np.nan)
    for age, row in enumerate(cells):
        row[0] = numbers.integers(150, 3000)
        for period in range(1, count - age):
            row[period] = numbers.binomial(row[period - 1], 1 - 0.3 / period**0.5)
    return Cohorts(labels, cells, naming in TIMES)


def written(cohorts, layout, seed, summary=None, shuffle=False, side_column=False):
    """The text of a file. `summary` is the kind of rows to add that are not cohorts."""
    chance = random.Random(seed)
    cells, count = cohorts.cells, len(cohorts.labels)
    if layout == "calendar":
        cells = np.array([np.roll(row, age) for age, row in enumerate(cells)])
    rows = [(label, row[0], row) for label, row in zip(cohorts.labels, cells, strict=True)]
    if layout == "calendar":
        rows = [(label, np.nanmax(row), row) for label, _, row in rows]
    if shuffle and summary != "subtotals":
        chance.shuffle(rows)
    rows = _with_summaries(rows, summary, chance)
    if shuffle and summary == "subtotals":
        rows.reverse()
    word = chance.choice(["Month {}", "M{}", "{}", "Monat {}", "week_{}", "Mes {}"])
    periods = [word.format(period) for period in range(count)]
    grid = _grid(rows, layout, periods, cohorts.labels, chance)
    if side_column and layout != "transposed":
        name = chance.choice(["CAC", "Avg order value", "Spend"])
        amounts = {row[0]: f"{chance.uniform(5, 90):.2f}" for row in grid}
        grid = [[*grid[0], name], *([*row, amounts[row[0]]] for row in grid[1:])]
    out = io.StringIO()
    ending = chance.choice(["\n", "\r\n"])
    csv.writer(out, delimiter=chance.choice(",;\t"), lineterminator=ending).writerows(grid)
    return out.getvalue()


def _with_summaries(rows, summary, chance):
    def total(name, part):
        cells = np.array([row for _, _, row in part])
        sums = np.where(np.isnan(cells).all(axis=0), np.nan, np.nansum(cells, axis=0))
        return name, sum(size for _, size, _ in part), sums

    name = chance.choice(["Total 2024", "", "Yhteensä", "Company", "Σ", "All cohorts"])
    is_above = chance.random() < 0.5
    if summary == "subtotals":
        parts = [rows[first : first + 3] for first in range(0, len(rows), 3)]
        word = chance.choice(["Part {}", "Block {} total", "Teil {}"])
        rows = []
        for number, part in enumerate(parts, 1):
            own = total(word.format(number), part)
            rows += [own, *part] if is_above else [*part, own]
        return [*rows, total(name, [row for part in parts for row in part])]
    if summary == "percent rows":
        shares = [
            (chance.choice(["", label]), np.nan, (row / size).round(3)) for label, size, row in rows
        ]
        return [row for pair in zip(rows, shares, strict=True) for row in pair]
    if summary == "average":
        mean = np.nanmean([row for _, _, row in rows], axis=0).round(1)
        added = (chance.choice(["Keskiarvo", "Avg 2024", ""]), mean[0], mean)
    elif summary == "total":
        added = total(name, rows)
    else:
        return rows
    return [added, *rows] if is_above else [*rows, added]


def _grid(rows, layout, periods, labels, chance):
    def text(value, blank=""):
        return blank if np.isnan(value) else f"{value:.10g}"

    corner = chance.choice(["Cohort", "Kohorte", "Signup", "Row Labels"])
    size = chance.choice(["Users", "Size", "New customers", "Total Profile(s)", "Start value"])
    if layout in ("wide", "padded", "calendar"):
        blank = "0" if layout == "padded" else ""
        header = [corner, *(labels if layout == "calendar" else periods)]
        return [header, *([label, *(text(v, blank) for v in row)] for label, _, row in rows)]
    if layout == "transposed":
        columns = [[label, *map(text, row)] for label, _, row in rows]
        return list(zip(["Period", *periods], *columns, strict=True))
    if layout == "long":
        grid = [
            [label, period, text(value)]
            for label, _, row in rows
            for period, value in zip(periods, row, strict=True)
            if not np.isnan(value)
        ]
        return [["cohort", "period", chance.choice(["users", "retained", "n"])], *grid]
    grid = [[corner, size, *periods[1:]]]
    for label, people, row in rows:
        shares = ["" if np.isnan(v) else f"{100 * v / people:.2f}%" for v in row[1:]]
        grid.append(
            [label, text(people), *(shares if layout == "percents" else map(text, row[1:]))]
        )
    is_size_last = chance.random() < 0.3
    return [[row[0], *row[2:], row[1]] for row in grid] if is_size_last else grid
