"""The analyses that come with the app, and the empty tables to type in."""

from dataclasses import dataclass, field

from kmcore.grouping import Split
from kmcore.inputs import Choices, Edits
from kmdash.analysis.settings import Analysis, Data, Forecasting, Naming, Source, View
from kmdash.paths import SITE

_SYNTHETIC = "Synthetic data, drawn by a seeded script."


@dataclass(frozen=True)
class Sample:
    file: str
    credit: str
    naming: Naming
    splits: tuple[Split, ...] | None = None
    choices: Choices = field(default_factory=Choices)
    forecasting: Forecasting = field(default_factory=Forecasting)


SAMPLES = {
    "TV show": Sample(
        "tv_show.csv", "A made-up example.", Naming(people="viewers", stayed="still watching")
    ),
    "Subscribers (synthetic)": Sample(
        "subscribers_synthetic.csv",
        _SYNTHETIC,
        Naming(people="subscribers"),
        (Split("plan"),),
    ),
    "Lung cancer study": Sample(
        "lung.csv",
        "North Central Cancer Treatment Group (Loprinzi and others, 1994), from R's survival.",
        Naming(
            "Survival with advanced lung cancer",
            people="patients",
            stayed="still alive",
            left="died",
        ),
        (Split("sex"),),
    ),
    "Start and end dates (synthetic)": Sample(
        "subscriptions_synthetic.csv", _SYNTHETIC, Naming(people="customers")
    ),
    "Long cohort table (synthetic)": Sample(
        "cohorts_long_synthetic.csv", _SYNTHETIC, Naming(people="customers")
    ),
    "Activity log (synthetic)": Sample(
        "activity_synthetic.csv",
        _SYNTHETIC,
        Naming(people="users"),
        choices=Choices(inactive_after=30),
    ),
    "Monthly billing rows (synthetic)": Sample(
        "billing_synthetic.csv", _SYNTHETIC, Naming(people="customers")
    ),
    "Fader and Hardie": Sample(
        "fader_hardie.csv",
        "Fader and Hardie (2007), How to project customer retention, Journal of Interactive "
        "Marketing 21(1). Published shares, taken as 1,000 customers a segment.",
        Naming(people="customers"),
        forecasting=Forecasting(cut=7),
    ),
}

_EMPTY_TABLES = {
    "cohorts": "Cohort," + ",".join(f"Period {period}" for period in range(6)),
    "durations": "Duration,Event,Group",
}


def sample(name: str) -> Analysis:
    chosen = SAMPLES[name]
    source = Source(name, (SITE / "sample_data" / chosen.file).read_bytes(), chosen.credit)
    data = Data(source, chosen.choices, naming=chosen.naming, holds_all_leavers=True)
    return Analysis(data, View(splits=chosen.splits, forecasting=chosen.forecasting))


def empty_table(shape: str) -> Analysis:
    source = Source("Typed data", f"{_EMPTY_TABLES[shape]}\n".encode())
    return Analysis(Data(source, Choices(shape=shape), Edits(added=tuple(range(2, 7)))))
