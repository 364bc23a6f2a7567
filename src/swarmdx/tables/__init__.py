"""From a clinic's file to typed arrays, and the audit of what it holds.

A file travels: `sources` (format) -> `layout` (header and rows) -> `columns` (types) -> `audit` -> `loading`.
New patients skip the guessing: `sources` -> `layout` -> `stored` -> `patients`.
"""

from swarmdx.tables.dataset import Dataset
from swarmdx.tables.loading import load_dataset, read_table
from swarmdx.tables.options import TableOptions
from swarmdx.tables.patients import CellError, Patients, read_patients
from swarmdx.tables.schema import Column, Schema
from swarmdx.tables.writing import csv_text

__all__ = [
    "CellError",
    "Column",
    "Dataset",
    "Patients",
    "Schema",
    "TableOptions",
    "csv_text",
    "load_dataset",
    "read_patients",
    "read_table",
]
