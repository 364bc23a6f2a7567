"""The one CSV writer."""

import csv
import io
import re
from typing import Any

import numpy as np

from swarmdx.tables.cells import Cells

BYTE_ORDER_MARK = "\ufeff"

# A spreadsheet would run such a cell. Signed numbers and labels such as "-" or "+/-" are harmless.
_FORMULA = re.compile(r"\0(?=[\s=@+-])(?![-+][\d.,]*(?:[eE][-+]?\d+)?%?\0|[-+/]+\0)(?=\s*[-+=@]|[\t\r])")
_FORMULA_SIGNS = "=@+-\t\r"
# Where the list separator is a semicolon, a spreadsheet would start a new cell at one, or at a tab.
_INNER_FORMULA = re.compile(r"([;\t]\s*)(?=[=@]|[-+]\w+[(|])")


def csv_text(columns: Any) -> str:
    """A DataFrame without its index, or a mapping of names to columns, as CSV.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Text beyond ASCII brings a byte
    order mark, without which Excel garbles it.
    """
    names, fields = [str(name) for name, _ in columns.items()], [_fields(each) for _, each in columns.items()]
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_fields(names))
    writer.writerows(zip(*fields, strict=True))
    text = stream.getvalue()
    return text if text.isascii() else BYTE_ORDER_MARK + text


def _fields(column: Any) -> list[str]:
    if not isinstance(column, Cells):
        blank = column.isna().to_numpy() if hasattr(column, "isna") else np.zeros(len(column), bool)
        values = column.tolist() if hasattr(column, "tolist") else column
        column = Cells.of(
            "" if is_blank or value is None or value != value else str(value).replace("\0", "")
            for value, is_blank in zip(values, blank.tolist(), strict=True)
        )
    joined = column.joined
    if any(sign in joined for sign in _FORMULA_SIGNS):
        joined = (
            _INNER_FORMULA.sub(r"\1'", _FORMULA.sub("\0'", joined)).replace("\r\n", "\n").replace("\r", "\n")
        )
    return Cells(joined).texts()
