"""Synthetic people, and lifetimes made from plain lists."""

import numpy as np
import pandas as pd
import pyarrow as pa

import kmcore
from kmcore.construct import Rows
from kmcore.lifetimes import Column, Lifetimes


def column(values):
    codes, distinct = pd.Series(values).factorize(use_na_sentinel=False)
    texts = pa.array(["" if pd.isna(value) else str(value) for value in distinct])
    if distinct.dtype.kind == "M":
        return Column(codes, texts, dates=distinct.to_numpy().astype("M8[D]"))
    return Column(codes, texts, distinct.to_numpy(float) if distinct.dtype.kind in "if" else None)


def lifetimes_of(duration, event, columns, count=None, entry=None, **facts):
    entry, count = (None if part is None else np.array(part, float) for part in (entry, count))
    rows = Rows(np.array(duration, float), np.array(event, bool), entry, count)
    return Lifetimes(rows, {name: column(values) for name, values in columns.items()}, **facts)


def followed(random, life, longest=30):
    """Counts of these lifetimes, each seen for a random time."""
    seen = random.uniform(0, longest, len(life))
    return kmcore.from_durations(np.minimum(life, seen), life <= seen)


def curve_of(*columns, **named):
    return kmcore.kaplan_meier(kmcore.from_durations(*columns, **named))
