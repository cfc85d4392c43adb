"""A second table in an analysis: what it is called, and what becomes of it with a new file."""

from dataclasses import replace

from kmcore.inputs import Edits
from kmdash.analysis.settings import Data, SecondTable


def name_of_second(data: Data) -> str:
    """A file's name or, for another sheet of the same workbook, that sheet's."""
    if data.second is None:
        return ""
    return data.second.source.name if data.second.source else data.second.choices.sheet or ""


def name_of_both(data: Data) -> str:
    """'customers.csv + cancellations.csv', or just the first."""
    if data.second and data.second.source is None:
        return f"{data.source.name} ({data.choices.sheet} + {name_of_second(data)})"
    return " + ".join(filter(None, [data.source.name, name_of_second(data)]))


def for_next_file(second: SecondTable | None) -> SecondTable | None:
    """A file of its own stays as it is. A sheet is read from the new workbook, without edits."""
    return replace(second, edits=Edits()) if second and second.source is None else second


def still_old(data: Data) -> str:
    """What to say once the first table has been replaced. Empty if nothing old is left."""
    if data.second is None or data.second.source is None:
        return ""
    return (
        f"The second table is still the earlier “{data.second.source.name}”; if there is a newer "
        "one, replace it on the Data page."
    )
