"""The values that filters, names and colours refer to, as a new file spells them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kmcore.display import listed
from kmcore.labels import MISSING, natural_key
from kmdash.analysis.settings import Analysis
from kmdash.refresh import renaming
from kmdash.refresh.doubts import Doubt, Renaming
from kmdash.results.study import Study

_MOST_VALUES = 10_000
"""In a column with more, such as identifiers, values must match exactly."""
_SEPARATOR = re.compile(r"\s+|(?<=[^\W\d])[-–_./]+(?=\w)|(?<=\w)[-–_./]+(?=[^\W\d])|(?<=\d)\.0+$")


@dataclass(frozen=True)
class ValueMatcher:
    study: Study
    old: Study | None
    renames: Mapping[str, str]
    notes: list[str]
    """What is found is added to these."""

    def matched(self, columns: list[str], old_names: Mapping[str, str]) -> Analysis:
        """`old_names` has the earlier names of the columns that were renamed."""
        found: dict[tuple[str, str], tuple[str, ...]] = {}
        for column in columns:
            used = renaming.values_used(self.study.analysis, column)
            if used and (now := _values(self.study, column)) is not None:
                before = _values(self.old, old_names.get(column, column))
                for value, spellings in self._spellings(column, used, now, before).items():
                    found[column, value] = spellings
        return renaming.with_values(self.study.analysis, lambda *key: found.get(key, key[1:]))

    def _spellings(
        self, column: str, used: list[str], now: set[str], before: set[str] | None
    ) -> dict[str, tuple[str, ...]]:
        rules = [
            f for view in self.study.analysis.views for f in view.filters if f.column == column
        ]
        filtered = {value for rule in rules for value in rule.values or ()}
        new = sorted(now - set(used) - (before or set()), key=natural_key)
        found = {}
        for value in used:
            alike = [other for other in new if plain_spelling(other) == plain_spelling(value)]
            alike += [other for other in new if other == self.renames.get(value)]
            if alike and (value in filtered or value not in now):
                found[value] = (*([value] if value in now else []), *alike)
                also = "also " if value in now else ""
                spelled = listed(map(quoted, alike))
                self.notes.append(f"In “{column}”, “{value}” is now {also}written {spelled}.")
        new = [other for other in new if not any(other in some for some in found.values())]
        for value in sorted(filtered - now - set(found)):
            if new and self.renames.get(value) != "" and value in (before or [value]):
                text = (
                    f"A filter keeps “{value}”, which is no longer in “{column}”. What is it now?"
                )
                raise Doubt(Renaming(text, value, new, "Nothing: nobody has it now"))
            self.notes.append(f"A filter keeps “{value}”, which nobody has in “{column}” now.")
        if filtered and before and new:
            self.notes.append(
                f"The filter on “{column}” leaves out what is new there: "
                f"{listed(map(quoted, new), 8)}."
            )
        return found


def _values(study: Study | None, column: str) -> set[str] | None:
    lifetimes = study.reading.lifetimes if study else None
    if lifetimes is None or column not in lifetimes.columns:
        return None
    labels = lifetimes.columns[column].labels
    return {text or MISSING for text in labels.to_pylist()} if len(labels) <= _MOST_VALUES else None


def plain_spelling(text: str) -> str:
    """The same for "Month-to-month" and "month to month", but not for "A+" and "A-"."""
    return _SEPARATOR.sub("", text.casefold())


def quoted(text: str) -> str:
    return f"“{text}”"
