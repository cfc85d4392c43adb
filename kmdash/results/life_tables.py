"""The life table: the curve's arithmetic, a step a row."""

import numpy as np
import pandas as pd

from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

MOST_UNROUNDED = 100_000
_SHARES = ["share_who_stayed", "running_product", "std_err", "lower", "upper"]


def life_table(line: ShownGroup) -> pd.DataFrame:
    """The arithmetic, a step a row: the running product of the shares who stayed is the curve."""
    counts, frame = line.counts, line.curve.to_frame()
    steps = np.flatnonzero(counts.events + counts.censored)
    frame = frame.rename(columns={"events": "left", "survival": "running_product"})
    stayed = 1 - counts.events[steps] / counts.at_risk[steps]
    frame.insert(
        4, "share_who_stayed", counts.amounts.share_kept[steps] if counts.amounts else stayed
    )
    if counts.upper_bound:
        frame["note"] = "upper bound"
    return frame


def life_tables(study: Study) -> pd.DataFrame:
    """Every group's life table, one under another. Long ones have shares to ten decimals."""
    lines = study.and_everyone(study.lines)
    tables = [life_table(line) for line in lines]
    frame = pd.concat(tables, ignore_index=True)
    if len(frame) > MOST_UNROUNDED:  # Further digits would be a third of the file.
        for name in _SHARES:
            frame[name] = pd.Series(frame[name].to_numpy().round(10), copy=False)
    names = pd.Categorical([line.name for line in lines])
    frame.insert(0, "group", pd.Series(names.repeat([len(table) for table in tables])))
    return frame


def condensed(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    """A life table with runs of steps merged. The curve is exact at every time that remains."""
    if len(table) <= rows:
        return table
    firsts = np.arange(rows) * len(table) // rows
    merged: pd.DataFrame = table.iloc[np.append(firsts[1:], len(table)) - 1].copy()
    merged["at_risk"] = table["at_risk"].to_numpy()[firsts]
    for name, merge in (("left", np.add), ("censored", np.add), ("share_who_stayed", np.multiply)):
        merged[name] = merge.reduceat(table[name].to_numpy(), firsts)
    if "amount_lost" in table:
        merged["amount_at_risk"] = table["amount_at_risk"].to_numpy()[firsts]
        merged["amount_lost"] = np.add.reduceat(table["amount_lost"].to_numpy(), firsts)
    return merged
