"""One visitor's view of the dashboard."""

import time
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

PATIENCE_MS = 40_000

_PLOTTED = """key => {
  const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const text = html => new DOMParser().parseFromString(html, "text/html").body.textContent;
  const lines = (chart?._fullData ?? []).filter(trace => trace.x && trace.y);
  return Object.fromEntries(lines.map(trace => [text(trace.name), {
    x: [...trace.x], y: [...trace.y], shape: trace.line?.shape, dash: trace.line?.dash,
    colour: trace.line?.color,
  }]));
}"""


class Visitor:
    def __init__(self, browser, address, path=""):
        self.context = browser.new_context(
            viewport={"width": 1366, "height": 768},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.outside_requests, self.script_errors = [], []
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("request", lambda request: self._note(request.url, address))
        self.page.goto(f"{address}/{path}")
        self.page.wait_for_selector(".km-title")
        self.settle()

    def _note(self, url, address):
        if not url.startswith((address, "data:", "blob:")):
            self.outside_requests.append(url)

    def settle(self):
        """Wait until the app has been at rest for a moment."""
        busy = '[data-test-script-state]:not([data-test-script-state="notRunning"]), .km-sending'
        while True:
            self.page.wait_for_selector(busy, state="detached")
            try:
                self.page.wait_for_selector(busy, state="attached", timeout=500)
            except BrowserTimeout:
                break
        assert self.page.get_by_test_id("stException").count() == 0

    def go(self, name):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()
        path = "/" if name == "Curves" else name.lower()
        self.page.wait_for_url(lambda url: url.partition("?")[0].endswith(path))
        self.settle()

    def upload(self, name, content):
        data = content if isinstance(content, bytes) else content.encode()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.locator('[data-testid="stSidebar"] input[type="file"]').set_input_files(file)
        self.settle()

    def unfold(self, label, button):
        """While a fold grows it scrolls, which moves its buttons and closes a list opened in it."""
        self.page.get_by_text(label).click()
        self.page.get_by_role("button", name=button).filter(visible=True).first.hover()
        self.page.wait_for_function(
            "() => document.getAnimations().every(each => !each.effect.target.closest('details'))"
        )
        self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        self.settle()

    def select(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def cell(self, row, column):
        """A cell of the editor that is in sight. Both count from 0, without the row numbers."""
        return self.page.locator(
            f'.km-rows [aria-rowindex="{row + 2}"] [aria-colindex="{column + 2}"]'
        )

    def pick_cell(self, row, column):
        self.page.locator(".km-scroller").click(position={"x": 70, "y": 45})
        moves = ["ControlOrMeta+Home", *["ArrowDown"] * row, *["ArrowRight"] * column]
        self.press(*moves)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type_in_cell(self, text, then="Enter"):
        self.page.keyboard.type(text)
        if then:
            self.press(then)

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.press("ControlOrMeta+v")
        self.settle()

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        return Path(waiting.value.path()).read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible(
            timeout=PATIENCE_MS
        )

    def plotted(self, key="curves", until=bool):
        """The traces of the chart with this key, by name, once they satisfy `until`."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            traces = self.page.evaluate(_PLOTTED, key.replace(" ", "-"))
            if (traces and until(traces)) or time.monotonic() > deadline:
                return traces
            self.page.wait_for_timeout(100)
