"""Bytes -> table -> lifetimes, with a report of every row not used."""

from kmcore.inputs.amounts import amount_of
from kmcore.inputs.choices import FILE_FIELDS, Choices, Option, Outcome, Question
from kmcore.inputs.load import load_table
from kmcore.inputs.reading import Reading, read
from kmcore.inputs.report import RowReport
from kmcore.inputs.table import Edits, Table
from kmcore.inputs.templates import TEMPLATES
from kmcore.inputs.text.periods import next_period_name

__all__ = [
    "FILE_FIELDS",
    "TEMPLATES",
    "Choices",
    "Edits",
    "Option",
    "Outcome",
    "Question",
    "Reading",
    "RowReport",
    "Table",
    "amount_of",
    "load_table",
    "next_period_name",
    "read",
]
