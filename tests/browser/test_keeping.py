"""Work outlives the page, the connection and the server, and belongs to one browser."""

import copy
import hashlib
import time

import pytest
from playwright.sync_api import expect

from kmdash.analysis import saved
from kmdash.analysis.keeping.disk import BROWSER_LIMIT
from tests.browser.dashboard import PATIENCE_MS
from tests.browser.relay import Relay
from tests.harness import DASHBOARD, free_port, server

PEOPLE = "duration,event,group\n1,1,a\n2,0,a\n3,1,b\n4,0,b\n"
NAME = "Early birds"
KEPT = "Kept on this computer"
SHORT_SESSIONS = (*DASHBOARD, "--server.disconnectedSessionTTL", "1")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


@pytest.fixture(scope="module")
def address(browser, home):
    with server(SHORT_SESSIONS, environment={"KMDASH_HOME": str(home)}) as (served, _):
        yield served


def do_some_work(visitor):
    """Group a's first leaver goes at time 1.5 instead of 1, and the group gets a name."""
    visitor.upload("people.csv", PEOPLE)
    visitor.sees("people.csv")
    visitor.go("Data")
    visitor.pick_cell(0, 0)
    visitor.type_in_cell("1.5")
    visitor.plotted("beside the editor", until=lambda lines: 1.5 in lines["a"]["x"])
    visitor.page.get_by_text("Group names and colours").click()
    visitor.page.get_by_role("textbox", name="Name of a").fill(NAME)
    visitor.page.keyboard.press("Enter")
    assert_work_shows(visitor)
    visitor.sees(KEPT)


def assert_work_shows(visitor):
    line = visitor.plotted("beside the editor", until=lambda lines: NAME in lines)[NAME]
    assert (line["x"][:2], line["y"][:2]) == ([0, 1.5], [1, 0.5])


def assert_page_answers(visitor):
    visitor.settle()
    visitor.go("Curves")
    assert NAME in visitor.plotted(until=lambda lines: NAME in lines)


def type_title(visitor, title):
    field = visitor.page.get_by_role("textbox", name="Title", exact=True)
    if not field.is_visible():
        visitor.page.get_by_text("Title and words").click()
        visitor.settle()
    field.fill(title)


def set_title(visitor, title):
    type_title(visitor, title)
    visitor.page.keyboard.press("Enter")
    assert_title(visitor, title)
    visitor.settle()


def assert_title(visitor, title):
    expect(visitor.page.locator("h1.km-title")).to_have_text(title, timeout=PATIENCE_MS)


def another_tab(visitor, url):
    tab = copy.copy(visitor)
    tab.page = visitor.context.new_page()
    tab.page.set_default_timeout(PATIENCE_MS)
    tab.page.goto(url)
    tab.page.wait_for_selector(".km-title")
    tab.settle()
    return tab


def reload(visitor):
    visitor.page.reload()
    visitor.page.wait_for_selector(".km-title")
    visitor.settle()


def assert_asks_before_leaving(visitor):
    visitor.page.wait_for_selector("html[data-at-risk]", state="attached")
    with visitor.page.expect_event("dialog") as asked:
        visitor.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def cookie_of(visitor):
    return next(each for each in visitor.context.cookies() if each["name"] == "kmdash_browser")


def folder_of(visitor, home):
    return home / "browsers" / hashlib.sha256(cookie_of(visitor)["value"].encode()).hexdigest()[:32]


def recent_row(visitor, name):
    field = visitor.page.locator(f'input[value="{name}"]')
    return visitor.page.locator('[class*="st-key-recent-"]').filter(has=field)


def cut_until_the_session_ends(visitor, relay, address):
    session = visitor.page.locator("#km-session").get_attribute("data-id")
    relay.cut()
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while (
        "ended"
        not in (
            visitor.context.request.get(f"{address}/keeping-status", headers={"X-Session": session})
        ).json()
    ):
        assert time.monotonic() < deadline
        visitor.page.wait_for_timeout(300)
    with visitor.page.expect_event("load", timeout=3 * PATIENCE_MS):
        relay.mend()


