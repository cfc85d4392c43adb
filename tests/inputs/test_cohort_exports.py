"""Synthetic tables in the forms that analytics tools, spreadsheets and queries give."""

import numpy as np
import pytest

from tests.inputs.reading import asked, labels, reading_of, survival

# 2,000 -> 1,600 -> 1,400; 1,000 -> 200; 500 new: 1,800 of 3,000 stay, then 7 of 8.
EXPORTS = {
    "segment, overall row and stars": "Segment,Start Date,Users,Day 0,Day 1,Day 2\n"
    'All Users,Overall,3500,3500,1800,1400\nAll Users,"Jan 01, 2024",2000,2000,1600,1400†\n'
    'All Users,"Jan 02, 2024",1000,1000,200,\nAll Users,"Jan 03, 2024",500,500,,\n'
    "† Still being counted,,,,,\n",
    "retained and percent rows": "Start Date,Measure,Users,Day 1,Day 2\n"
    "2024-01-01,Retained,2000,1600,1400\n2024-01-01,Retained %,2000,80%,70%\n"
    "2024-01-02,Retained,1000,200,\n2024-01-02,Retained %,1000,20%,\n"
    "2024-01-03,Retained,500,,\n2024-01-03,Retained %,500,,\n",
    "profiles after the periods": "Date,< 1 Day,Day 1,Day 2,Total Profile(s)\n"
    "$average,100%,60%,70%,3500\n2024-01-01,100%,80%,70%,2000\n2024-01-02,100%,20%,,1000\n"
    "2024-01-03,100%,,,500\n",
    "exploration in long form": "Monthly cohort,Cohort nth month,Cohort total users,Active users\n"
    "RESERVED_TOTAL,0000,3500,3500\nRESERVED_TOTAL,0001,3000,1800\nRESERVED_TOTAL,0002,2000,1400\n"
    "20240101-20240131,0000,2000,2000\n20240101-20240131,0001,2000,1600\n"
    "20240101-20240131,0002,2000,1400\n20240201-20240229,0000,1000,1000\n"
    "20240201-20240229,0001,1000,200\n20240301-20240331,0000,500,500\n",
    "cohort value": "Cohort,Cohort value,0,1,2\nJan 2024,2000,100.00%,80.00%,70.00%\n"
    "Feb 2024,1000,100.00%,20.00%,\nMar 2024,500,100.00%,,\nAverage,,100.00%,50.00%,70.00%\n",
    "weighted average in another language": "Kuukausi,Customers,1,2\n2024-01,2000,0.8,0.7\n"
    "2024-02,1000,0.2,\n2024-03,500,,\nPainotettu,3500,0.6,0.7\n",
    "compact pivot": "Row Labels,0,1,2,Grand Total\n2023,3000,1800,1400,6200\n"
    "Qtr4,3000,1800,1400,6200\nNov,2000,1600,1400,5000\nDec,1000,200,,1200\n2024,500,,,500\n"
    "Qtr1,500,,,500\nJan,500,,,500\nGrand Total,3500,1800,1400,6700\n",
    "tabular pivot": "Year,Month,M0,M1,M2\n2023,Nov,2000,1600,1400\n,Dec,1000,200,\n"
    "2023 Total,,3000,1800,1400\n2024,Jan,500,,\n2024 Total,,500,,\nGrand Total,,3500,1800,1400\n",
    "year and month numbers": "year,month,m0,m1,m2\n2023,11,2000,1600,1400\n2023,12,1000,200,\n"
    "2024,1,500,,\n",
    "filled-down groups": "Plan,Cohort,0,1,2\nBasic,Jan,2000,1600,1400\nBasic,Feb,1000,200,\n"
    "Basic,Yhteensä,3000,1800,1400\nPro,Mar,500,,\nPro,Yhteensä,500,,\n",
    "rollup": "cohort,period,users\n2024-01,0,2000\n2024-01,1,1600\n2024-01,2,1400\n"
    "2024-01,NULL,5000\n2024-02,0,1000\n2024-02,1,200\n2024-02,NULL,1200\n2024-03,0,500\n"
    "2024-03,NULL,500\nNULL,0,3500\nNULL,1,1800\nNULL,2,1400\nNULL,NULL,6700\n",
    "long in an unknown language": "aloitus,kk,koko,jaljella\n2024-01,0,2000,2000\n"
    "2024-01,1,2000,1600\n2024-01,2,2000,1400\n2024-02,0,1000,1000\n2024-02,1,1000,200\n"
    "2024-03,0,500,500\n",
    "long without a header": "2024-01,2000,0,2000,100\n2024-01,2000,1,1600,80\n"
    "2024-01,2000,2,1400,70\n2024-02,1000,0,1000,100\n2024-02,1000,1,200,20\n"
    "2024-03,500,0,500,100\n",
    "long with revenue beside the people": "cohort,month,customers,mrr\n2024-01,0,2000,9000\n"
    "2024-01,1,1600,9100\n2024-01,2,1400,8000\n2024-02,0,1000,5000\n2024-02,1,200,900\n"
    "2024-03,0,500,2000\n",
    "shares, then counts": "Cohort,0,1,2,,Cohort,0,1,2\nJan,100%,80%,70%,,Jan,2000,1600,1400\n"
    "Feb,100%,20%,,,Feb,1000,200,\nMar,100%,,,,Mar,500,,\n",
    "each count beside its share": "Cohort,Size,M1 %,M1,M2 %,M2\nJan,2000,80,1600,70,1400\n"
    "Feb,1000,20,200,,\nMar,500,,,,\n",
    "two header rows": "Cohort,Month 0,,Month 1,,Month 2,\n,n,%,n,%,n,%\n"
    "Jan,2000,100%,1600,80%,1400,70%\nFeb,1000,100%,200,20%,,\nMar,500,100%,,,,\n",
    "share before count in a cell": "Cohort,0,1,2\nJan,100% (2000),80% (1600),70% (1400)\n"
    "Feb,100% (1000),20% (200),\nMar,100% (500),,\n",
    "bare percent rows": "Cohort,0,1,2\nJan,2000,1600,1400\n,100,80,70\nFeb,1000,200,\n,100,20,\n"
    "Mar,500,,\n,100,,\n",
    "percent rows above": "Cohort,0,1,2\nJan,100%,80%,70%\n,2000,1600,1400\nFeb,100%,20%,\n"
    ",1000,200,\nMar,100%,,\n,500,,\n",
    "leavers under each cohort": "Cohort,What,0,1,2\nJan,Active,2000,1600,1400\n"
    "Jan,Churned,0,400,200\nFeb,Active,1000,200,\nFeb,Churned,0,800,\nMar,Active,500,,\n"
    "Mar,Churned,0,,\n",
    "calendar after a size": "Cohort,New,Jan,Feb,Mar\nJan,2000,,1600,1400\nFeb,1000,,,200\n"
    "Mar,500,,,\n",
    "calendar from the second month": "Cohort,New,2024-02,2024-03\n2024-01,2000,1600,1400\n"
    "2024-02,1000,,200\n2024-03,500,,\n",
    "calendar with future months": "Cohort,2024-01-31,2024-02-29,2024-03-31,2024-04-30\n"
    "Jan 2024,2000,1600,1400,0\nFeb 2024,0,1000,200,0\nMar 2024,0,0,500,0\n",
    "numbered calendar": ",1,2,3,Total for cohort\n1,2000,1600,1400,5000\n2,,1000,200,1200\n"
    "3,,,500,500\nTotal for month,2000,2600,2100,6700\n",
    "calendar in named periods": "Intake,Month 1,Month 2,Month 3\nA,2000,1600,1400\nB,,1000,200\n"
    "C,,,500\n",
    "transposed, newest first": "Month,2024-03,2024-02,2024-01\n0,500,1000,2000\n1,,200,1600\n"
    "2,,,1400\n",
    "transposed shares": "Month,Jan,Jan %,Feb,Feb %,Mar,Mar %\n0,2000,100%,1000,100%,500,100%\n"
    "1,1600,80%,200,20%,,\n2,1400,70%,,,,\n",
    "a row twice": "Cohort,0,1,2\nJan,2000,1600,1400\nFeb,1000,200,\nFeb,1000,200,\nMar,500,,\n",
    "header again": "Cohort,0,1,2\nJan,2000,1600,1400\nFeb,1000,200,\nCohort,0,1,2\nMar,500,,\n",
    "fractional people": "Cohort,0,1,2\nA,2000.2,1599.7,1400.4\nB,999.9,200.1,\nC,500.3,,\n",
    "older customers": "Cohort,0,1,2\nPre-2024,2000,1600,1400\n2024-01,1000,200,\n2024-02,500,,\n",
    "calendar down the side": "Month,2024-01,2024-02,2024-03\n2024-01,2000,,\n2024-02,1600,1000,\n"
    "2024-03,1400,200,500\n",
    "calendar weeks across a year": "Cohort,Week 52,Week 1,Week 2\nWeek 52,2000,1600,1400\n"
    "Week 1,,1000,200\nWeek 2,,,500\n",
    "long by date without a header": "2024-01,2024-01,2000\n2024-01,2024-02,1600\n"
    "2024-01,2024-03,1400\n2024-02,2024-02,1000\n2024-02,2024-03,200\n2024-03,2024-03,500\n",
    "the row's sum comes first": "Cohort,Total,M0,M1,M2\nJan,5000,2000,1600,1400\n"
    "Feb,1200,1000,200,\nMar,500,500,,\n",
    "today's count comes first": "Cohort,Users now,M0,M1,M2\nJan,1400,2000,1600,1400\n"
    "Feb,200,1000,200,\nMar,500,500,,\n",
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_exports_give_the_same_curve(text):
    reading = reading_of(text)
    assert survival(reading, 1, 2) == pytest.approx([0.6, 0.525])
    assert reading.lifetimes.rows.count.sum() == 3500
    assert len(reading.cohorts) == 3


def test_every_row_that_is_no_cohort_is_reported():
    reasons = reading_of(EXPORTS["segment, overall row and stars"]).report.reasons
    assert reasons == {"The row has no numbers": 1, "A total or average, not a cohort": 1}
    assert reading_of(EXPORTS["bare percent rows"]).report.used == 3
    assert reading_of(EXPORTS["rollup"]).report.used == 6


@pytest.mark.parametrize(
    ("rows", "people"),
    [
        ("A,500,400,300\nB,500,400,300\nC,700,600,500", 1700),
        ("Jan,600,500,400\nFeb,400,300,200\nMar,1000,800,600", 2000),
        ("A,600,500,400\nB,400,300,200\nC,1000,810,600", 2000),
        ("A,1000,800,700\nB,100,80,70", 1100),
    ],
    ids=["equal", "a month is no total", "only the sizes add up", "a tenth is no percentage"],
)
def test_cohorts_that_only_resemble_totals_stay(rows, people):
    assert reading_of(f"Cohort,0,1,2\n{rows}\n").lifetimes.rows.count.sum() == people


@pytest.mark.parametrize(
    ("rows", "without", "including"),
    [
        ("A,60,50,40\nB,40,30,20\nC,100,80,60", 100, 200),
        ("Jan,600,500,400\nFeb,400,300,\nMar,300,,\nTarget,500,450,420", 1300, 1800),
        ("A,900,700,600\nB,800,600,\nC,700,,\nCompany,2400,1301,600", 2400, 4800),
    ],
)
def test_a_row_that_may_be_no_cohort_is_asked_about(rows, without, including):
    text = f"Cohort,0,1,2\n{rows}\n"
    assert asked(reading_of(text)) == "odd_rows"
    answers = [reading_of(text, odd_rows=value) for _, value in reading_of(text).question.answers]
    assert [reading.lifetimes.rows.count.sum() for reading in answers] == [without, including]
    assert [reading.report.set_aside for reading in answers] == [1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "cohort,month,active_mrr,starting_mrr,retention_pct\n2024-01,0,900,900,100\n"
        "2024-01,1,810,900,90\n2024-02,0,500,500,100\n2024-02,1,400,500,80\n",
        "cohort,month,revenue\n2024-01,0,900\n2024-01,1,810\n2024-02,0,500\n2024-02,1,400\n",
        "Kohorte;Monat;Umsatz\n2024-01;0;900\n2024-01;1;810\n2024-02;0;500\n2024-02;1;400\n",
        "Cohort,Starting MRR,M1,M2\nJan,9000,90%,80%\nFeb,5000,95%,\n",
        "Cohort,Starting MRR,M1,M2\nJan,9000,8100,7000\nFeb,5000,4700,\n",
        "Cohort,Cohort value,M1,M2\nJan,$9000,90%,80%\nFeb,$5000,95%,\n",
        "Cohort,MRR month 0,MRR month 1\nJan,9000,8000\nFeb,5000,\n",
        "Sum of MRR,0,1,2\nJan,9000,8000,7000\nFeb,5000,4000,\n",
        "Cohort,0,1,2\nJan,100%,104%,98%\nFeb,100%,106%,\n",
        "Cohort,Customers,0,1,2\nJan,50,5000,4800,4500\nFeb,40,4100,3900,\n",
        "Cohort,0,1\nJan,€900,€800\nFeb,€500,\n",
    ],
)
def test_revenue_is_not_drawn_as_people(text):
    assert "net revenue retention" in reading_of(text).problem


