"""Tables that are already in memory. Their numbers are taken as they are, never through text."""

from typing import Any

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.tables._old.headers import unique_names
from swarmdx.tables._old.identifiers import is_identifier_name
from swarmdx.tables._old.limits import check_shape
from swarmdx.tables._old.schema import Reading
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import number_text, tidy


def from_frame(source: Any) -> Table:
    """A DataFrame, or anything that pandas makes one of, such as a list of records."""
    frame = source if isinstance(source, pd.DataFrame) else _as_frame(source)
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table has no data rows.")
    frame = _with_ids_from_index(frame)
    labels = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    names, notes = unique_names([tidy(label) for label in labels])
    numbers = _numeric_columns(frame)
    others = {index: frame.iloc[:, index] for index in range(len(names)) if index not in numbers}
    has_no_header = frame.columns.tolist() == list(range(len(names)))
    return Table(
        names,
        [numbers[index] if index in numbers else _texts(others[index]) for index in range(len(names))],
        np.arange(1, len(frame) + 1),
        reading=Reading(width=len(names) if has_no_header else None),
        numeric={*numbers, *(index for index, column in others.items() if _holds_floats(column))},
        notes=notes,
        categorical=frozenset(index for index, column in others.items() if column.dtype == "category"),
    )


def _as_frame(records: Any) -> pd.DataFrame:
    if isinstance(records, dict) and all(map(pd.api.types.is_scalar, records.values())):
        records = [records]  # one patient
    try:
        return pd.DataFrame(records, dtype=object if isinstance(records, list) else None)
    except (TypeError, ValueError):
        raise InputError(f"A table is a file's path or a DataFrame, not {type(records).__name__}.") from None


def _with_ids_from_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A patient ID kept in the index must still group that patient's rows."""
    ids = [name for name in frame.index.names if isinstance(name, str) and is_identifier_name(name)]
    added = {name: frame.index.get_level_values(name) for name in ids if name not in frame.columns}
    return frame.assign(**added) if added else frame


def _numeric_columns(frame: pd.DataFrame) -> dict[int, np.ndarray]:
    """Taken in two blocks, since a pandas call for each of 20,000 columns takes seconds."""
    dtypes = frame.dtypes.tolist()
    floats = [index for index, dtype in enumerate(dtypes) if dtype.kind == "f"]
    # Integers stay integers, because a float would merge long IDs.
    integers = [
        i
        for i, dtype in enumerate(dtypes)
        if isinstance(dtype, np.dtype) and np.can_cast(dtype, "i8") and dtype.kind != "b"
    ]
    columns = dict(zip(floats, frame.iloc[:, floats].to_numpy(np.float64, na_value=np.nan).T, strict=True))
    return columns | dict(zip(integers, frame.iloc[:, integers].to_numpy(np.int64).T, strict=True))


def _holds_floats(column: pd.Series) -> bool:
    return any(isinstance(cell, float) for cell in column.dropna().tolist())


def _texts(column: pd.Series) -> np.ndarray:
    cells = column.astype(object).where(column.notna(), "").tolist()
    texts = [number_text(float(cell)) if isinstance(cell, float) else str(cell) for cell in cells]
    return np.array([text.replace("\0", "") for text in texts], dtype=object)
