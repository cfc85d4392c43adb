"""An analysis without its rows, such that it means the same on another file."""

from contextlib import suppress
from dataclasses import replace

from kmcore import DataError
from kmcore.grouping import with_fixed_edges
from kmcore.inputs import Edits
from kmdash.analysis.settings import Analysis, Source, View
from kmdash.refresh.renaming import chosen_groups, named_groups
from kmdash.results.study import Study


def settings_alone(study: Study) -> Analysis:
    """What was worked out from this file is fixed, and what holds for it alone is dropped."""
    analysis, reading = study.analysis, study.reading
    choices = analysis.data.choices
    if reading.lifetimes is not None:
        choices = reading.pinned()
        studies = [study, *map(study.showing, analysis.pins)]
        view, *pinned = map(_fixed_view, studies)
        pins = (replace(pin, view=own) for pin, own in zip(analysis.pins, pinned, strict=True))
        colours = {key: colour for each in studies for key, colour in _colours(each).items()}
        analysis = (
            replace(analysis, view=view, pins=tuple(pins))
            .set("naming.unit", study.words.unit)
            .set("naming.earlier_colours", analysis.data.naming.earlier_colours | colours)
            .set("statuses", tuple(dict.fromkeys([*analysis.data.statuses, *statuses_in(study)])))
        )
    choices = replace(choices, as_of=None, encoding=None, delimiter=None, overrule=None)
    for path, source in analysis.data.sources.items():
        analysis = analysis.set(path, Source(source.name, b"", is_left_out=True))
    if analysis.data.second:
        analysis = analysis.set("second.edits", Edits())
    return analysis.set("choices", choices).set("edits", Edits())


def statuses_in(study: Study) -> list[str]:
    """The values of the column that says who left."""
    options = (option for option in study.reading.options if option.field == "left")
    return [str(value) for option in options for _, value in option.values]


def _fixed_view(study: Study) -> View:
    """Bands of equal size keep their edges, if the user has done anything with one of them."""
    view = replace(study.view, splits=study.view.splits or study.splits)
    prefix = study.key_of("")
    if chosen_groups(view) or any(key.startswith(prefix) for key in named_groups(study.analysis)):
        with suppress(DataError):
            splits = (with_fixed_edges(study.as_read, s, view.filters) for s in view.splits or ())
            return replace(view, splits=tuple(splits))
    return view


def _colours(study: Study) -> dict[str, str]:
    try:
        return {study.key_of(line.label): study.colours[line.label] for line in study.drawn}
    except DataError:
        return {}
