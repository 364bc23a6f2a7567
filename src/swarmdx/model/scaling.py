"""Scalings of columns, each stored as one piecewise-linear curve for each column."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmdx.engine.curves import interpolate

_KNOTS = 33
_DEVIATIONS = 5.0


@dataclass(frozen=True, eq=False)
class Scaler:
    knots: np.ndarray  # (columns, points), ascending along each row
    values: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return interpolate(X, self.knots, self.values)

    def weighted(self, weights: np.ndarray) -> Self:
        return type(self)(self.knots, self.values * weights[:, None])


def linear_scaler(low: np.ndarray, high: np.ndarray, to_low: np.ndarray, to_high: np.ndarray) -> Scaler:
    return Scaler(np.column_stack([low, high]), np.column_stack([to_low, to_high]))


def standard_scaler(X: np.ndarray) -> Scaler:
    """Mean 0 and deviation 1, held within five deviations."""
    ends = np.array([-1, -1, 1, 1]) * _DEVIATIONS
    deviations = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 0)[:, None]
    return Scaler(X.mean(axis=0)[:, None] + deviations * ends, (deviations > 0) * ends)


def rank_scaler(X: np.ndarray) -> Scaler:
    """Each value's share of the training rows below it, ties counting a half."""
    ordered = np.sort(X.T, axis=1)
    rises = np.diff(ordered, axis=1) > 0
    places = np.arange(1, len(X))
    first = np.maximum.accumulate(np.pad(rises * places, ((0, 0), (1, 0))), axis=1)
    last = np.minimum.accumulate(np.pad(np.where(rises, places, len(X)), ((0, 0), (0, 1)), constant_values=len(X))[:, ::-1], axis=1)[:, ::-1]
    # Knots crowd towards the ends, where a rare outcome's cases lie. Doubled end knots hold the curve flat outside.
    picks = np.round((len(X) - 1) * (1 - np.cos(np.linspace(0, np.pi, _KNOTS))) / 2).astype(np.intp)
    picks = np.pad(picks, 1, mode="edge")
    return Scaler(ordered[:, picks], (first + last)[:, picks] / (2 * len(X)))
