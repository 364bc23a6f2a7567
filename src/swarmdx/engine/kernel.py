"""Kernel rows, computed on first use and kept in a cache of bounded size.

Rows hold exp(-gamma * distance) - 1. An SVM's coefficients sum to zero, so the shift changes no decision
value, and single precision keeps all its digits when gamma is tiny. With gamma = 0 they hold -distance / 2,
which is likewise the linear kernel in effect.
"""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.compiler import inlined
from swarmdx.engine.distances import fill_distances
from swarmdx.engine.simd import LANES, expm1, load, store


class Geometry(NamedTuple):
    """What every candidate and thread of one search shares."""

    rows: np.ndarray  # (n, d) float32
    points: np.ndarray  # the same, packed
    distances: np.ndarray  # (n, width); has no rows when they are not worth keeping or would not fit
    manhattan: bool


class RowCache(NamedTuple):
    """One thread's kernel rows for its current candidate. When it is full, the oldest row goes."""

    values: np.ndarray  # (slots, width) float32
    slot_of: np.ndarray  # (n,), -1 where the row is absent
    row_in: np.ndarray  # (slots,), -1 where the slot is empty
    filled: np.ndarray  # (1,): rows computed so far


class Kernel(NamedTuple):
    geometry: Geometry
    cache: RowCache
    columns: np.ndarray
    gamma: float


@inlined
def compute_row(kernel: Kernel, row: int) -> int:
    """Put an absent kernel row in the cache and return its slot."""
    rows, points, distances, manhattan = kernel.geometry
    values, slot_of, row_in, filled = kernel.cache
    slot = filled[0] % len(row_in)
    if filled[0] >= len(row_in):
        slot_of[row_in[slot]] = -1
    filled[0] += 1
    slot_of[row], row_in[slot] = slot, row
    source = row
    if len(distances) == 0:
        fill_distances(values[slot : slot + 1], points, rows[row : row + 1], kernel.columns, manhattan)
        distances, source = values, slot
    for start in range(0, values.shape[1], LANES):
        distance = load(distances, (source, start))
        store(values, (slot, start), expm1(distance * -kernel.gamma) if kernel.gamma else distance * -0.5)
    return slot
