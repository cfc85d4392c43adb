"""Two months of a synthetic export, whose shares can be worked by hand."""

from dataclasses import replace

from kmdash.analysis.settings import Source
from kmdash.findings.slide import pin_of
from kmdash.findings.topics import TOPICS
from kmdash.refresh.matching import Refresh
from kmdash.results.study import Study

HEADER = "months,status,Contract,region"


def export(*rows, header=HEADER):
    """From (how many, cells) pairs."""
    return "\n".join([header, *(cells for people, cells in rows for _ in range(people)), ""])


def month(monthly_left, yearly_left):
    """Of 100 people on each contract, so many leave at month 3. Half of each are in the East."""
    return export(
        *(
            (people // 2, f"{time},{status},{contract},{region}")
            for contract, left in (("Month-to-month", monthly_left), ("Yearly", yearly_left))
            for people, time, status in ((left, 3, "Cancelled"), (100 - left, 12, "Active"))
            for region in ("East", "West")
        )
    )


MARCH, APRIL = month(40, 20), month(50, 10)


def pinned(study, *pins):
    """Each pin is a topic and its settings."""
    made = []
    for topic, settings in pins:
        own = study
        for path, value in settings.items():
            own = own.having(path, value)
        made.append(pin_of(TOPICS[topic], own))
    return Study(replace(study.analysis, pins=tuple(made)))


def refresh(study, content, name="next.csv"):
    return Refresh(study, Source(name, content.encode() if isinstance(content, str) else content))
