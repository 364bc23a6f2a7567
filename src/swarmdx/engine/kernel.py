"""Kernel rows, computed on first use and kept in a cache of bounded size.

Rows hold exp(-gamma * distance) - 1. An SVM's coefficients sum to zero, so the shift changes no decision
value, and single precision keeps all its digits when gamma is tiny. With gamma = 0 they hold -distance / 2,
which is likewise the linear kernel in effect.
"""

from typing import NamedTuple

import numpy as np

from swarmdx.engine.compiler import compiled, inlined
from swarmdx.engine.distances import fill_distances
from swarmdx.engine.simd import LANES, expm1, load, store, widen


class Geometry(NamedTuple):
    """What every candidate and thread of one search shares."""

    rows: np.ndarray  # (n, d) float32
    points: np.ndarray  # the same, packed
    distances: np.ndarray  # (n, width); has no rows when they are not worth keeping or would not fit
    manhattan: bool
    typical_distance: float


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
def typical_entry(kernel: Kernel) -> float:
    """Roughly the size of a value in a kernel row."""
    distance = kernel.geometry.typical_distance
    return min(kernel.gamma * distance, 1.0) if kernel.gamma else distance / 2


@inlined
def compute_row(kernel: Kernel, row: int) -> int:
    """Put an absent kernel row in the cache and return its slot."""
    rows, points, distances, manhattan, _ = kernel.geometry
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


@compiled
def add_rows(kernel: Kernel, rows: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """sums += weights @ K[rows], in double precision. Each kernel row is read once for all the sums."""
    values, slot_of = kernel.cache.values, kernel.cache.slot_of
    # Six rows at a time stay in registers. A last, short group repeats a row with the weight 0.
    for first in range(0, len(rows), 6):
        group = rows[first : first + 6]
        ready = False
        while not ready:  # in a small cache, one of the group can push out another
            ready = True
            for row in group:
                if slot_of[row] < 0:
                    compute_row(kernel, np.intp(row))
                    ready = False
        weights[:, first + len(group) : first + 6] = 0.0
        last = len(group) - 1
        slots = (
            slot_of[group[0]], slot_of[group[min(1, last)]], slot_of[group[min(2, last)]],
            slot_of[group[min(3, last)]], slot_of[group[min(4, last)]], slot_of[group[last]],
        )  # fmt: skip
        for start in range(0, sums.shape[1], LANES):
            a, b = load(values, (slots[0], start)), load(values, (slots[1], start))
            c, d = load(values, (slots[2], start)), load(values, (slots[3], start))
            e, f = load(values, (slots[4], start)), load(values, (slots[5], start))
            for which in range(len(sums)):
                w = weights[which, first:]
                part = a * w[0] + b * w[1] + c * w[2] + d * w[3] + e * w[4] + f * w[5]
                store(sums, (which, start), load(sums, (which, start)) + widen(part))
