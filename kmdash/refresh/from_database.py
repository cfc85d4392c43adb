"""New data for an analysis, from a table in a database."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from kmcore.database import Fetched
from kmcore.inputs import Choices
from kmdash.refresh import renaming
from kmdash.refresh.settings_alone import settings_alone
from kmdash.results.study import Study


def choices_to_carry(study: Study) -> Choices:
    has_data = not study.data.source.is_left_out
    return (settings_alone(study) if has_data else study.analysis).data.choices


def columns_to_keep(study: Study) -> Iterable[str]:
    """For a table that is reduced: those that were kept last time, or else those in use."""
    origin = study.data.source.origin
    if origin and origin.is_reduced and not study.data.source.is_left_out:
        return study.original.names
    return [name for view in study.analysis.views for name in renaming.view_columns(view)]


def choices_changed(study: Study, fetched: Fetched) -> dict[str, Any]:
    """Such as the column of counts, once a table has grown so large that it is counted."""
    before = asdict(choices_to_carry(study))
    return {name: value for name, value in asdict(fetched.choices).items() if value != before[name]}