def test_a_row_below_the_total_is_asked_about():
    text = "Cohort,0,1\nA,900,700\nB,800,600\nC,700,\nTotal,2400,1300\nEligible,2400,1700\n"
    assert "'Eligible'" in reading_of(text).question.text


def test_a_cohort_older_than_the_calendar_is_left_out():
    text = (
        "Cohort,2024-01,2024-02,2024-03\n2023-06,90,80,70\n2024-01,200,100,50\n2024-02,,200,100\n"
    )
    reading = reading_of(text)
    assert survival(reading, 1, 2) == [0.5, 0.25]
    assert reading.report.reasons == {"The cohort started before the first column": 1}


def test_starred_cells_that_stand_out_are_asked_about():
    text = "Cohort,0,1,2\nJan,1000,800,700\nFeb,1000,800,300*\nMar,1000,350*,\n"
    assert asked(reading_of(text)) == "drop_last_period"
    assert survival(reading_of(text, drop_last_period=True), 1, 2) == pytest.approx([0.8, 0.7])


FLAGS = "userid,version,rounds,retention_1,retention_7\n1,a,3,{0},{0}\n2,a,30,{1},{0}\n"
FLAGS += "3,b,90,{1},{1}\n4,b,1,{0},{0}\n5,a,55,{1},{1}\n6,b,12,{1},{0}\n"


