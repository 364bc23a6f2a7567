"""Any list of train and test splits, as the flat arrays that compiled code reads."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


class Folds(NamedTuple):
    counts: np.ndarray  # (folds, n): how often each row is in each training set
    test_rows: np.ndarray  # every fold's test rows, end to end
    edges: np.ndarray  # fold k's test rows are test_rows[edges[k] : edges[k + 1]]


def flatten_splits(splits: Iterable[Split], n: int) -> Folds:
    rows = np.arange(n)
    trains, tests = zip(*((rows[train], rows[test]) for train, test in splits), strict=True)
    counts = np.array([np.bincount(train, minlength=n) for train in trains], dtype=np.float64)
    return Folds(counts, np.concatenate(tests), np.cumsum([0, *map(len, tests)]))


def whole(n: int) -> Folds:
    """One fold that trains on every row and tests none."""
    return Folds(np.ones((1, n)), np.empty(0, np.intp), np.zeros(2, np.intp))
