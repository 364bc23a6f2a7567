"""Distances from one row to many, on points laid out for vector loads."""

import numpy as np

from swarmdx.engine.compiler import compiled
from swarmdx.engine.simd import LANES, aligned, full_like, load, magnitude, store

BLOCK = 4 * LANES


def padded(count: int) -> int:
    return -(-count // BLOCK) * BLOCK


def pack(X: np.ndarray, dtype: type) -> np.ndarray:
    """Rows as (block, feature, row within the block), padded with zeros."""
    rows: np.ndarray = np.zeros((padded(len(X)), X.shape[1]), dtype)
    rows[: len(X)] = X
    points = aligned((len(rows) // BLOCK, X.shape[1], BLOCK), dtype)
    points[:] = rows.reshape(len(points), BLOCK, X.shape[1]).transpose(0, 2, 1)
    return points


def all_columns(X: np.ndarray) -> np.ndarray:
    # Unsigned, so that compiled code need not allow for negative indices.
    return np.arange(X.shape[1], dtype=np.uint32)


def single_precision(X: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """X as float32, less each column's middle value in `reference` (by default, X itself).

    A large offset then costs no digits, and whole numbers stay whole, so ties stay ties.
    """
    sample = X if reference is None else reference
    middle = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
    return np.ascontiguousarray(np.clip(X - middle, -1e15, 1e15), dtype=np.float32)


@compiled
def fill_distances(
    out: np.ndarray, points: np.ndarray, rows: np.ndarray, columns: np.ndarray, manhattan: bool
) -> None:
    """Set `out` to the squared Euclidean, or the Manhattan, distances from each of `rows` to the points."""
    for block in range(len(points)):
        for row in range(len(rows)):
            a = b = c = d = full_like(points, 0.0)
            for column in columns:
                value = rows[row, column]
                p = load(points, (block, column, 0)) - value
                q = load(points, (block, column, LANES)) - value
                r = load(points, (block, column, 2 * LANES)) - value
                s = load(points, (block, column, 3 * LANES)) - value
                if manhattan:
                    a, b, c, d = a + magnitude(p), b + magnitude(q), c + magnitude(r), d + magnitude(s)
                else:
                    a, b, c, d = a + p * p, b + q * q, c + r * r, d + s * s
            start = block * BLOCK
            store(out, (row, start), a)
            store(out, (row, start + LANES), b)
            store(out, (row, start + 2 * LANES), c)
            store(out, (row, start + 3 * LANES), d)
