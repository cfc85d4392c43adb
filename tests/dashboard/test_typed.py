import pytest

from kmcore import DataError
from kmdash.analysis.typed import typed_numbers, typed_sizes
from kmdash.ui.show import plain


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("3, 6.5, 1200", (3, 6.5, 1200)),
        ("30,90,180", (30, 90, 180)),
        ("365, 1,200", (365, 1200)),
        ("1,200; 2,400", (1200, 2400)),
        ("1,000", (1000,)),
        (" 6 3, ", (3, 6)),
        ("", ()),
    ],
)
def test_lists_of_numbers(text, numbers):
    assert typed_numbers(text, 0) == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,200", "Type 1200, or 1, 200"),
        ("soon", "numbers"),
        ("-1", "0 or more"),
        ("nan", "numbers"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(text, message):
    with pytest.raises(DataError, match=message):
        typed_numbers(text, 0)


@pytest.mark.parametrize("text", ["Jan = 1,200\na=b = 80", "a=b\t80\nJan\t1 200\n", "1200\n80"])
def test_sizes(text):
    assert typed_sizes(text, ["Jan", "a=b"]) == (("Jan", 1200), ("a=b", 80))


def test_a_missing_size_is_named():
    assert typed_sizes("Jan = \nFeb = ", ["Jan", "Feb"]) is None
    with pytest.raises(DataError, match="Feb"):
        typed_sizes("Jan = 10\nFeb = ", ["Jan", "Feb"])


@pytest.mark.parametrize(
    "label",
    ["Horizon, in months", "Inactive after (days)", "monthly_fee ($) is", "Discount, % a year"],
)
def test_labels_reach_screen_readers_without_backslashes(label):
    assert plain(label) == label
