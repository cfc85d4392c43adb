"""R's answers, from tests/reference."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import kmcore

FOLDER = Path(__file__).parent / "reference" / "cases"
NAMES = sorted(path.stem for path in FOLDER.glob("*.csv"))
TV_SHOW = [[1000, 900, 800, 700, 600, 500, 500], [500, 400, 300, 200, 100], [500, 350, 250]]


def answers(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def rows(name):
    return pd.read_csv(FOLDER / f"{name}.csv")


def groups(name):
    table = rows(name)
    return kmcore.by_group(table.group, table.duration, table.event, table.get("entry"))


def assert_close(actual, expected, tolerance):
    """R's nulls are NaN here."""
    actual, expected = np.array(actual, float), np.array(expected, float)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
