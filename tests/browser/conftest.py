import os

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.dashboard import Visitor
from tests.harness import launch_chromium, serve


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("No Chromium: put it on PATH, or run `playwright install chromium`.")
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def address(browser):
    with serve() as served:
        yield served


@pytest.fixture
def visit(browser, address):
    """Opens the app as a new visitor. None of them may meet a script error or an outside host."""
    visitors = []

    def open_app(path="", at=address):
        visitors.append(Visitor(browser, at, path))
        return visitors[-1]

    yield open_app
    for visitor in visitors:
        visitor.context.close()
        assert visitor.outside_requests == []
        assert visitor.script_errors == []
