"""The two ways to read a table afresh: as a typed DataFrame, and as a dataset for a study."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.tables._old.audit import Audit
from swarmdx.tables._old.categories import find_levels
from swarmdx.tables._old.columns import Typed, type_columns
from swarmdx.tables._old.dataset import Dataset
from swarmdx.tables._old.identifiers import why_no_measurement
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.rules import Rules
from swarmdx.tables._old.schema import NUMBER, Schema
from swarmdx.tables._old.sources import Source, open_table, source_name
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import counted


def read_table(
    path: Source,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    categorical: str | Sequence[str] = (),
    missing: str | Sequence[str] = (),
    ranges: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table of any supported format into a DataFrame of numbers and text, with every column.

    The keywords are the command line's options of the same names. Labels, dates and codes such as 007 stay
    text. The audit is left to `study` and `DiagnosisClassifier`, so no value is judged implausible here.

    Raises `InputError` if the file, or a number in it, cannot be read without guessing.
    """
    given: dict = {
        "sheet": sheet,
        "header": header,
        "categorical": categorical,
        "missing": missing,
        "ranges": ranges,
    }
    options = TableOptions(encoding=encoding, separator=separator, decimal=decimal, **given)
    table = open_table(path, options)
    columns = type_columns(table, range(len(table.names)), Rules.of(table, options), decimal)
    _refuse([typed.problem for typed in columns.values() if typed.problem and not _is_identifier(typed)])
    return pd.DataFrame(
        {table.names[index]: _series(table, index, typed) for index, typed in columns.items()}
    )


def load_dataset(
    source: Source, options: TableOptions, *, min_class_rows: int = 10, refuse_leaks: bool = True
) -> Dataset:
    """Read, type and audit a training table. Raises `InputError` for anything that would spoil a study."""
    if options.target is None:
        raise InputError("Say which column holds the diagnosis, with --target.")
    audit = Audit(
        open_table(source, options), options, min_class_rows=min_class_rows, refuse_leaks=refuse_leaks
    )
    _refuse(audit.problems)
    assert audit.outcome is not None
    table, positions = audit.table, {index: position for position, index in enumerate(audit.features)}
    return Dataset(
        X=audit.X,
        y=audit.y,
        classes=audit.outcome.classes,
        groups=audit.groups,
        group_column=None if audit.group is None else table.names[audit.group],
        rows=table.rows,
        schema=Schema(tuple(audit.columns), audit.outcome, table.reading),
        keep=tuple(positions[index] for index in audit.keep),
        left_out={table.names[index]: reason for index, reason in sorted(audit.left_out.items())},
        warnings=audit.warnings,
        rows_without_outcome=audit.rows_without_outcome,
        name=source_name(source),
        digest=_digest(audit),
        labels=partial(_labels, table),
    )


def _refuse(problems: list[str]) -> None:
    if problems:
        shown, hidden = problems[:3], len(problems) - 3
        more = [f"`swarmdx inspect` lists {counted(hidden, 'more problem')}."] if hidden > 0 else []
        raise InputError("\n".join(shown + more))


def _is_identifier(typed: Typed) -> bool:
    return why_no_measurement(typed, is_first=False) is not None


def _series(table: Table, index: int, typed: Typed) -> np.ndarray | pd.Series:
    if typed.column.kind != NUMBER:
        return pd.Series(_spell(typed.column.levels, typed.values, None), dtype="str")
    is_whole = (typed.values == typed.values.round()).all()
    # A float would drop the zeros of 007, and the last digits of a long ID.
    if typed.is_zero_padded or typed.problem or (is_whole and np.abs(typed.values).max() > 2**53):
        return pd.Series(_spell(*find_levels(table.texts(index)), None), dtype="str")
    return typed.values.astype(np.int64) if is_whole else typed.values


def _spell(levels: tuple[str, ...], codes: np.ndarray, missing: str | None) -> np.ndarray:
    return np.array([*levels, missing], dtype=object)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _labels(table: Table, entries: Sequence[str]) -> dict[str, np.ndarray]:
    indices = table.find_all(entries, "--subgroups")
    return {table.names[index]: _spell(*find_levels(table.texts(index)), "") for index in indices}


def _digest(audit: Audit) -> str:
    names = [[column.name, column.levels] for column in audit.columns]
    digest = hashlib.sha256(json.dumps([names, audit.outcome and audit.outcome.classes]).encode())
    digest.update(np.where(np.isnan(audit.X), np.inf, audit.X + 0.0).tobytes())
    for codes in (audit.y, audit.groups):
        digest.update(b"" if codes is None else codes.astype("<i8").tobytes())
    return digest.hexdigest()
