"""Every control shows its setting, whatever page or grouping came before."""

from playwright.sync_api import expect

PAGES = ["Compare", "Forecast", "Data", "Share", "Curves"]
CONTRACTS = ["Monthly", "One year", "Two year"]
PARTNERS = "months,churned,contract,partner\n" + "".join(
    f"{1 + n % 17},{int(n % 3 == 0)},{CONTRACTS[n % 7 % 3]},{'NY'[n % 2]}\n" for n in range(600)
)


def box(visitor, label):
    return visitor.page.get_by_role("combobox", name=label).first


def fill(visitor, label, text):
    visitor.page.get_by_label(label, exact=True).first.fill(text)
    visitor.page.keyboard.press("Enter")
    visitor.settle()


def shown(visitor):
    """What each control in view shows, by its label."""
    return visitor.page.evaluate(
        """() => Object.fromEntries([...document.querySelectorAll(
          'input[aria-label], [role=radio], button[aria-pressed]'
        )].filter(e => e.type !== "file").map(e => [
          e.getAttribute("aria-label") ?? e.innerText,
          e.type === "checkbox" ? e.checked
            : e.getAttribute("aria-checked") ?? e.getAttribute("aria-pressed") ?? e.value,
        ]))"""
    )


def test_controls_show_their_settings_after_each_page_switch_and_regrouping(visit):
    visitor = visit()
    visitor.select("Sample", "Subscribers (synthetic)")
    visitor.page.get_by_text("Share who left").click()
    visitor.click("Marks")
    visitor.go("Compare")
    expect(box(visitor, "Time unit")).to_have_value("In months")
    visitor.select("Compare against", "Annual")
    visitor.select("Adjust for", "region")
    visitor.page.keyboard.press("Escape")
    visitor.sees("of this gap goes with region")
    fill(visitor, "Horizon, in months", "9")
    visitor.go("Forecast")
    visitor.select("Or from a column", "monthly fee")
    fill(visitor, "Months ahead", "5")
    expected = {
        "Curves": {"Share who left": True, "Marks": "false", "Bands": "true"},
        "Compare": {"Compare against": "Annual", "Horizon, in months": "9"},
        "Forecast": {"Or from a column": "monthly fee", "Months ahead": "5"},
        "Data": {"Time stayed": "months", "Whether they left": "churned"},
    }
    for regroup in (False, True):
        if regroup:
            visitor.select("And by", "channel")
            visitor.page.get_by_test_id("stSidebar").get_by_label("Clear value").last.click()
            visitor.settle()
        for page in PAGES:
            visitor.go(page)
            controls = shown(visitor)
            assert controls | expected.get(page, {}) | {"Group by": "plan"} == controls
            assert controls.get("Time unit", "In months") == "In months"
            assert not [label for label in controls if "\\" in label]


def test_the_life_table_names_the_group_that_it_shows(visit):
    visitor = visit()
    visitor.upload("partners.csv", PARTNERS)
    visitor.select("Group by", "contract")
    visitor.page.get_by_text("Life table: the arithmetic").click()
    group = visitor.page.get_by_role("combobox", name="Group", exact=True)
    visitor.settle()
    group.click()
    visitor.page.keyboard.type("One year")
    visitor.page.get_by_role("option", name="One year").click()
    visitor.settle()
    visitor.select("And by", "partner")
    expect(group).to_have_value("Everyone")
    expect(visitor.page.get_by_test_id("stExpander").locator("#glide-cell-1-0")).to_have_text("600")


def test_the_stretch_in_view_is_the_one_that_was_typed_and_has_a_way_back(visit):
    visitor = visit()
    visitor.click("Settings")
    fill(visitor, "Horizon", "3")
    visitor.sees("Zoom out")
    fill(visitor, "From", "4")
    assert visitor.plotted(until=lambda t: t["Everyone"]["x"][0] == 4)["Everyone"]["x"] == [4, 5, 6]
    assert shown(visitor)["Horizon"] == ""
    fill(visitor, "Milestones", "1,200")
    visitor.sees("could be one number or several")


def test_a_title_is_taken_without_enter(visit):
    visitor = visit()
    visitor.page.get_by_text("Title and words").click()
    visitor.page.get_by_label("Title", exact=True).press_sequentially(
        "Our viewers, by week", delay=90
    )
    expect(visitor.page.locator("h1.km-title")).to_have_text("Our viewers, by week", timeout=40_000)


def test_escape_clears_no_setting(visit):
    visitor = visit()
    visitor.select("Sample", "Subscribers")
    visitor.select("Filter on", "plan")
    visitor.press("Escape", "Escape")
    visitor.select("Group by", "region")
    visitor.page.get_by_role("combobox", name="Group by").focus()
    visitor.press("Escape", "Escape")
    visitor.settle()
    visitor.sees("How long subscribers stay, by region")
    visitor.sees("plan is")
