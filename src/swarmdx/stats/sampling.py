"""Thinning a large table, for a statistic that does not need every row."""

import numpy as np


def some_rows(rows: int, limit: int) -> np.ndarray:
    """At most `limit` of so many rows, in order. They are drawn at random, since a table can be periodic."""
    if rows <= limit:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))
