"""Tables or sheets that list people under like headers, read as one."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.display import listed
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.table_candidates import Candidate
from kmcore.inputs.text import notation
from kmcore.inputs.text.cells import Cells

_SHARED = 0.7
"""The part of the narrower table's columns that the other must have too."""


def alike_among(candidates: list[Candidate]) -> list[Candidate]:
    """Those that list people under like headers. Current staff may lack the leavers' date."""
    filled = [one for one in candidates if len(one.table) and len(one.table.names) > 1]
    kinds = {frozenset(one.table.names): one for one in reversed(filled)}
    leads = [one for one in kinds.values() if one.shape not in (None, "cohorts", "life-table")]
    leads.sort(key=lambda one: (-len(one.table.names), filled.index(one)))
    families = ([one for one in filled if _fits(one, lead)] for lead in leads)
    return max(families, key=len, default=filled if len(kinds) == 1 and not filled[0].shape else [])


def _fits(one: Candidate, lead: Candidate) -> bool:
    own, theirs = set(one.table.names), set(lead.table.names)
    if own <= theirs:
        return True
    own = set(_renamed(one, [lead]).values())
    is_shared = len(own & theirs) >= max(2, _SHARED * min(len(own), len(theirs)))
    return is_shared and bool(one.bounds) and one.has_others_than(lead)


def _renamed(one: Candidate, others: list[Candidate]) -> dict[str, str]:
    """'Start Date' on one sheet is 'Hire Date' on another, if the rest of their columns agree."""
    names = {name: name for name in one.table.names}
    for role, own in one.bounds.items():
        theirs = next((other.bounds[role] for other in others if role in other.bounds), own)
        names[own] = own if theirs in names else theirs
    return names


def stacked(candidates: list[Candidate]) -> Table:
    tables, notes = [one.table for one in candidates], list[str]()
    if len({table.names for table in tables}) > 1:
        for place, one in enumerate(candidates):
            names = _renamed(one, candidates)
            columns = {new: one.table[old] for old, new in names.items()}
            tables[place] = replace(one.table, columns=columns)
            notes += [f"'{old}' is read as '{new}'." for old, new in names.items() if old != new]
    tables = _in_one_order_of_dates(tables)

    def texts(table: Table, name: str) -> list[pa.Array]:
        own = table[name].texts if name in table.columns else None
        return [pa.repeat("", len(table))] if own is None else own.cast(pa.string()).chunks

    by_width = sorted(tables, key=lambda table: -len(table.names))
    return replace(
        by_width[0],
        columns={
            name: Cells(pa.chunked_array([chunk for t in tables for chunk in texts(t, name)]))
            for name in dict.fromkeys(name for table in by_width for name in table.names)
        },
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        notes=tuple(dict.fromkeys(notes)),
        cautions=tuple(dict.fromkeys(text for table in tables for text in table.cautions)),
        question=None,
    )


def _in_one_order_of_dates(tables: list[Table]) -> list[Table]:
    """One office may write the day first and another the month."""
    dated = [{n: cells for n, cells in t.columns.items() if cells.holds_dates} for t in tables]
    orders = [
        notation.day_first(list(d.values()), t) if d else None
        for d, t in zip(dated, tables, strict=True)
    ]
    if not {True, False} <= set(orders):
        return tables

    def as_iso(cells: Cells, day_first: bool) -> Cells:
        days = pa.array(cells.days.read(day_first), from_pandas=True).cast(pa.string())
        return Cells(pc.coalesce(days, cells.texts.cast(pa.string())))

    return [
        table
        if order is None
        else replace(table, columns=table.columns | {n: as_iso(c, order) for n, c in own.items()})
        for table, own, order in zip(tables, dated, orders, strict=True)
    ]


def stacked_sheets(sheets: list[Candidate], among: list[Candidate]) -> Table:
    """With a column that names each row's sheet. Each sheet's row numbers get a round start."""
    table, sizes = stacked(sheets), [len(sheet.table) for sheet in sheets]
    step = 10 ** len(str(table.row_numbers.max()))
    *_, name = unique_names([*table.names, "Sheet"])
    labels = Cells(pa.chunked_array([pa.repeat(s.label, len(s.table)) for s in sheets]))
    note = (
        f"Read as one: {listed([sheet.label for sheet in sheets], 20)}. Each sheet's row numbers "
        f"are {step:,} higher than those of the one before."
    )
    cautions = table.cautions
    if others := [f"'{one.label}'" for one in among if one not in sheets and one.has_people]:
        cautions += (f"Left out for having other headers: {listed(others, 8)}.",)
    return replace(
        table,
        columns={**table.columns, name: labels},
        row_numbers=table.row_numbers + step * np.repeat(np.arange(len(sheets)), sizes),
        sheet_column=name,
        notes=(note, *table.notes),
        cautions=cautions,
    )
