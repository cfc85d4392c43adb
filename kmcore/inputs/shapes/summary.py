"""Who a reading counts, in a few words."""

from kmcore.construct import Rows
from kmcore.display import counted
from kmcore.inputs.text import vocabulary

ONLY_LEAVERS = (
    "Nearly everyone in the file has left. If it omits those who are still there, retention is "
    "far too low."
)


def people_in(rows: Rows, person: str = "", repeats: int = 0, count: str = "") -> str:
    """'600 customers', or '620 subscriptions of 600 customers' where 20 repeat someone."""
    total = len(rows.duration) if rows.count is None else rows.count.sum()
    subject = vocabulary.ID.removed_from(person)
    if not subject or subject == "name" or vocabulary.STAFF_OR_PATIENT.within(subject):
        each, people = "stay", counted(total - repeats, "person", "people")
    elif "subscription" in subject:
        each, people = "stay", counted(total - repeats, "subscription")
    else:
        each, people = "subscription", counted(total - repeats, "customer")
    people = f"{counted(total, each)} of {people}" if repeats else people
    is_plain = not count or vocabulary.COUNT.match(count)
    return people if is_plain else f"{people} counted in '{count}'"
