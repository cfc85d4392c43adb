"""What a report holds. The report, the deck and the workbook all go by this."""

import re
from dataclasses import dataclass

from kmcore import DataError
from kmcore.display import listed
from kmdash.findings.curves import curves_title
from kmdash.findings.finding import Finding
from kmdash.findings.provenance import caveats, provenance, reading_line, source_text
from kmdash.findings.topics import TOPICS, applying
from kmdash.findings.written_table import table_without_curve, written_table_finding
from kmdash.results.memo import attempt
from kmdash.results.study import Study

ABOUT = "About the data and the method"


@dataclass(frozen=True)
class Contents:
    findings: list[Finding]
    """The curves come first, and the statistician's detail last."""
    about: dict[str, str]
    """The provenance, and why any finding is missing."""


def contents(study: Study) -> Contents:
    if table_without_curve(study):
        return Contents([written_table_finding(study)], {"Data": f"{source_text(study)}."})
    findings, missing = [TOPICS["curves"].tell(study)], dict[str, list[str]]()
    for topic in sorted(applying(study)[1:], key=lambda topic: topic.is_detail):
        if isinstance(finding := attempt(topic.tell, study), DataError):
            missing.setdefault(str(finding), []).append(f"“{topic.name}”")
        else:
            findings.append(finding)
    reasons = " ".join(f"Without {listed(names, 7, 'or')}: {why}" for why, names in missing.items())
    return Contents(findings, provenance(study) | ({"Left out": reasons} if reasons else {}))


def byline(study: Study) -> str:
    return " · ".join([reading_line(study), *caveats(study)])


def file_stem(study: Study) -> str:
    """The title, as any system allows it in a file's name."""
    return " ".join(re.findall(r"[\w,'-]+", curves_title(study)))[:60].strip() or "Retention"
