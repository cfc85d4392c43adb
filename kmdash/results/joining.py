"""An analysis with a second table added or removed, and the choices that still hold."""

from dataclasses import replace

from kmcore import DataError
from kmcore.inputs import FILE_FIELDS, JOIN_FIELDS
from kmdash.analysis import saved
from kmdash.analysis.settings import Analysis, SecondTable
from kmdash.results.memo import Memo, attempt
from kmdash.results.study import Study

OF_ANY_JOIN = (*FILE_FIELDS, "day_first", "decimal", "log_event", "inactive_after")
"""The choices that hold whichever columns are read."""


def with_second(study: Study, second: SecondTable | None, memo: Memo) -> Analysis:
    """`memo` is the new study's. Raises DataError if the second table cannot be loaded."""
    analysis = study.analysis
    if second and second.source is None:  # The first must stay the sheet that is in view.
        analysis = analysis.set("choices.sheet", study.reading.choices.sheet)
    choices = analysis.data.choices
    afresh = analysis.set("second", second).set("choices", choices.only(OF_ANY_JOIN))
    new = with_second_found(Study(afresh, memo))
    if (
        study.reading.lifetimes is not None
        and _first_gives_curve(study)
        and _first_gives_curve(new)
    ):
        return new.analysis.set("choices", replace(choices, **dict.fromkeys(JOIN_FIELDS)))
    return new.analysis


def with_second_found(study: Study) -> Study:
    """If the file lacks the chosen sheet, its likeliest is read. An empty one is a DataError."""
    if (second := study.data.second) is None:
        return study
    if second.source and saved.is_saved(second.source):
        raise DataError("That is a saved analysis. To open it, upload it in the side panel.")
    is_own_file = second.source is not None
    if is_own_file and isinstance(attempt(lambda: study.tables.second), DataError):
        study = study.having("second.choices", replace(second.choices, sheet=None))
    if not len(study.tables.second):
        raise DataError(f"“{study.tables.names[1]}” has headings but no rows.")
    return study


def _first_gives_curve(study: Study) -> bool:
    """Whether any second table only adds columns."""
    joined = study.tables.joined
    return joined.kind in ("traits", None) and joined.row_offsets[0] == 0
