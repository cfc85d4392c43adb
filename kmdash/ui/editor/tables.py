"""The one or two tables that can be typed into."""

from typing import NamedTuple

from kmcore.inputs import FILE_FIELDS, Edits, Table
from kmdash.analysis.editing import table_key
from kmdash.results.memo import attempt
from kmdash.results.study import Study


class Editable(NamedTuple):
    place: int
    """0 for the first table, and 1 for the second."""
    key: str
    original: Table
    edits: Edits

    @property
    def path(self) -> str:
        """Where the analysis has its edits."""
        return "second.edits" if self.place else "edits"


def editable_tables(study: Study) -> list[Editable]:
    data = study.data
    key = study.shared(table_key, data.source, *(getattr(data.choices, n) for n in FILE_FIELDS))
    tables = [Editable(0, key, study.original, data.edits)]
    if data.second and isinstance(table := attempt(lambda: study.tables.second), Table):
        source = data.second.source or data.source
        key = study.shared(table_key, source, data.second.choices, slot="second")
        tables.append(Editable(1, key, table, data.second.edits))
    return tables
