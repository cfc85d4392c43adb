"""Times what a visitor does, in the browser: from the click or upload to the page's last change."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Locator

_WATCH = """
window.watch = {began: 0, changed: 0, progress: 0};
for (const type of ["pointerdown", "input"])
  addEventListener(type, event => {
    if (type === "pointerdown" || event.target.type === "file")
      watch = {began: performance.now(), changed: 0, progress: 0};
  }, true);
new MutationObserver(records => {
  if (records.some(record => record.target.closest?.('[data-testid="stMain"]')))
    watch.changed = performance.now();
  const signs = ["stSpinner", "stSpinnerIcon", "stProgress", "stFileChipIconSpinner"];
  if (!watch.progress && signs.some(sign => document.querySelector(`[data-testid="${sign}"]`)))
    watch.progress = performance.now();
}).observe(document, {childList: true, subtree: true});
"""
_AT_REST = """() => document.querySelector('[data-test-script-state="notRunning"]')
  && !document.querySelector('[data-testid="stFileChipIconSpinner"]')
  && watch.changed > watch.began && performance.now() - watch.changed > 900"""


class Timing(NamedTuple):
    seconds: float
    progress_after: float | None
    """When a spinner or a bar appeared, if one did."""


class Stopwatch:
    def __init__(self, browser: Browser, address: str) -> None:
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(90_000)
        self.page.add_init_script(_WATCH)
        self.page.goto(address)
        self.page.wait_for_selector("input[type=file]", state="attached")
        self.rest()

    def rest(self) -> Timing:
        self.page.wait_for_function(_AT_REST, polling=100)
        if self.page.get_by_test_id("stException").count():
            raise RuntimeError("The page shows an error.")
        return self._watched()

    def send(self, path: Path) -> None:
        self.page.locator("input[type=file]").first.set_input_files(path)

    def upload(self, path: Path) -> Timing:
        self.send(path)
        return self.rest()

    def click(self, target: Locator | str) -> Timing:
        if isinstance(target, str):
            target = self.page.get_by_text(target, exact=True)
        target.filter(visible=True).first.click()
        return self.rest()

    def open(self, button: str) -> None:
        """Open a menu, without timing it."""
        self.page.get_by_role("button", name=button).filter(visible=True).first.click()
        self.page.wait_for_timeout(1500)

    def select(self, label: str, option: str) -> Timing:
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.type(option)
        return self.click(self.page.get_by_role("option", name=option))

    def download(self, button: str) -> Timing:
        began = time.perf_counter()
        with self.page.expect_download() as waiting:
            self.page.get_by_role("button", name=button).filter(visible=True).first.click()
        waiting.value.path()
        return Timing(time.perf_counter() - began, self._watched().progress_after)

    def _watched(self) -> Timing:
        watch = self.page.evaluate("watch")
        progress = (watch["progress"] - watch["began"]) / 1000 if watch["progress"] else None
        return Timing((watch["changed"] - watch["began"]) / 1000, progress)


def middle(measure: Callable[[], Timing], runs: int) -> float:
    """The median of several runs."""
    return sorted(measure().seconds for _ in range(runs))[runs // 2]
