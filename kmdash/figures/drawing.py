"""One group's curve within a window of time, as parts of a chart."""

import numpy as np

from kmcore import Counts, DataError
from kmcore.arrays import Floats
from kmdash.analysis.settings import Display
from kmdash.figures.hover import at_risk_row, range_row, time_row
from kmdash.figures.parts import Band, Hover, Part, PlacedText, Series, Values, any_known
from kmdash.figures.roles import Role
from kmdash.figures.thinning import LEVELS, DrawnSteps, steps_to_draw
from kmdash.results.shown import ShownGroup
from kmdash.wording import Wording

_BAND_POINTS = 150


def people_at_risk(counts: Counts, times: Floats) -> Floats:
    """Unknown where the data gives shares without sizes."""
    return counts.at_risk_at(times) if counts.sizes_known else np.full(len(times), np.nan)


class Drawing:
    def __init__(
        self,
        line: ShownGroup,
        display: Display,
        words: Wording,
        start: float,
        end: float,
        levels: int = LEVELS,
    ) -> None:
        self.line, self.display, self.words = line, display, words
        self.drawn: DrawnSteps = line.group.memo(
            steps_to_draw, line.group.curve(), start, end, levels, slot=levels
        )
        points = line.curve.points(self.drawn.times)
        time, shares = points.time, np.array([points.survival, points.lower, points.upper])
        if start == 0 and points.survival[0] < 1:  # The drop at time 0 falls from everyone.
            time, shares = np.insert(time, 0, 0), np.insert(shares, 0, 1, axis=1)
        self.time, self.at_risk = time, people_at_risk(line.counts, time)
        shares[1:, np.isnan(self.at_risk)] = np.nan
        self.share, *edges = self._shown(shares)
        self.lower, self.upper = np.minimum(*edges), np.maximum(*edges)

    def label(self, low: float, high: float) -> PlacedText:
        """The name, at the curve's end or where it leaves these heights."""
        inside = np.flatnonzero((low <= self.share) & (self.share <= high))
        last = min(inside[-1] + 1, len(self.time) - 1) if len(inside) else -1
        share = float(np.clip(self.share[last], low, high))
        return PlacedText(float(self.time[last]), share, self.line.name, self.line.colour)

    @property
    def heights(self) -> Floats:
        """What the axis must hold: the curve, and its band while enough are at risk."""
        firm = (self.time <= self.drawn.faint_from) & self.has_band
        return np.concatenate([self.share, self.lower[firm], self.upper[firm]])

    @property
    def has_band(self) -> bool:
        return self.display.shows("bands") and any_known(self.lower)

    @property
    def has_faint_tail(self) -> bool:
        return bool(self.time[-1] - self.drawn.faint_from > np.ptp(self.time) / 500)

    def backdrop(self, band: Role = Role.BAND) -> list[Part]:
        """The band and the fit, which lie under every group's steps."""
        line, parts = self.line, list[Part]()
        if self.has_band:
            parts.append(self._band(band))
        fit = line.group.fit(self.display.model) if self.display.shows("fits") else None
        if fit is not None and not isinstance(fit, DataError):
            time = np.linspace(self.time[0], self.time[-1], 60)
            share = self._shown(np.asarray(fit.survival(time)))
            parts.append(
                self._beside(Role.FIT, self.words.method(f"{fit.title} fit", "fit"), time, share)
            )
        return parts

    def steps(self, quiet: bool = False) -> list[Part]:
        """The curve and its censoring ticks. A quiet one recedes behind the others."""
        name, colour = self.line.name, self.line.colour
        firm_role = Role.QUIET_CURVE if quiet else Role.CURVE
        tail_role = Role.QUIET_TAIL if quiet else Role.FAINT_TAIL
        # With a faint tail the whole curve is faint, and its firm part is drawn over that.
        role = tail_role if self.has_faint_tail else firm_role
        parts: list[Part] = [
            Series(
                role,
                name,
                self.time,
                self.share,
                colour,
                steps=True,
                hover=self._hover(),
                thinned=self.drawn.thinned,
            )
        ]
        if self.has_faint_tail:
            firm = self.time <= self.drawn.faint_from
            time, share = self.time[firm], self.share[firm]
            parts.append(self._beside(firm_role, "enough at risk", time, share, steps=True))
        if self.display.shows("marks") and len(time := self.drawn.censored):
            share = self._shown(self.line.curve.points(time).survival)
            parts.append(self._beside(Role.CENSORED, "censored", time, share))
        return parts

    def _beside(self, role: Role, what: str, x: Floats, y: Floats, steps: bool = False) -> Series:
        name = self.line.name
        return Series(role, f"{name}: {what}", x, y, self.line.colour, steps, group=name)

    def _hover(self) -> Hover:
        words = self.words
        state = words.left if self.display.flipped else words.stayed
        # Where everyone has left there is no interval, and hover would print NaN.
        all_left = np.isnan(self.lower) & np.isfinite(self.at_risk)
        lower, upper = (np.where(all_left, self.share, edge) for edge in (self.lower, self.upper))
        rows = [
            time_row(words, self.time, Values(self.share, "share"), state),
            range_row(words.interval, lower, upper),
            at_risk_row(self.at_risk),
        ]
        return Hover(self.line.name, rows)

    def _band(self, role: Role) -> Band:
        """A long curve's band needs fewer points than its line: every few, and each big step."""
        keep = np.ones(len(self.time), bool)
        is_short = len(self.time) <= 2 * _BAND_POINTS
        if not is_short:
            stride = len(self.time) // _BAND_POINTS
            jumps = ~(np.abs(np.diff(self.lower)) < np.ptp(self.share) / _BAND_POINTS)
            keep[1:-1] = (np.arange(1, len(keep) - 1) % stride == 0) | jumps[1:] | jumps[:-1]
        time, lower, upper = self.time[keep], self.lower[keep], self.upper[keep]
        return Band(role, time, lower, upper, self.line.colour, is_short, self.line.name)

    def _shown(self, survival: Floats) -> Floats:
        return 1 - survival if self.display.flipped else survival
