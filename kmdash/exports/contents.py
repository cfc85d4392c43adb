"""What a report holds. The HTML report and the deck both go by this list."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kmcore import DataError
from kmcore.display import listed
from kmdash.figures.compare import gap_figure
from kmdash.figures.curves import shown_lines
from kmdash.findings.back_test import back_test_story
from kmdash.findings.compare import compare_story
from kmdash.findings.curves import curves_story, curves_title
from kmdash.findings.finding import Finding
from kmdash.findings.forecast import forecast_story
from kmdash.findings.provenance import caveats, provenance, source_text
from kmdash.findings.rates import rates_story
from kmdash.findings.trend import trend_story
from kmdash.findings.value import value_story
from kmdash.results.cohorts import has_trend
from kmdash.results.comparison import compare
from kmdash.results.memo import attempt
from kmdash.results.study import Study

ABOUT = "About the data and the method"


@dataclass(frozen=True)
class Contents:
    stories: list[Finding]
    """The curves come first."""
    about: dict[str, str]
    """The provenance, and why any story is missing."""


def contents(study: Study) -> Contents:
    several, dated = len(study.drawn) > 1, has_trend(study)
    wanted: list[tuple[str, Callable[[Study], Finding], bool]] = [
        ("the comparison", compare_story, several),
        ("the gap over time", _gap_story, several),
        ("the trend", trend_story, dated),
        ("the churn rates", rates_story, True),
        ("the forecast", forecast_story, True),
        ("the back-test", back_test_story, True),
        ("the lifetime value", value_story, True),
    ]
    stories, missing = [curves_story(study, plot_height(study))], dict[str, list[str]]()
    for name, tell, applies in wanted:
        if not applies:
            continue
        if isinstance(story := attempt(tell, study), DataError):
            missing.setdefault(str(story), []).append(name)
        else:
            stories.append(story)
    reasons = " ".join(f"Without {listed(names, 7, 'or')}: {why}" for why, names in missing.items())
    return Contents(stories, provenance(study) | ({"Left out": reasons} if reasons else {}))


def plot_height(study: Study, least: int = 300) -> int:
    """High enough for every line's label."""
    return max(least, 20 * len(shown_lines(study)))


def byline(study: Study) -> str:
    return " · ".join([source_text(study), *caveats(study)])


def file_stem(study: Study) -> str:
    """The title, as any system allows it in a file's name."""
    return " ".join(re.findall(r"[\w,'-]+", curves_title(study)))[:60].strip() or "Retention"


def _gap_story(study: Study) -> Finding:
    comparison, words = compare(study), study.words
    interval = [f"Around each line: the {words.interval} at each time on its own."]
    return Finding(
        "The gap over time",
        f"How far each group is ahead of {comparison.reference.spoken}, or behind.",
        gap_figure(comparison, words),
        notes=interval if study.lifetimes.sizes_known else [],
    )
