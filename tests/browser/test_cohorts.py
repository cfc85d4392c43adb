import numpy as np

from tests.cohorts.simulated import as_csv, dates, struck


def test_an_incident_is_found_and_told_in_money(visit):
    visitor = visit()
    random = np.random.default_rng(0)
    start, end = dates("steady", random)
    fees = random.choice(["€10", "€90"], len(start))
    visitor.upload("fees.csv", as_csv(start, struck(start, end, random, 0.1), fee=fees))
    visitor.go("Cohorts")
    visitor.sees("June 2024 stands out, not any one cohort")
    visitor.page.get_by_text("What happened when?").click()
    visitor.sees("June 2024 stands out: ")
    assert visitor.plotted("calendar")["Expected"]["x"] == list(range(30))
    visitor.page.get_by_text("In money", exact=True).click()
    visitor.sees("June 2024 stands out: €")
    assert b"measured_in" in visitor.download("Calendar")
    visitor.select("Period", "By quarter")
    visitor.sees("Quarter by quarter, in fee")
    visitor.go("Curves")
    visitor.sees("of fee is kept")
    visitor.sees("Share lost")


def test_tables_that_give_no_curve_are_shown_as_they_are(visit):
    visitor = visit()
    visitor.upload("mrr.csv", "Cohort,Month 0,Month 1\n2024-01,$900,$990\n2024-02,$500,\n")
    visitor.sees("110% of starting revenue is kept, net")
    visitor.page.get_by_text("Is revenue kept?").click()
    visitor.sees("in the 1 cohort old enough to tell")
    assert visitor.plotted("revenue")["Net"]["y"] == [1, 1.1]
    visitor.upload("active.csv", "Cohort,M0,M1,M2\n2024-01,100,40,50\n2024-02,300,60,\n")
    visitor.page.get_by_text("See this table as it is").click()
    visitor.sees("50% are active")
