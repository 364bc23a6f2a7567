"""From a clinic's file to typed arrays, and the audit of what it holds."""

from swarmdx.tables.dataset import Dataset
from swarmdx.tables.options import TableOptions
from swarmdx.tables.schema import Column, Schema
from swarmdx.tables.writing import csv_text

__all__ = ["Column", "Dataset", "Schema", "TableOptions", "csv_text"]
