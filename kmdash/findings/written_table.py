"""What can be told of a cohort table that gives no curve: one of revenue, or one that rises."""

from dataclasses import replace

from kmcore import DataError
from kmcore.cohorts.triangle import WrittenTable
from kmdash.findings.finding import Finding
from kmdash.findings.triangle import written_finding
from kmdash.results.study import Study
from kmdash.wording import Wording


def table_without_curve(study: Study) -> WrittenTable | None:
    return study.reading.written if study.reading.lifetimes is None else None


def written_table_finding(study: Study) -> Finding:
    if (written := table_without_curve(study)) is None:
        raise DataError("This needs a cohort table of revenue, or of who was active.")
    naming, is_revenue = study.data.naming, written.is_money
    words = Wording(
        naming.people or "people",
        "active",
        naming.left or "left",
        written.unit,
        study.view.display.level,
        amount="revenue" if is_revenue else "",
        currency=naming.currency or written.currency,
    )
    finding = written_finding(
        written, words, study.view.cohorts.counts and written.triangle.has_sizes
    )
    title = (
        f"{written.holds.capitalize()} retention by cohort"
        if is_revenue
        else "Share active by cohort"
    )
    return replace(finding, title=naming.title or title)
