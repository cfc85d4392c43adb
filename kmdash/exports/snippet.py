"""The few lines of Python that reproduce the numbers. Users' text is only ever a literal."""

from dataclasses import fields, is_dataclass
from pathlib import PurePath

from kmcore.inputs import Edits
from kmdash.analysis.settings import Data, Source
from kmdash.findings.provenance import provenance
from kmdash.results.adjusting import adjusted
from kmdash.results.comparison import compare
from kmdash.results.largest_gap import GapSearch
from kmdash.results.significance import SignificanceTests
from kmdash.results.study import Study
from kmdash.wording import capitalised


def snippet(study: Study) -> str:
    body = "\n".join(
        [
            *_reading(study),
            *_timing(study),
            *_weighting(study),
            *_grouping(study),
            "",
            *_headline(study),
            *_tests(study),
            *_curves(study),
        ]
    )
    analysis = study.analysis
    grouping = {"Filter": analysis.view.filters, "Split": study.splits, "group_rows": True}
    inputs = {"Choices": True, "Edits": analysis.data.is_edited, "load_table": True, "read": True}
    replacing = "from dataclasses import replace\n" if "= replace(" in body else ""
    about = "\n".join(f"# {name}: {text!r}" for name, text in provenance(study).items())
    # Python takes an encoding from a comment in the first two lines, so those are ours.
    return f"""# Put this script beside the data file, and run it there.
# To install kmcore, run `pip install .` in a copy of the dashboard's source folder.
from contextlib import suppress
{replacing}from pathlib import Path

import kmcore
from kmcore.grouping import {", ".join(filter(grouping.get, grouping))}
from kmcore.inputs import {", ".join(filter(inputs.get, inputs))}

{body}

{about}
"""


def data_file_name(source: Source) -> str:
    """Samples, a database's tables and pasted or typed data have a title, not a file's name."""
    name = PurePath(source.name)
    suffix = ".parquet" if source.data.startswith(b"PAR1") else ".csv"
    return name.name if name.suffix else name.name + suffix


def _reading(study: Study) -> list[str]:
    analysis = study.settled
    return [
        f"file = Path({data_file_name(analysis.data.source)!r})",
        f"choices = {_source(analysis.data.choices)}",
        "table = load_table(file.read_bytes(), file.name, choices)",
        *_editing("table", analysis.data.edits),
        *_joining(study),
        "lifetimes = read(table, choices).lifetimes",
    ]


def data_files(data: Data) -> dict[str, Source]:
    """The files that the script reads, each under a name of its own."""
    files: dict[str, Source] = {}
    for source in data.sources.values():
        name = data_file_name(source)
        files[f"second {name}" if name in files else name] = source
    return files


def _editing(table: str, edits: Edits) -> list[str]:
    return [] if edits == Edits() else [f"{table} = {table}.edited({_source(edits)})"]


def _joining(study: Study) -> list[str]:
    if (second := study.data.second) is None:
        return []
    return [
        f"file = Path({list(data_files(study.data))[-1]!r})",
        f"second = load_table(file.read_bytes(), file.name, {_source(second.choices)})",
        *_editing("second", second.edits),
        f"table = kmcore.inputs.join_tables(table, second, choices, {study.tables.names!r}).table",
    ]


def _weighting(study: Study) -> list[str]:
    if (amount := study.measured.amount) is None:
        return []
    return [
        f"amount = kmcore.inputs.amount_of(lifetimes, {amount.column!r})",
        "lifetimes = lifetimes.weighted(amount.weights)  # Tests and fits stay on people.",
    ]


def _grouping(study: Study) -> list[str]:
    splits, filters = (", ".join(map(_source, p)) for p in (study.splits, study.view.filters))
    return [
        f"grouping = group_rows(lifetimes, splits=[{splits}], filters=[{filters}])",
        "groups = grouping.counts(lifetimes)",
    ]


