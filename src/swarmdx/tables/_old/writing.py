"""The one CSV writer."""

import re

import pandas as pd

BYTE_ORDER_MARK = "\ufeff"

# A spreadsheet would run such a cell. Signed numbers and labels such as "-" or "+/-" are harmless.
_FORMULA = re.compile(r"(?![-+][\d.,]*(?:[eE][-+]?\d+)?%?\Z|[-+/]+\Z)(?:\s*[-+=@]|[\t\r])")
_NEEDS_QUOTES = re.compile(r'[,";\t\r\n]')
_MAY_BE_FORMULA = re.compile(r"\0(?:[\s=@+]|-(?![\d.]*\0))")


def csv_text(frame: pd.DataFrame) -> str:
    """`frame` as CSV, without its index.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Text beyond ASCII brings a byte
    order mark, without which Excel garbles it.
    """
    header = _escaped([str(name) for name in frame.columns])
    columns = [_fields(column) for _, column in frame.items()]
    lines = map(",".join, [header, *zip(*columns, strict=True)])
    text = "\n".join(line or '""' for line in lines) + "\n"
    return text if text.isascii() else BYTE_ORDER_MARK + text


def _fields(column: pd.Series) -> list[str]:
    cells = column.tolist()
    if column.dtype.kind == "O" and set(map(type, cells)) == {str}:
        return _escaped(cells)
    texts = list(map(str, cells))
    for row in column.isna().to_numpy().nonzero()[0]:
        texts[row] = ""
    return texts if column.dtype.kind in "fiub" else _escaped(texts)


def _escaped(texts: list[str]) -> list[str]:
    joined = "\0" + "\0".join(texts) + "\0"  # one scan tells that most columns need no work
    if _MAY_BE_FORMULA.search(joined):
        texts = ["'" + text if _FORMULA.match(text) else text for text in texts]
    if _NEEDS_QUOTES.search(joined):
        texts = [
            '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text for text in texts
        ]
    return texts
