"""Made-up patients that stand in for the training rows when a prediction is explained."""

import numpy as np

from swarmdx.tables import Schema
from swarmdx.tables.schema import NUMBER

_ROWS = 32


def synthetic_background(X: np.ndarray, schema: Schema, rng: np.random.Generator) -> np.ndarray:
    """Each column's quantiles and share of blanks, shuffled separately so that no row is a patient."""
    ordered = np.sort(X, axis=0)
    places = (np.arange(_ROWS) + 0.5) * len(X) / _ROWS
    below, above = (ordered[(places + shift).astype(np.intp).clip(0, len(X) - 1)] for shift in (-0.5, 0.5))
    numeric = np.array([column.kind == NUMBER for column in schema.columns])
    return rng.permuted(np.where(numeric, below / 2 + above / 2, below), axis=0)
