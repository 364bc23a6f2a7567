"""The one CSV writer."""

import csv
import io
import re
from typing import Any

from swarmdx.tables.cells import Cells

BYTE_ORDER_MARK = "\ufeff"

# A spreadsheet would run such a cell. Signed numbers and labels such as "-" or "+/-" are harmless.
_FORMULA = re.compile(r"\0(?=\s*[-+=@]|[\t\r])(?![-+][\d.,]*(?:[eE][-+]?\d+)?%?\0|[-+/]+\0)")
# Where lists are separated by semicolons, a spreadsheet starts a new cell at one.
_INNER_FORMULA = re.compile(r"([;\t]\s*)(?=[=@]|[-+]\w+[(|])")


def csv_text(columns: Any) -> str:
    """A DataFrame without its index, or a mapping of names to columns, as CSV.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Text beyond ASCII brings a byte
    order mark, without which Excel garbles it.
    """
    header = _fields(_as_cells([str(name) for name, _ in columns.items()]))
    rows = zip(*(_fields(_as_cells(column)) for _, column in columns.items()), strict=True)
    text = "\n".join([",".join(header), *(line or '""' for line in map(",".join, rows)), ""])
    return text if text.isascii() else BYTE_ORDER_MARK + text


def _as_cells(column: Any) -> Cells:
    if isinstance(column, Cells):
        return column
    if hasattr(column, "isna"):  # pandas has several kinds of blank
        column = column.astype(object).where(column.notna(), "")
    values = column.tolist() if hasattr(column, "tolist") else column
    return Cells.of(
        ["" if value is None or value != value else str(value).replace("\0", "") for value in values]
    )


def _fields(cells: Cells) -> list[str]:
    """Most columns of a large table hold only numbers, so each step first looks whether it has any work."""
    joined = cells.joined
    if any(sign in joined for sign in "=@+-\t\r"):
        joined = _INNER_FORMULA.sub(r"\1'", _FORMULA.sub("\0'", joined))
    texts = Cells(joined).texts()
    if not any(mark in joined for mark in ',"\r\n'):
        return texts
    fields = {text: _quoted(text) for text in set(texts) if text}
    return list(map(fields.get, texts, texts))


def _quoted(text: str) -> str:
    csv.writer(line := io.StringIO()).writerow([text])
    return line.getvalue().removesuffix("\r\n")