@pytest.mark.parametrize("words", [("False", "True"), ("0", "1"), ("nein", "ja"), ("", "x")])
def test_a_flag_for_each_person_and_day(words):
    reading = reading_of(FLAGS.format(*words))
    assert survival(reading, 1, 7) == pytest.approx([4 / 6, 2 / 6])
    assert set(labels(reading, reading.lifetimes.suggested_group)) == {"a", "b"}
    assert not reading.cautions


def test_flags_of_people_who_come_back_give_the_share_active():
    reading = reading_of(FLAGS.format("no", "yes") + "7,b,5,no,yes\n8,b,5,yes,\n")
    assert survival(reading, 1) == pytest.approx([5 / 8])
    assert "1 person came back" in reading.cautions[0]


def table_of_fees(fees, corner="Cohort"):
    """Eight cohorts of 60, of whom each leaves with a chance of one in ten a month."""
    random, lines = np.random.default_rng(3), [f"{corner},{','.join(f'M{n}' for n in range(8))}"]
    for cohort in range(8):
        fee, stay = random.choice(fees, 60), random.geometric(0.1, 60)
        cells = [str(fee[stay > month].sum()) for month in range(8 - cohort)]
        lines.append(f"2024-0{cohort + 1},{','.join(cells)}{',' * cohort}")
    return "\n".join(lines)