def test_work_survives_a_reload_and_no_other_browser_gets_it(visit, address, home):
    visitor = visit()
    do_some_work(visitor)
    reload(visitor)
    assert_work_shows(visitor)
    assert_work_shows(another_tab(visitor, address))  # The bare address leads back to Data.
    assert another_tab(visitor, f"{address}/curves").plotted()[NAME]

    cookie = cookie_of(visitor)
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["secure"]) == (True, "Lax", False)
    assert cookie["expires"] > time.time() + 300 * 86400
    assert [file.read_text() for file in folder_of(visitor, home).glob("*.data")] == [PEOPLE]

    other = visit(visitor.page.url.removeprefix(f"{address}/"))
    other.sees("not kept for this browser")
    assert "Cohort 1" in other.plotted("beside the editor")
    other.click("Recent")
    other.sees("Nothing is kept yet")
    assert "people.csv" not in other.page.content()


def test_work_survives_a_cut_connection_that_outlasts_the_session(visit, address):
    with Relay(address) as relay:
        visitor = visit(at=f"http://127.0.0.1:{relay.port}")
        do_some_work(visitor)
        cut_until_the_session_ends(visitor, relay, address)
        assert_work_shows(visitor)
        assert_page_answers(visitor)


def test_work_survives_a_short_cut_and_a_killed_server(visit, tmp_path):
    settings = {"port": free_port(), "environment": {"KMDASH_HOME": str(tmp_path)}}
    with Relay(f"127.0.0.1:{settings['port']}") as relay:
        with server(**settings):
            visitor = visit(at=f"http://127.0.0.1:{relay.port}")
            do_some_work(visitor)
            relay.cut()
            connected = '[data-test-connection-state="CONNECTED"]'
            visitor.page.wait_for_selector(connected, state="detached")
            relay.mend()
            visitor.page.wait_for_selector(connected)
            assert_page_answers(visitor)
            visitor.go("Data")
            relay.cut()
        with server(**settings):
            with visitor.page.expect_event("load", timeout=3 * PATIENCE_MS):
                relay.mend()
            assert_work_shows(visitor)
            assert_page_answers(visitor)


def test_each_tab_has_its_own_analysis_and_overwrites_no_other(visit, address, home):
    first = visit()
    first.select("Sample", "Lung cancer study")
    first.page.wait_for_url("**sample=Lung*")
    assert not folder_of(first, home).exists()

    second = another_tab(first, address)
    second.upload("people.csv", PEOPLE)
    second.sees(KEPT)
    reload(first)
    assert_title(first, "Survival with advanced lung cancer")

    third = another_tab(first, second.page.url)
    set_title(second, "Second's")
    set_title(third, "Third's")
    third.sees("goes on as a copy")
    for tab, title in [(second, "Second's"), (third, "Third's")]:
        tab.sees(KEPT)
        reload(tab)
        assert_title(tab, title)


def test_recent_analyses_reopen_rename_and_delete(visit, home):
    visitor = visit()
    do_some_work(visitor)
    visitor.unfold("Open other data", "Templates")
    visitor.select("Sample", "Lung cancer study")
    visitor.go("Share")
    visitor.click("Recent")
    visitor.sees(str(folder_of(visitor, home)))
    recent_row(visitor, "people.csv").get_by_role("textbox").fill("*March*")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    recent_row(visitor, "*March*").get_by_role("button", name="Open").click()
    assert_work_shows(visitor)

    visitor.settle()
    visitor.click("Recent")
    recent_row(visitor, "*March*").get_by_role("button", name="Delete").click()
    visitor.sees("Delete “*March*”")
    assert list(folder_of(visitor, home).glob("*.data"))
    visitor.click("Delete for good")
    visitor.sees("TV show")
    assert [file.name for file in folder_of(visitor, home).iterdir()] in ([], ["lock"])


