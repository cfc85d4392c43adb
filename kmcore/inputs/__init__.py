"""Bytes -> table -> lifetimes, with a report of every row not used."""

from kmcore.inputs.amounts import amount_of
from kmcore.inputs.choices import FILE_FIELDS, JOIN_FIELDS, Choices, Option, Outcome, Question
from kmcore.inputs.joining.join import Joined, join_tables
from kmcore.inputs.load import load_table
from kmcore.inputs.reading import Reading, read
from kmcore.inputs.report import RowReport
from kmcore.inputs.table import Edits, Table
from kmcore.inputs.templates import TEMPLATES
from kmcore.inputs.text.periods import next_period_name

__all__ = [
    "FILE_FIELDS",
    "JOIN_FIELDS",
    "TEMPLATES",
    "Choices",
    "Edits",
    "Joined",
    "Option",
    "Outcome",
    "Question",
    "Reading",
    "RowReport",
    "Table",
    "amount_of",
    "join_tables",
    "load_table",
    "next_period_name",
    "read",
]