@pytest.mark.parametrize("fees", [[7], [50], [19, 49, 199]])
def test_whole_amounts_under_neutral_headers_are_asked_about(fees):
    text = table_of_fees(fees)
    assert reading_of(text).question.field == "money"
    as_money = reading_of(text, money=True)
    assert (as_money.lifetimes, as_money.written.holds) == (None, "net revenue")
    assert reading_of(text, money=False).lifetimes.rows.count.sum() >= 480 * min(fees)


def test_people_under_neutral_headers_are_not_asked_about():
    assert reading_of(table_of_fees([1])).lifetimes.rows.count.sum() == 480
    assert reading_of(table_of_fees([7], "Customers")).lifetimes.rows.count.sum() == 7 * 480


def test_a_first_period_that_so_few_could_all_get_through_is_asked_about():
    text = "Cohort,Users,week_1,week_2,week_3\nOslo,{0},{0},5,3\nBern,2,2,2,1\nQuito,6,6,3,3\n"
    assert reading_of(text.format(5)).question.field == "first_is_start"
    assert reading_of(text.format(50)).choices.first_is_start


def test_rates_and_births_beside_survivors_are_no_cohorts():
    text = "x (age),S(x),b(x),l(x)\n0,200,0,1\n1,150,2,0.75\n2,60,4,0.3\n3,0,0,0\n"
    assert survival(reading_of(text), 1, 2, 3) == pytest.approx([0.75, 0.3, 0])
