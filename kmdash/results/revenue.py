"""Gross and net revenue retention of those who pass the filters."""

from dataclasses import replace

import pandas as pd

from kmcore import DataError
from kmcore.cohorts.revenue import Ledger
from kmcore.cohorts.triangle import Triangle
from kmcore.inputs.amounts import amount_of
from kmdash.results.cohorts import cohort_groups
from kmdash.results.groups import Groups
from kmdash.results.study import Study
from kmdash.wording import Wording


def ledger_of(study: Study) -> Ledger:
    if (ledger := study.as_read.ledger) is None:
        raise DataError("This needs an amount for each person and period.")
    return ledger


def revenue_words(study: Study) -> Wording:
    """In money and in the file's own periods, whatever the page is in."""
    ledger = ledger_of(study)
    amount = study.shared(amount_of, study.as_read, ledger.column, slot=ledger.column)
    return replace(
        study.words,
        unit=ledger.unit or study.timing.file_unit,
        amount=amount.column_name,
        currency=study.data.naming.currency or amount.currency,
    )


def revenue_table(study: Study) -> pd.DataFrame:
    return study.memo(_retention, ledger_of(study), study.groups, study.words.level)


def revenue_triangle(study: Study) -> Triangle:
    return study.memo(_triangle, ledger_of(study), cohort_groups(study))


def _retention(ledger: Ledger, groups: Groups, level: float) -> pd.DataFrame:
    return ledger.retention(groups.grouping.codes >= 0, level)


def _triangle(ledger: Ledger, cohorts: Groups) -> Triangle:
    return ledger.triangle(cohorts.grouping.codes, cohorts.grouping.labels)
