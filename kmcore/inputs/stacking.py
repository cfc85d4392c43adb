"""Tables or sheets that list people under the same headers, read as one."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from kmcore.display import listed
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.table_candidates import Candidate
from kmcore.inputs.text.cells import Cells


def alike_among(candidates: list[Candidate]) -> list[Candidate]:
    """Those that list people under the same headers. Current staff may lack the leavers' date."""
    names = [set(candidate.table.names) for candidate in candidates]
    shared = [
        one
        for one, own in zip(candidates, names, strict=True)
        if sum(other <= own for other in names) > 1
    ]
    of_people = [
        one for one in shared or candidates[:1] if one.shape not in (None, "cohorts", "life-table")
    ]
    if not of_people:
        return []
    widest = max((set(one.table.names) for one in of_people), key=len)
    return [
        candidate
        for candidate, own in zip(candidates, names, strict=True)
        if len(candidate.table) and len(own) > 1 and own <= widest
    ]


def stacked(tables: list[Table]) -> Table:
    def texts(table: Table, name: str) -> list[pa.Array]:
        own = table[name].texts if name in table.columns else None
        return [pa.repeat("", len(table))] if own is None else own.cast(pa.string()).chunks

    widest = max(tables, key=lambda table: len(table.names))
    columns = {
        name: Cells(pa.chunked_array([chunk for t in tables for chunk in texts(t, name)]))
        for name in widest.names
    }
    return replace(
        widest,
        columns=columns,
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        cautions=tuple(dict.fromkeys(text for table in tables for text in table.cautions)),
        question=None,
    )


def stacked_sheets(sheets: list[Candidate]) -> Table:
    """With a column that names each row's sheet. Each sheet's row numbers get a round start."""
    tables = [sheet.table for sheet in sheets]
    step = 10 ** len(str(max(table.row_numbers[-1] for table in tables)))
    table = stacked(
        [replace(t, row_numbers=t.row_numbers + place * step) for place, t in enumerate(tables)]
    )
    *_, name = unique_names([*table.names, "Sheet"])
    labels = Cells(pa.chunked_array([pa.repeat(s.label, len(s.table)) for s in sheets]))
    note = (
        f"Read as one: {listed([sheet.label for sheet in sheets], 20)}. Each sheet's row numbers "
        f"are {step:,} higher than those of the one before."
    )
    return replace(table, columns={**table.columns, name: labels}, notes=(note,))
