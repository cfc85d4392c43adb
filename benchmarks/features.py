"""Every other feature, through the page, at a million rows."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.data import cohort_files, shape_files, two_tables, wide_file
from benchmarks.measure import MILLION, described, duration, print_table
from benchmarks.stopwatch import Stopwatch, Timing
from tests.harness import serve

_CASES = ((False, 4), (True, 4), (True, 50))
_EXPORTS = ("HTML report", "PowerPoint deck", "Excel workbook", "PNG", "SVG", "Save analysis")


def run(browser: Browser) -> None:
    with serve() as address:
        print_table(
            "Each shape and file type, at 1M rows",
            ["File", "Upload to chart"],
            _shapes(browser, address),
        )
        print_table(
            "The Cohorts page, at 1M rows",
            ["Step", "Time"],
            ([step, _cell(timing)] for step, timing in _cohorts(browser, address)),
        )
        tours = [dict(_tour(browser, address, wide_file(MILLION, *case))) for case in _CASES]
    print_table(
        "Each feature, on 13 columns (in brackets: when progress showed)",
        ["Step", *(described(MILLION, *case) for case in _CASES)],
        ([step, *(_cell(tour[step]) for tour in tours)] for step in tours[0]),
    )


def _shapes(browser: Browser, address: str) -> Iterator[list[str]]:
    watch = Stopwatch(browser, address)
    for name, path in shape_files(MILLION).items():
        timing = watch.upload(path)
        if "log" in name:
            answer = watch.click(watch.page.locator(".st-key-question button[kind=primary]"))
            timing = timing._replace(seconds=timing.seconds + answer.seconds)
        watch.page.wait_for_selector(".js-plotly-plot")
        yield [name, _cell(timing)]
    for name, (first, second) in two_tables(MILLION).items():
        watch.upload(first)
        watch.page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(second)
        timing = watch.rest()
        watch.page.wait_for_selector(".js-plotly-plot")
        yield [f"a second table of {name}", _cell(timing)]
    watch.page.close()


def _cohorts(browser: Browser, address: str) -> Iterator[tuple[str, Timing]]:
    watch, files = Stopwatch(browser, address), cohort_files(MILLION)
    watch.upload(files["dates"])
    for step in ("Cohorts", "Is churn getting worse?", "What happened when?", "In money"):
        yield step, watch.click(watch.page.get_by_text(step, exact=True).first)
    yield "The triangle in money", watch.click("How does each cohort do?")
    watch.upload(files["billing"])
    yield "Is revenue kept?", watch.click("Is revenue kept?")
    watch.upload(files["log"])
    watch.click(watch.page.locator(".st-key-question button[kind=primary]"))
    yield "How many are active?", watch.click("How many are active?")
    yield "Is revenue kept? From a log of orders", watch.click("Is revenue kept?")
    watch.page.close()


def _tour(browser: Browser, address: str, path: Path) -> Iterator[tuple[str, Timing]]:
    watch = Stopwatch(browser, address)
    yield "Upload", watch.upload(path)
    yield "Regroup by a number", watch.select("Group by", "amount 1")
    yield "Regroup by the group", watch.select("Group by", "group")
    yield "Flip the curves, with their sentence and ranking", watch.click("Share who left")
    yield "Open Compare", watch.click("Compare")
    yield "Adjust for a column", watch.select("Adjust for", "trait 3")
    watch.page.keyboard.press("Escape")  # Closes the list.
    yield "Rank the columns", watch.click("What separates them?")
    yield "Churn by period", watch.click("When do they leave?")
    yield "Open Forecast", watch.click("Forecast")
    yield "How many will we lose?", watch.click("Yes, everyone")
    for question in "Who is next?", "What are they worth?", "How will the curve go on?":
        yield question, watch.click(question)
    yield "Open Learn", watch.click("Learn")
    yield "Open Share", watch.click("Share")
    for export in _EXPORTS:
        yield export, watch.download(export)
    yield from _meeting(watch, path)
    yield "Open Data", watch.click("Data")
    yield "Edit a cell", _edit(watch)
    watch.click("Curves")
    yield "Life tables as CSV", watch.download("Life tables")
    watch.page.get_by_role("combobox", name="Filter on").click()
    watch.page.get_by_role("option", name="trait 2").click()
    watch.page.mouse.click(1100, 28)  # Closes the list.
    yield "Filter", watch.select("trait 2 is", "a")
    watch.page.close()


def _meeting(watch: Stopwatch, path: Path) -> Iterator[tuple[str, Timing]]:
    for page in "Curves", "Compare", "Forecast":
        watch.click(page)
        watch.page.get_by_text("Pin", exact=True).first.click()
        watch.page.get_by_test_id("stToast").first.wait_for()
    yield "Open Share with three pins", watch.click("Share")
    yield "Present them", watch.click("Present")
    watch.click("Leave")
    for export in _EXPORTS[:3]:
        yield f"{export} of the pins", watch.download(export)
    yield "Save without the data", watch.download("Save without the data")
    watch.page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(path)
    yield "Refresh the pins with a new file", watch.rest()


def _edit(watch: Stopwatch) -> Timing:
    watch.page.locator(".km-editor").get_by_role("gridcell").first.click()
    watch.page.keyboard.type("17")
    return watch.click(watch.page.locator("h1.km-title"))


def _cell(timing: Timing) -> str:
    shown = timing.seconds >= 1 and timing.progress_after is not None
    return duration(timing.seconds) + (
        f" ({duration(timing.progress_after or 0)})" if shown else ""
    )
