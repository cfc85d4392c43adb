"""The Forecast page's results as tables of unrounded numbers."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kmcore import DataError
from kmdash.results.forecasts import Forecasts
from kmdash.results.frames import Record, ranged
from kmdash.results.losses import Losses
from kmdash.results.memo import attempt
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.results.worth import Worth

_TOO_SHORT = "The data is too short to say."


def losses_frame(study: Study) -> pd.DataFrame:
    losses = Losses(study)
    if not losses.can_count:
        raise DataError("No count is given, since the file may not hold everyone who left.")
    lines, records = study.lines if len(study.lines) > 1 else [], list[Record]()
    names = [line.name for line in (*lines, study.everyone)]
    active = [*losses.active_by_group(lines)[:-1], losses.today.people.sum()]
    for periods in losses.horizons:
        ahead = {f"{losses.forecasts.period_name}s ahead": periods}
        lost = {
            "expected": [*losses.lost_by_group(lines, periods)[:-1], losses.expected(periods).total]
        }
        if losses.amounts is not None:
            revenue = losses.lost_by_group(lines, periods, in_money=True)[:-1]
            lost["revenue_lost"] = [*revenue, losses.revenue_lost(periods)]
        for place, name in enumerate(names):
            record: Record = {"group": name, **ahead, "active": active[place]}
            for column, estimates in lost.items():
                record |= ranged(column, estimates[place], "range")
            records.append(record)
    return pd.DataFrame(records)


def replays_frame(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "known_on": str(np.datetime64(replay.start, "D")),
            "until": str(np.datetime64(replay.end, "D")),
            "active": replay.active,
            **ranged("expected", replay.expected, "range"),
            "left": replay.happened,
        }
        for replay in Losses(study).replays()
    )


def value_frame(study: Study) -> pd.DataFrame:
    worth = Worth(study)

    def records(line: ShownGroup) -> list[Record]:
        if worth.is_out_of_reach(line):
            raise DataError(_TOO_SHORT)
        record = {"horizon": worth.forecasts.horizon} | ranged(
            "lifetime", worth.lifetime(line), "range"
        )
        if worth.is_priced:
            record |= {"pays": worth.revenue(line)} | ranged(
                "lifetime_value", worth.value(line), "range"
            )
            if worth.forecasts.settings.acquisition_cost:
                record["pays_back_in_period"] = worth.payback(line)
        return [record]

    return _by_group(worth.forecasts, records)


def projection_frame(study: Study) -> pd.DataFrame:
    forecasts = Forecasts(study)
    times = sorted({*study.round_times(forecasts.horizon), forecasts.horizon})

    def records(line: ShownGroup) -> list[Record]:
        if forecasts.is_out_of_reach(line):
            raise DataError(_TOO_SHORT)
        shares = zip(*forecasts.projection(line, times), strict=True)
        observed_until = forecasts.forecast(line).observed_until
        return [
            {"time": time, "is_forecast": bool(time > observed_until)}
            | ranged("share", share, "range")
            for time, share in zip(times, shares, strict=True)
        ]

    return _by_group(forecasts, records)


def back_test_frame(study: Study) -> pd.DataFrame:
    forecasts = Forecasts(study)

    def records(line: ShownGroup) -> list[Record]:
        trial = forecasts.back_test(line)
        share = ranged("forecast", (trial.value[-1], trial.low[-1], trial.high[-1]), "range")
        return [{"known_until": trial.cut, "time": trial.time, **share, "observed": trial.actual}]

    return _by_group(forecasts, records)


def _by_group(forecasts: Forecasts, records: Callable[[ShownGroup], list[Record]]) -> pd.DataFrame:
    """A group without figures has a row that says why."""
    rows = []
    for line in forecasts.tabled:
        found = attempt(records, line)
        some = [{"note": str(found)}] if isinstance(found, DataError) else found
        rows += [{"group": line.name, **record} for record in some]
    return pd.DataFrame(rows)
