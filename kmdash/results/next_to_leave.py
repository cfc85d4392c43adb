"""The list of active people by their chance of leaving. It names individuals."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Ints
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.text.vocabulary import Vocabulary
from kmcore.labels import MISSING
from kmcore.lifetimes import Lifetimes
from kmcore.models.held_out import TOP
from kmcore.models.ratios import CLEAR
from kmcore.models.risks import Risks
from kmdash.results.losses import Losses, has_active_people
from kmdash.results.study import Study

CHANCE, AMOUNT, LOSS = "chance_of_leaving", "amount", "expected_loss"

_NAME = Vocabulary(
    "((full|first|last|given|family|display|preferred)_?)?name surname company nombre nome nom",
    "(employee|staff|customer|client|member|user|account|company|contact|donor|student)_?name",
)
_MOST_TRAITS = 3
_LEAST_RAISE = math.log(1.1)


def has_individuals(study: Study) -> bool:
    lifetimes = study.lifetimes
    is_by_person = lifetimes.rows.count is None and isinstance(lifetimes.columns, FileColumns)
    return is_by_person and has_active_people(study)


def next_to_leave(study: Study, most: int | None = None) -> pd.DataFrame:
    """Likeliest first. Where leavers may be missing from the file, it gives ranks alone."""
    losses, lifetimes = Losses(study), study.lifetimes
    chances = losses.chances(losses.periods)
    order = np.argsort(-chances, kind="stable")[:most]
    rows = losses.today.rows[order]
    columns: dict[str, object] = {"rank": np.arange(1, len(rows) + 1)}
    columns |= _identifiers(lifetimes, rows) | _names(lifetimes, rows)
    columns[tenure_column(study)] = lifetimes.rows.duration[rows].round(2)
    if losses.can_count:
        columns[CHANCE] = chances[order].round(4)
    if losses.amounts is not None:
        columns[AMOUNT] = losses.amounts[order]
        if losses.can_count:
            columns[LOSS] = (chances * losses.amounts)[order].round(2)
    if telling_columns(losses.risks):
        columns["raised_by"] = _raising_traits(losses.risks, rows).to_pandas()
    return pd.DataFrame(columns)


def top_of_list(losses: Losses) -> tuple[int, float]:
    """How many are in its top tenth, and how many of those are expected to leave."""
    chances = losses.chances(losses.periods)
    size = max(round(TOP * len(chances)), 1)
    return size, float(np.partition(chances, -size)[-size:].sum())


def tenure_column(study: Study) -> str:
    return f"tenure_in_{study.words.units.replace(' ', '_')}"


def telling_columns(risks: Risks) -> list[str]:
    """Those that clearly matter when the others are held equal, the clearest first."""
    tests = risks.model.tests if risks.model else {}
    clear = [name for name, test in tests.items() if test.p_value < CLEAR]
    return sorted(clear, key=lambda name: tests[name].df - tests[name].statistic)


def _identifiers(lifetimes: Lifetimes, rows: Ints) -> dict[str, object]:
    if lifetimes.id_column:
        column = lifetimes.columns[lifetimes.id_column]
        return {"identifier": column.labels.take(column.codes[rows]).to_pandas()}
    assert isinstance(lifetimes.columns, FileColumns)
    return {"row_in_file": lifetimes.columns.row_numbers[rows]}


def _names(lifetimes: Lifetimes, rows: Ints) -> dict[str, object]:
    named = (
        name for name in lifetimes.columns if name != lifetimes.id_column and _NAME.match(name)
    )
    columns = {name: lifetimes.columns[name] for name in named}
    return {name: each.labels.take(each.codes[rows]).to_pandas() for name, each in columns.items()}


def _stands_above_peers(risks: Risks, name: str, rows: Ints) -> Bools:
    """Of many managers, half lie above their department by chance, and must not be named for it."""
    assert risks.model is not None
    model, column = risks.model, risks.lifetimes.columns[name]
    above = [
        label if ratio.value > 1 else model.traits[name].against(label)
        for label, ratio in model.clear_ratios(name).items()
    ]
    is_above = [(label or MISSING) in above for label in column.labels.to_pylist()]
    return np.array(is_above)[column.codes[rows]]


def _raising_traits(risks: Risks, rows: Ints) -> pa.Array:
    """As in "plan: Monthly; channel: Social"."""
    assert risks.model is not None
    names, contributions = telling_columns(risks), risks.model.contributions(rows)
    texts, codes = [pa.array([""])], []
    for name in names:
        column = risks.lifetimes.columns[name]
        codes.append(column.codes[rows].astype(np.int64) + sum(map(len, texts)))
        labels = column.labels.cast(pa.string())
        labels = pc.if_else(pc.equal(labels, ""), MISSING, labels)
        texts.append(pc.binary_join_element_wise(name, labels, ": "))
    power = risks.ratios.power_at(np.asarray(risks.lifetimes.rows.duration[rows], float))
    raises = power * np.array([contributions[name] for name in names])
    for place, name in enumerate(names):
        if risks.model.traits[name].within:
            raises[place, ~_stands_above_peers(risks, name, rows)] = 0
    largest = np.argsort(-raises, axis=0)[:_MOST_TRAITS]
    chosen = np.take_along_axis(np.where(raises > _LEAST_RAISE, codes, 0), largest, axis=0)
    every = pa.concat_arrays(texts)
    return pc.utf8_rtrim(pc.binary_join_element_wise(*map(every.take, chosen), "; "), "; ")
