"""A training table after reading, typing and the audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from swarmdx.tables._old.schema import Schema


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have an outcome, as arrays."""

    X: np.ndarray  # numbers as read, categories as level codes, NaN where missing
    y: np.ndarray  # codes into `classes`; with two classes, 1 is the positive one
    classes: tuple[str, ...]
    groups: np.ndarray | None  # rows that must share a fold: one patient's, and identical ones
    group_column: str | None
    rows: np.ndarray  # each row's place among the table's data rows, from 1
    schema: Schema
    keep: tuple[int, ...]  # columns of X that every model must use
    left_out: dict[str, str]
    warnings: list[str]
    rows_without_outcome: int
    name: str
    digest: str  # SHA-256 of the typed content, whatever the file's format
    # Any columns of the table, listed as in an option, as text by name; "" where missing.
    labels: Callable[[Sequence[str]], dict[str, np.ndarray]]