def _timing(study: Study) -> list[str]:
    timing, as_read, lines = study.timing, study.as_read, []
    if timing.unit != timing.file_unit:
        if timing.file_unit != as_read.unit:
            lines.append(f"lifetimes = replace(lifetimes, unit={timing.file_unit!r})")
        lines.append(f"lifetimes = lifetimes.in_unit({timing.unit!r})")
    if study.lifetimes.whole_periods and not as_read.whole_periods:
        declared = "lifetimes = replace(lifetimes, whole_periods=True)"
        lines.insert(len(lines) if as_read.from_dates else 0, declared)
    return lines


def _headline(study: Study) -> list[str]:
    """The key figures of the Curves page, and the gap that its sentence names."""
    study = study.measured
    words, time = study.words, float(study.headline_time)
    filters = ", ".join(map(_source, study.view.filters))
    lines = [
        f"(everyone,) = group_rows(lifetimes, filters=[{filters}]).counts(lifetimes).values()",
        f"overall = kmcore.kaplan_meier(everyone, level={words.level!r})",
        f"print({capitalised(f'{words.kept} at {words.at(time)}:')!r}, overall.at({time!r}))",
        f"print({f'Half had {words.left} by:'!r}, overall.quantile(0.5))",
    ]
    if words.has_intervals:
        people, left = (f"{capitalised(word)}:" for word in (words.people, words.left))
        lines.insert(2, f"print({people!r}, everyone.people, {left!r}, everyone.left)")
    if gap := GapSearch(study).largest:
        gap = gap if gap.difference().value >= 0 else gap.reversed()
        pair = [gap.line.label, gap.reference.label]
        about = f"{gap.line.name} less {gap.reference.name} at {words.at(gap.horizon)}:"
        lines += [
            f"pair = [kmcore.kaplan_meier(groups[g], level={words.level!r}) for g in {pair!r}]",
            f"print({about!r}, kmcore.compare.retention_difference(*pair, {float(gap.horizon)!r}))",
        ]
    return [*lines, ""]


def _tests(study: Study) -> list[str]:
    if len(study.drawn) < 2 or not SignificanceTests(study).are_possible:
        return []
    comparison, held = compare(study), adjusted(study)
    terms = f"{comparison.reference.label!r}, {study.words.level!r}"
    lines = ["test = kmcore.log_rank(groups)", f"ratios = kmcore.hazard_ratios(groups, {terms})"]
    if not held:
        return [*lines, "print(test, ratios, sep='\\n')", ""]
    others = [contrast.line.label for contrast in comparison.contrasts]
    with_gap = [contrast.line.label for contrast in comparison.contrasts if held.gap(contrast)]
    return [
        lines[0],
        f"adjusted = kmcore.regression.adjust(lifetimes, grouping, {list(held.models.columns)!r})",
        f"ratios = {{label: adjusted.ratio(label, {terms}) for label in {others!r}}}",
        f"standardised = adjusted.standardised({float(comparison.horizon)!r})",
        f"gaps = {{label: standardised.gap(label, {terms}) for label in {with_gap!r}}}",
        "print(test, adjusted.test, ratios, gaps, sep='\\n')",
        "",
    ]


def _curves(study: Study) -> list[str]:
    names = {line.label: line.name for line in study.lines if line.name != line.label}
    lines = [f"names = {names!r}"] if names else []
    lines += [f"del groups[{g.label!r}]  # It has no curve." for g in study.groups if g.problem]
    level, model = study.words.level, study.view.display.model
    name = "names.get(label, label)" if names else "label"
    return [
        *lines,
        "curves = {}",
        "for label, counts in groups.items():",
        f"    curve = curves[label] = kmcore.kaplan_meier(counts, level={level!r})",
        f"    print({name}, 'median', curve.quantile(0.5))",
        f"    for time in {[float(time) for time in study.milestones]!r}:",
        "        print('  at', time, curve.at(time))",
        "    with suppress(kmcore.DataError):  # Some data has no fit.",
        f"        print('  fit', kmcore.fit(counts, {model!r}).parameters)",
    ]


def _source(settings: object) -> str:
    """The call that makes these settings, without the arguments that are at their default."""
    assert is_dataclass(settings)
    given = ((field, getattr(settings, field.name)) for field in fields(settings))
    arguments = (f"{f.name}={value!r}" for f, value in given if value not in (f.default, {}))
    return f"{type(settings).__name__}({', '.join(arguments)})"
