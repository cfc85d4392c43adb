"""Times, shares and intervals in the user's own words."""

import math
from dataclasses import dataclass

from kmcore import Estimate
from kmcore.display import counted, number, percent


@dataclass(frozen=True)
class Wording:
    people: str
    stayed: str
    left: str
    unit: str | None
    level: float
    upper_bound: bool = False
    has_intervals: bool = True
    """False for shares of cohorts of unknown size."""
    only_exits: str = ""
    """The kinds of exit that count as leaving, where the data has others too."""
    other_exits: str = ""
    amount: str = ""
    """The column that curves are shares of, while they are in money."""
    currency: str = ""
    names_methods: bool = True
    is_return: bool = False
    """The event is coming back a second time, so that staying on the curve is waiting."""

    @property
    def leave(self) -> str:
        return "return" if self.is_return else "leave"

    @property
    def leaving(self) -> str:
        return "returning" if self.is_return else "leaving"

    @property
    def stay(self) -> str:
        return "wait" if self.is_return else "stay"

    @property
    def gained(self) -> str:
        """Follows a length of time by which one curve outlasts another."""
        return "of extra waiting" if self.is_return else "gained"

    @property
    def ahead(self) -> str:
        """Of the higher curve, which is no lead where people are yet to return."""
        return "higher" if self.is_return else "ahead"

    @property
    def ahead_of(self) -> str:
        return "higher than" if self.is_return else "ahead of"

    @property
    def behind(self) -> str:
        return "lower" if self.is_return else "behind"

    @property
    def short_of(self) -> str:
        return "lower than" if self.is_return else "behind"

    @property
    def who_leads(self) -> str:
        return "who returns sooner" if self.is_return else "who stays longer"

    def method(self, named: str, plain: str = "") -> str:
        """Words that name a model or a test, or what an audience gets in their place."""
        return named if self.names_methods else plain

    @property
    def measure(self) -> str:
        """What a share is of: "customers", or "MRR"."""
        return self.amount or self.people

    @property
    def are_kept(self) -> str:
        """Follows a share of the `measure`: "are still active", or "is kept"."""
        return "is kept" if self.amount else f"are {self.stayed}"

    @property
    def kept(self) -> str:
        """What a share stands for, in a heading: "still active", or "MRR kept"."""
        return f"{self.amount} kept" if self.amount else self.stayed

    def money(self, amount: float, short: bool = False) -> str:
        """'$1,250' or '1,250 CHF'. A short one is '$1.25k'."""
        size, scale = abs(amount), ""
        for least, letter in ((999.5e6, "bn"), (999.5e3, "M"), (999.5, "k")) if short else ():
            if size >= least:
                size, scale = size / (least / 0.9995), letter
                break
        text = self.with_currency(number(size, 3 if scale else 2) + scale)
        return f"−{text}" if amount < 0 else text

    def with_currency(self, written: str) -> str:
        """'+1,250' as '+$1,250'."""
        digits = written.lstrip("+-−")
        if self.currency[-1:].isalpha():
            return f"{written} {self.currency}"
        return written.removesuffix(digits) + self.currency + digits

    def quantity(self, value: float, short: bool = False) -> str:
        """A number of people, or an amount of money."""
        return self.money(value, short) if self.amount else number(round(value, 0), 1)

    @property
    def counting(self) -> str:
        """Ends the title of a result that counts only some kinds of exit."""
        return f" (counting only {self.only_exits} as leaving)" if self.only_exits else ""

    @property
    def interval(self) -> str:
        return f"{100 * self.level:g}% interval"

    @property
    def in_brackets(self) -> str:
        """A table's footnote on its intervals, ready for another sentence to follow."""
        return f"In brackets: the {self.interval}. " if self.has_intervals else ""

    @property
    def axis(self) -> str:
        return f"{capitalised(self.units)} since start" if self.unit else "Time since start"

    @property
    def units(self) -> str:
        return f"{self.unit or 'time unit'}s"

    @property
    def at_most(self) -> str:
        """Goes before every share who stayed, where the curve is only an upper bound."""
        return "at most " if self.upper_bound else ""

    def moment(self, time: float) -> str:
        """'month 12', or 'time 12' while the unit is not known."""
        return f"{self.unit or 'time'} {number(time)}"

    def span(self, length: float) -> str:
        """'12 months'."""
        return counted(length, self.unit or "time unit")

    def at(self, time: float) -> str:
        """'12 months', as in "At 12 months"; 'time 12' while the unit is not known."""
        return self.span(time) if self.unit else self.moment(time)

    def share_range(self, share: Estimate, places: int = 0) -> str:
        if not share.has_interval:
            return ""
        return f"{self.interval} {percent(share.lower, places)} to {percent(share.upper, places)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def share_cell(share: Estimate) -> str:
    """'55.2% (52.9 to 57.5)'."""
    reach = f" ({100 * share.lower:.1f} to {100 * share.upper:.1f})" if share.has_interval else ""
    return percent(share.value, 1) + reach


def number_cell(estimate: Estimate, signed: bool = False) -> str:
    """'3.84 (3.75 to 3.93)', every part to the same place."""
    if not estimate.known:
        return "–"
    value, lower, upper = aligned(estimate, signed)
    return f"{value} ({lower} to {upper})" if estimate.has_interval else value


def aligned(estimate: Estimate, signed: bool = False, places: int | None = None) -> list[str]:
    """The three parts to one place: by default three digits, two below 1, and none shown as 0."""
    sizes = [abs(part) for part in estimate if math.isfinite(part) and part]
    if places is None:
        magnitude = math.floor(math.log10(max(sizes, default=1)))
        places = min(6, max(0, 2 - magnitude - (magnitude < 0)))
    if sizes and round(min(sizes), places) == 0:
        places += 1
    sign = "+" if signed else ""
    return [f"{part:{sign}z,.{places}f}".replace("-", "−") for part in estimate]


def in_points(difference: Estimate) -> Estimate:
    return Estimate(*(100 * part for part in difference))


def p_text(p_value: float) -> str:
    """To two figures: 'p = 0.0013', 'p = 4.2e-07'."""
    if p_value < 1e-300:  # Beyond what a float can hold.
        return "p < 1e-300"
    return f"p = {p_value:#.2g}"
