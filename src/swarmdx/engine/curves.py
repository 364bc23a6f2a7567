"""Passing each column through its own piecewise-linear curve."""

import numpy as np

from swarmdx.engine.compiler import compiled
from swarmdx.engine.shapes import check_shape
from swarmdx.engine.simd import LANES, load, store


def interpolate(X: np.ndarray, knots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Map column j by the line through (knots[j], values[j]). End pieces that have a width run on."""
    check_shape("X", X, None, len(knots))
    check_shape("values", values, *knots.shape)
    out = np.zeros((len(X), X.shape[1] + -X.shape[1] % LANES))
    out[:, : X.shape[1]] = X
    curves = np.zeros((2, knots.shape[1], out.shape[1]))
    curves[:, :, : X.shape[1]] = knots.T, values.T
    widths, rises = curves[:, 1:] - curves[:, :-1]
    slopes = rises / np.where(widths > 0, widths, np.inf)
    _interpolate(out, curves[0], curves[1, 0], slopes)
    return out[:, : X.shape[1]]


@compiled
def _interpolate(X: np.ndarray, knots: np.ndarray, first_values: np.ndarray, slopes: np.ndarray) -> None:
    """Add up each piece's slope times the stretch of it that lies below x, which needs no search."""
    for row in range(len(X)):
        for start in range(0, X.shape[1], LANES):
            x, reached, value = load(X, (row, start)), load(knots, (0, start)), load(first_values, start)
            for piece in range(len(slopes) - 1):
                end = min(x, load(knots, (piece + 1, start)))
                value, reached = value + (end - reached) * load(slopes, (piece, start)), end
            store(X, (row, start), value + (x - reached) * load(slopes, (len(slopes) - 1, start)))
