"""What a report holds. The report, the deck and the workbook all go by this."""

import re
from dataclasses import dataclass, replace

from kmcore import DataError
from kmcore.display import listed
from kmdash.findings.curves import curves_title
from kmdash.findings.provenance import METHOD_OF_PAGE, provenance
from kmdash.findings.slide import Slide, open_view_as_pin, slide_of
from kmdash.findings.topics import TOPICS, Topic
from kmdash.results.study import Study

ABOUT = "About the data and the method"
MOST_UNPINNED = 6
_USUAL = (
    *("curves", "comparison", "revenue", "calendar", "triangle", "leavers"),
    *("reasons", "activity", "trend", "ranking", "projection", "rates"),
)
"""Without pins, the first six of these that the data can answer with something new."""


@dataclass(frozen=True)
class Contents:
    title: str
    slides: list[Slide]
    about: dict[str, str]
    """The provenance and the method."""


def contents(study: Study, most_panels: int | None = None) -> Contents:
    pins = study.analysis.pins
    slides = [slide_of(pin, study, most_panels) for pin in pins] or _usual(study, most_panels)
    return Contents(title_of(study), slides, _about(slides))


def unpinned(topic: Topic, study: Study, most_panels: int | None = None) -> Slide:
    return slide_of(open_view_as_pin(topic, study), study, most_panels)


def title_of(study: Study) -> str:
    if study.analysis.pins or study.table_without_curve:
        return study.data.naming.title or f"Retention in {study.data.source.name}"
    return curves_title(study)


def file_stem(study: Study) -> str:
    """The title, as any system allows it in a file's name."""
    return " ".join(re.findall(r"[\w,'-]+", title_of(study)))[:60].strip() or "Retention"


def _usual(study: Study, most_panels: int | None) -> list[Slide]:
    slides: list[Slide] = []
    for topic in (TOPICS[key] for key in _USUAL):
        if len(slides) == MOST_UNPINNED or not topic.applies(study):
            continue
        slide = unpinned(topic, study, most_panels)
        claims = [other.claim for other in slides]
        if slide.finding.other_verdict and slide.claim in claims:
            slide = replace(slide, finding=slide.finding.in_other_words())
        if slide.is_told and slide.claim not in claims:
            slides.append(slide)
        elif topic.key == "curves":
            topic.tell(study)  # Without a curve there is nothing to share, and this says why.
    if not slides:
        raise DataError("There is nothing to share yet.")
    return sorted(slides, key=lambda slide: list(TOPICS).index(slide.topic.key))


def _about(slides: list[Slide]) -> dict[str, str]:
    """What does not hold for every slide says for which it does."""
    statements = [provenance(slide.study) for slide in slides]
    about = {}
    for heading in statements[0]:
        numbers: dict[str, list[str]] = {}
        for number, statement in enumerate(statements, 1):
            numbers.setdefault(statement[heading], []).append(str(number))
        about[heading] = " ".join(
            f"For {listed(some, len(some))}: {text.rstrip('.')}." if len(numbers) > 1 else text
            for text, some in numbers.items()
        )
    pages = {slide.topic.page for slide in slides if not slide.study.table_without_curve}
    return about | {name: text for page, (name, text) in METHOD_OF_PAGE.items() if page in pages}
