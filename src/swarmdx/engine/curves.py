"""Passing each column through its own piecewise-linear curve."""

import numpy as np

from swarmdx.engine.compiler import compiled


def interpolate(X: np.ndarray, knots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Map column j by the line through (knots[j], values[j]). The end pieces run on, unless they have no width."""
    out = np.array(X, dtype=np.float64, order="C")
    knots, values = (np.array(array, dtype=np.float64, order="C") for array in (knots, values))
    _interpolate(out, knots, values)
    return out


@compiled
def _interpolate(X: np.ndarray, knots: np.ndarray, values: np.ndarray) -> None:
    pieces = np.uint32(knots.shape[1] - 1)
    for first in range(0, len(X), 64):  # a few rows at a time, so that both they and one curve stay in cache
        for column in range(X.shape[1]):
            xs, ys = knots[column], values[column]
            for row in range(first, min(first + 64, len(X))):
                x, piece, span = X[row, column], np.uint32(0), pieces
                while span > 1:
                    half = np.uint32(span >> 1)
                    piece = np.uint32(piece + half * (xs[np.uint32(piece + half)] <= x))
                    span = np.uint32(span - half)
                end = np.uint32(piece + 1)
                width = xs[end] - xs[piece]
                X[row, column] = ys[piece] + (
                    (x - xs[piece]) / width * (ys[end] - ys[piece]) if width > 0 else 0.0
                )
