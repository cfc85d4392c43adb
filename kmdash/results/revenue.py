"""Gross and net revenue retention of those who pass the filters."""

from dataclasses import replace
from functools import partial

import pandas as pd

from kmcore import DataError
from kmcore.cohorts.revenue import Ledger
from kmcore.cohorts.triangle import Triangle
from kmcore.grouping import Split
from kmcore.inputs.amounts import amount_columns, amount_of, currency_of
from kmcore.inputs.log_amounts import Payments, payments_in
from kmdash.results.activity import log_unit, whole_log
from kmdash.results.cohorts import cohort_groups, cohort_split
from kmdash.results.groups import Groups
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.wording import Wording


def ledger_of(study: Study) -> Ledger:
    if ledger := study.as_read.ledger:
        return ledger
    if (payments := payments_of(study)) is None:
        raise DataError("This needs an amount for each person and period.")
    if (everyone := whole_log(study)) is not study.as_read:
        payments = study.shared(payments_in, everyone, payments.column) or payments
    return study.memo(Payments.ledger, payments, log_unit(study))


def payments_of(study: Study) -> Payments | None:
    """Of a log: the chosen amount, or else the likeliest, whose rows can be added up."""
    if study.as_read.log is None:
        return None
    names = study.shared(amount_columns, study.as_read)
    for name in sorted(names, key=lambda name: name != study.view.amount_column):
        found = attempt(partial(study.shared, payments_in, study.as_read, name, slot=name))
        if isinstance(found, Payments):
            return found
    return None


def revenue_words(study: Study) -> Wording:
    """In money and in the file's own periods, whatever the page is in."""
    ledger, lifetimes, name = ledger_of(study), study.as_read, "revenue"
    if lifetimes.ledger:
        name = study.shared(amount_of, lifetimes, ledger.column, slot=ledger.column).column_name
    return replace(
        study.words,
        unit=ledger.unit or study.timing.file_unit,
        amount=name,
        currency=study.data.naming.currency or currency_of(lifetimes.columns, ledger.column),
    )


def revenue_table(study: Study) -> pd.DataFrame:
    groups = _of_whole_log(study, ()) or study.groups
    return study.memo(_retention, ledger_of(study), groups, study.words.level)


def revenue_triangle(study: Study) -> Triangle:
    cohorts = _of_whole_log(study, (cohort_split(study),)) or cohort_groups(study)
    return study.memo(_triangle, ledger_of(study), cohorts)


def _of_whole_log(study: Study, splits: tuple[Split, ...]) -> Groups | None:
    """None unless the ledger holds people whom the curves do not."""
    if len(ledger_of(study).reach) == len(study.as_read):
        return None
    slot = ("whole log", bool(splits))
    return study.memo(Groups, whole_log(study), splits, study.view.filters, slot=slot)


def _retention(ledger: Ledger, groups: Groups, level: float) -> pd.DataFrame:
    return ledger.retention(groups.grouping.codes >= 0, level)


def _triangle(ledger: Ledger, cohorts: Groups) -> Triangle:
    return ledger.triangle(cohorts.grouping.codes, cohorts.grouping.labels)
