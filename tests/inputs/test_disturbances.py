"""A disturbed file gives the same curve, a question or a refusal: never another curve.

$DISTURBANCE_SEEDS sets how many files of each shape are tried.
"""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from kmcore import kaplan_meier
from kmcore.inputs import Choices, load_table, read
from tests.inputs.disturbances import DISTURBANCES, SHAPES, saved

SEEDS = int(os.environ.get("DISTURBANCE_SEEDS", "20"))


def verdict(file, data, tolerance):
    """Questions get their suggested answers, which must therefore be right too."""
    choices, asked = Choices(**file.choices), False
    table = load_table(data, "test")
    while question := (reading := read(table, choices)).question:
        if question.suggested is None:
            return "asked"
        choices, asked = replace(choices, **{question.field: question.suggested}), True
    if reading.lifetimes is None:
        return "refused"
    curve = kaplan_meier(reading.lifetimes.counts())
    found = [curve.counts.people / len(file.duration), *curve.points(file.times).survival]
    if np.allclose(found, [1, *file.survival()], rtol=0, atol=tolerance):
        return "asked" if asked else "right"
    return f"wrong after {choices}" if asked else f"wrong: {reading.summary}"


def disturbed(shape, seed):
    random = np.random.default_rng([seed, SHAPES.index(shape)])
    file = shape(random)
    for disturb in DISTURBANCES:
        if random.random() < 0.5:
            disturb(file, random)
    return file, saved(file, random)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_clean_file_needs_no_question(shape):
    for seed in range(SEEDS // 5):
        file = shape(np.random.default_rng(seed))
        assert verdict(file, saved(file), tolerance=1e-9) == "right", seed


@pytest.mark.parametrize("shape", SHAPES)
def test_a_disturbed_file_never_gives_a_wrong_curve(shape):
    verdicts = {seed: verdict(*disturbed(shape, seed), tolerance=0.02) for seed in range(SEEDS)}
    assert {seed: said for seed, said in verdicts.items() if said.startswith("wrong")} == {}
    tally = Counter(verdicts.values())
    assert tally["right"] >= 0.3 * SEEDS, tally
    assert tally["refused"] <= 0.2 * SEEDS, tally
