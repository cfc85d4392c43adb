"""An analysis without its rows, such that it means the same on another file."""

from contextlib import suppress
from dataclasses import replace

from kmcore import DataError
from kmcore.grouping import Split, with_fixed_edges
from kmcore.inputs import Edits
from kmdash.analysis.settings import Analysis, Pin, Source
from kmdash.refresh.renaming import chosen_groups, named_groups
from kmdash.results.comparison import compare
from kmdash.results.largest_gap import GapSearch
from kmdash.results.league import league
from kmdash.results.reasons import ReasonShares
from kmdash.results.study import Study


def settings_alone(study: Study) -> Analysis:
    """What was worked out from this file is fixed, and what holds for it alone is dropped."""
    analysis, reading = study.analysis.set("refreshed_from", ""), study.reading
    choices = analysis.data.choices
    if reading.lifetimes is not None:
        choices = reading.pinned()
        studies = [study, *map(study.showing, analysis.pins)]
        pins = tuple(_fixed_pin(pin, study.showing(pin)) for pin in analysis.pins)
        colours = {key: colour for each in studies for key, colour in _colours(each).items()}
        analysis = (
            replace(analysis, pins=pins)
            .set("splits", _fixed_splits(study))
            .set("naming.unit", study.words.unit)
            .set("naming.earlier_colours", analysis.data.naming.earlier_colours | colours)
            .set("statuses", tuple(dict.fromkeys([*analysis.data.statuses, *statuses_in(study)])))
        )
    choices = replace(choices, as_of=None, encoding=None, delimiter=None, overrule=None)
    # That one file's last period was over says nothing of the next file's.
    choices = replace(choices, drop_last_period=choices.drop_last_period or None)
    for path, source in analysis.data.sources.items():
        analysis = analysis.set(path, Source(source.name, b"", is_left_out=True))
    if analysis.data.second:
        analysis = analysis.set("second.edits", Edits())
    return analysis.set("choices", choices).set("edits", Edits())


def statuses_in(study: Study) -> list[str]:
    """The values of the column that says who left."""
    options = (option for option in study.reading.options if option.field == "left")
    return [str(value) for option in options for _, value in option.values if value]


def _fixed_pin(pin: Pin, study: Study) -> Pin:
    """Read at the same time in every month, so that its figures can be compared."""
    view = pin.view.set("splits", _fixed_splits(study))
    with suppress(DataError):
        if pin.topic in ("curves", "league") and not view.display.milestones:
            view = view.set("display.milestones", (_time_of_sentence(study.measured, pin.topic),))
        elif pin.topic in ("comparison", "gap"):
            view = view.set("comparing.horizon", compare(study).horizon)
        elif pin.topic == "reasons":
            view = view.set("comparing.horizon", ReasonShares(study).horizon)
    return replace(pin, view=view)


def _time_of_sentence(study: Study, topic: str) -> float:
    return league(study).time if topic == "league" else GapSearch(study).time_told


def _fixed_splits(study: Study) -> tuple[Split, ...]:
    """Bands of equal size keep their edges, if the user has done anything with one of them."""
    if study.reading.lifetimes is None:
        return study.view.splits or ()
    view, splits = study.view, study.view.splits or study.splits
    prefix = study.key_of("")
    if chosen_groups(view) or any(key.startswith(prefix) for key in named_groups(study.analysis)):
        with suppress(DataError):
            return tuple(with_fixed_edges(study.as_read, split, view.filters) for split in splits)
    return splits


def _colours(study: Study) -> dict[str, str]:
    try:
        return {study.key_of(line.label): study.colours[line.label] for line in study.drawn}
    except DataError:
        return {}