def test_keeping_can_be_declined_and_then_the_page_asks(visit, home):
    visitor = visit()
    visitor.click("Recent")
    visitor.page.get_by_text("Keep my work as I go").click()
    visitor.sees("Nothing more is written")
    reload(visitor)
    visitor.sees("Not being kept")
    set_title(visitor, "Mine")
    assert_asks_before_leaving(visitor)
    visitor.upload("people.csv", PEOPLE)
    visitor.click("Go back")
    assert_title(visitor, "Mine")
    visitor.upload("people.csv", PEOPLE)
    assert saved.load(visitor.download("Save it")).data.naming.title == "Mine"
    visitor.page.wait_for_selector("html:not([data-at-risk])", state="attached")
    visitor.click("Discard and continue")
    assert "a" in visitor.plotted(until=lambda lines: "a" in lines)
    assert not list(folder_of(visitor, home).glob("*.*"))


def test_at_the_limit_the_page_says_so_and_asks(visit, home):
    visitor = visit()
    folder = folder_of(visitor, home)
    folder.mkdir(parents=True)
    with (folder / "ballast").open("wb") as sparse:
        sparse.truncate(BROWSER_LIMIT)
    set_title(visitor, "Mine")
    visitor.sees("its limit of 2 GB")
    assert_asks_before_leaving(visitor)
    (folder / "ballast").unlink()
    set_title(visitor, "Mine again")
    visitor.sees(KEPT)
    expect(visitor.page.get_by_text("its limit of 2 GB")).to_have_count(0, timeout=PATIENCE_MS)


@pytest.mark.parametrize("has_home", [False, True])
def test_a_hosted_server_keeps_work_only_once_it_has_a_home(visit, tmp_path, has_home):
    command = (*SHORT_SESSIONS, "--server.allowedHosts", "team.localhost")
    environment = dict.fromkeys(["HOME", "XDG_DATA_HOME"], str(tmp_path))
    environment["KMDASH_HOME"] = str(tmp_path) if has_home else ""
    with server(command, environment=environment) as (address, _), Relay(address) as relay:
        visitor = visit(at=f"http://team.localhost:{relay.port}")
        set_title(visitor, "Mine")
        if has_home:
            visitor.sees("Kept on the server")
            visitor.click("Recent")
            visitor.sees("Work is kept on the server")
            assert str(tmp_path) not in visitor.page.content()
        else:
            visitor.sees("Not being kept")
            assert_asks_before_leaving(visitor)
            cut_until_the_session_ends(visitor, relay, address)
            visitor.sees("The work that was open in this tab is gone")
        assert bool(list(tmp_path.rglob("*.data"))) == has_home


def test_a_download_straight_after_typing_holds_what_was_typed(visit):
    visitor = visit("share")
    for title in ["First", "Second", "Third"]:
        type_title(visitor, title)
        assert saved.load(visitor.download("Save analysis")).data.naming.title == title
    type_title(visitor, "In the report")
    assert b"In the report" in visitor.download("HTML report")
    visitor.click("Templates")
    assert visitor.download("Activity log").startswith(b"user,date")


def test_a_click_while_a_file_is_read_loses_nothing(visit, home):
    visitor = visit()
    visitor.page.get_by_role("button", name="Present").evaluate(
        """toggle => new MutationObserver((changes, observer) => {
          if (!document.querySelector('[data-test-script-state="running"]')) return;
          observer.disconnect();
          const began = performance.now();
          while (performance.now() - began < 100);  // The server takes the file meanwhile.
          toggle.click();
        }).observe(document, {attributes: true, subtree: true})"""
    )
    rows = "".join(f"{day / 7},{day % 2}\n" for day in range(1, 1_000_000))
    visitor.upload("large.csv", f"days,event\n{rows}")
    visitor.page.get_by_test_id("stSidebar").wait_for(state="hidden")
    visitor.sees("large.csv")
    visitor.settle()
    visitor.page.wait_for_selector('html[data-keeping="kept"]', state="attached")
    assert len(list(folder_of(visitor, home).glob("*.json"))) == 1
