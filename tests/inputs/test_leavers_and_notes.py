from kmcore import kaplan_meier
from kmcore.inputs import Choices, load_table, read


def reading_of(text, **choices):
    return read(load_table(text.encode(), "file.csv"), Choices(**choices))


def test_cancellations_by_month_are_never_drawn_as_survivors():
    text = (
        "Cohort,New customers,Cancelled M1,Cancelled M2,Cancelled M3\n"
        "2025-01,500,60,35,20\n2025-02,500,40,25,\n"
    )
    assert reading_of(text, scale="counts").question.field == "tally"
    curve = kaplan_meier(reading_of(text, scale="counts", tally="leaving").lifetimes.counts())
    assert round(curve.at(2).value, 9) == 0.84  # 160 of 1,000 have left.


def test_a_note_beside_the_table_is_not_its_size_column():
    text = (
        "Query for the size of each new cohort,cohort,Subscribers,Week 1,Week 2\n"
        ",2025-01-06,100,80,70\n,2025-01-13,100,20,\n"
    )
    assert kaplan_meier(reading_of(text).lifetimes.counts()).at(2).value == 0.4375


def test_an_as_of_date_long_after_the_last_row_is_called_out():
    text = "id,start_date,end_date\n1,2024-01-01,2024-03-01\n2,2024-02-01,\n"
    notes = reading_of(text, as_of="2025-03-01").notes
    assert any("after 2024-03-01" in note and "365 days" in note for note in notes)
