"""From a clinic's file to typed arrays, and the audit of what it holds.

A file travels: `sources` (format) -> `layout` (header and rows) -> `columns` (types) -> `audit` -> `loading`.
New patients skip the guessing: `sources` -> `layout` -> `stored` -> `patients`.
"""

from swarmdx.tables._old.dataset import Dataset
from swarmdx.tables._old.loading import load_dataset, read_table
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.patients import CellError, Patients, read_patients
from swarmdx.tables._old.schema import Column, Schema
from swarmdx.tables._old.writing import csv_text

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
