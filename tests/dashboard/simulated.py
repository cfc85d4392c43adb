"""Synthetic files of groups with known rates of leaving."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from kmcore.grouping import Split
from tests.dashboard.studies import study_of


def groups_file(random, sizes, rates, followed=36.0, whole=False, name="g{}"):
    """`rates` are per month. Each group's people are seen for up to `followed` months."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    rates, followed = (np.broadcast_to(each, len(sizes))[group] for each in (rates, followed))
    life, seen = random.exponential(1 / rates), followed * random.uniform(0.3, 1, len(group))
    if whole:
        life, seen = np.ceil(life), np.ceil(seen)
    names = np.array([name.format(n) for n in range(len(sizes))])
    time = np.minimum(life, seen).round(2)
    file = pa.BufferOutputStream()
    csv.write_csv(pa.table({"group": names[group], "months": time, "churned": life <= seen}), file)
    return file.getvalue().to_pybytes().decode()


def groups_study(random, sizes, rates, followed=36.0, whole=False, name="g{}", **settings):
    text = groups_file(random, sizes, rates, followed, whole, name)
    return study_of(text, splits=(Split("group"),), **settings)
