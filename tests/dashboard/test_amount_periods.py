"""The period that a column of amounts is for."""

import pytest

from kmcore.inputs.text.pay_periods import period_in
from kmdash.results.worth import Worth
from tests.dashboard.studies import study_of, told

HEADERS = {
    "year": ["Annual Salary", "ARR", "salary", "BaseSalary", "fee per year", "Yearly fee ($)"],
    "quarter": ["quarterly_dues"],
    "month": ["mrr", "MonthlyCharges", "Monthly Salary", "Salary / month", "price_per_month"],
    "week": ["Weekly pay"],
    "hour": ["HourlyRate", "wage per hour"],
    None: ["fee", "carrier fee", "Bi-weekly salary", "semi-annual fee", "spend last 12 months"],
}


@pytest.mark.parametrize("period", HEADERS)
def test_the_header_tells_the_period(period):
    assert [period_in(header) for header in HEADERS[period]] == [period] * len(HEADERS[period])


def paying(header, **settings):
    rows = "".join(f"{1 + n % 20},{int(n % 3 > 0)},1200\n" for n in range(300))
    settings |= {"forecasting__revenue_column": header, "holds_all_leavers": True}
    return study_of(f"months,churned,{header}\n{rows}", **settings)


@pytest.mark.parametrize(
    ("header", "chosen", "a_month"),
    [
        ("Annual Salary", None, 100),
        ("Annual Salary", "month", 1200),
        ("quarterly dues", None, 400),
        ("hourly pay", None, 1200 * 40 * 365.25 / 7 / 12),
        ("fee", None, 1200),
        ("fee", "year", 100),
    ],
)
def test_value_is_of_the_amount_for_one_payment(header, chosen, a_month):
    worth, plain = Worth(paying(header, forecasting__revenue_per=chosen)), Worth(paying("mrr"))
    value, of_1200 = (each.value(each.study.everyone).value for each in (worth, plain))
    assert value / of_1200 == pytest.approx(a_month / 1200, rel=1e-4)


def test_sentences_name_the_column_its_period_and_what_is_assumed():
    assert told("leavers", paying("Annual Salary")).verdict.endswith("of Annual Salary per year.")
    assert told("leavers", paying("fee")).verdict.endswith("of fee, taken to be per month.")
    assert told("value", paying("fee")).verdict.endswith("That takes fee to be per month.")
    assert told("value", paying("hourly pay")).verdict.endswith("40 paid hours.")
    assert "takes" not in told("value", paying("ARR")).verdict
