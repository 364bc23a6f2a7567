"""The terms of the kernel model: the columns themselves, bends in each, and bumps at groups of patients."""

from typing import NamedTuple

import numpy as np

from swarmdx.model.auto.centres import group_means
from swarmdx.model.auto.scaling import Scaled
from swarmdx.model.auto.weights import as_shares
from swarmdx.model.learners import Bumps, Curves
from swarmdx.model.risk import Member
from swarmdx.model.training_set import TrainingSet

_INTERCEPT_VARIANCE = 100.0
_BENT_COLUMNS = 16
_BENDS_AT = [0, 5, 7, 9, 11, 13, -1]  # of a scaler's knots
_GAMMA = 1 / 3  # on columns whose variances sum to 1
_FEWEST_CENTRES, _MOST_CENTRES, _ROWS_FOR_A_CENTRE = 40, 100, 40
_GROUPED_ROWS, _ROWS_AT_ONCE = 2000, 4096

# The parts of the prior, in the order of an array of scales. A scale multiplies its part's deviation.
PARTS = ("linear", "curves", "bumps", "standouts")


class Weights(NamedTuple):
    """How the parts of the prior are shared among the columns."""

    linear: np.ndarray
    nonlinear: np.ndarray
    standouts: np.ndarray

    def overall(self, scales: np.ndarray) -> np.ndarray:
        """Each column's share of the whole prior variance."""
        return as_shares(np.square(scales) @ [self.linear, self.nonlinear, self.nonlinear, self.standouts])


class Basis:
    """Features of the scaled columns, under which a kernel model is a linear one.

    After the constant come the feature maps of three kernels: the linear one; Brownian motion along each
    column, whose features are ramps; and the radial basis function, by Nystrom's method.
    """

    def __init__(self, data: TrainingSet, scaled: Scaled, weights: Weights, rows: np.ndarray) -> None:
        """The centres of the bumps come from `rows`."""
        self.scaled, self.weights = scaled, weights
        bendable = np.flatnonzero(~scaled.two_valued)
        bent = bendable[np.argsort(-weights.nonlinear[bendable], kind="stable")[:_BENT_COLUMNS]]
        edges = scaled.scaler.values[bent][:, _BENDS_AT].astype(np.float32)
        rises = np.diff(edges) > 1e-3
        self._ramp_columns = bent[rises.nonzero()[0]]
        self._ramp_starts, self._ramp_ends = edges[:, :-1][rises], edges[:, 1:][rises]

        count = int(np.clip(len(rows) // _ROWS_FOR_A_CENTRE, _FEWEST_CENTRES, _MOST_CENTRES))
        rows = rows[:: len(rows) // _GROUPED_ROWS + 1]
        X = scaled.X[rows]
        spread = max(weights.nonlinear @ X.var(axis=0), 0.01)
        self._stretch = np.sqrt(weights.nonlinear / spread).astype(np.float32)
        self._centres = group_means(X * self._stretch, data.y[rows], data.patients[rows], count)
        values, vectors = np.linalg.eigh(_bumps(self._centres, self._centres))
        distinct = values > 1e-4 * values.max(initial=0)
        self._whitening = vectors[:, distinct] / np.sqrt(values[distinct])

        ends = np.cumsum([1, X.shape[1], len(self._ramp_columns), self._whitening.shape[1]])
        self._linear, self._ramps, self._bumps = map(slice, ends[:-1], ends[1:])
        self._shares = np.zeros((len(PARTS), ends[-1]))
        self._shares[0, self._linear] = weights.linear
        self._shares[1, self._ramps] = weights.nonlinear[self._ramp_columns] / np.diff(edges)[rises]
        self._shares[2, self._bumps] = 1.0
        self._shares[3, self._linear] = weights.standouts
        self._means = np.zeros(ends[-1], np.float32)
        self._means[1:] = self.features(rows)[:, 1:].mean(axis=0)

    def variances(self, scales: np.ndarray) -> np.ndarray:
        """The prior variance of each feature's coefficient, for a scale of each of PARTS."""
        variances = np.square(scales) @ self._shares + 1e-12
        variances[..., 0] = _INTERCEPT_VARIANCE
        return variances

    def features(self, rows: np.ndarray) -> np.ndarray:
        """(rows, features), in single precision."""
        X, features = self.scaled.X[rows], np.empty((len(rows), len(self._means)), np.float32)
        features[:, 0], features[:, self._linear] = 1, X
        features[:, self._ramps] = self._ramp_heights(X)
        heights = _bumps(X * self._stretch, self._centres.astype(np.float32))
        features[:, self._bumps] = heights @ self._whitening.astype(np.float32)
        features -= self._means
        return features

    def scores(self, coefficients: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(..., outputs, rows), for coefficients of the shape (..., outputs, features)."""
        flat = coefficients.reshape(-1, len(self._means)).astype(np.float32)
        batches = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        scores = np.hstack([flat @ self.features(batch).T for batch in batches], dtype=float)
        return scores.reshape(*coefficients.shape[:-1], len(rows))

    def members(self, coefficients: np.ndarray) -> tuple[Member, ...]:
        """The function with these (outputs, features) coefficients, as parts of a saved model."""
        columns, knots, values = self.scaled.columns, self.scaled.scaler.knots, self.scaled.scaler.values
        # Ramps bend at knots only, so each column's terms add up to one curve through its knots.
        curves = coefficients[:, self._linear, None] * values
        ramps = coefficients[:, self._ramps, None] * self._ramp_heights(values.T).T
        np.add.at(curves.swapaxes(0, 1), self._ramp_columns, ramps.swapaxes(0, 1))
        curves[:, 0] += (coefficients[:, 0] - coefficients @ self._means)[:, None]
        additive = Member(columns, None, Curves(knots[:, 1:-1], curves[:, :, 1:-1]))
        if not len(self._centres):
            return (additive,)
        heights = coefficients[:, self._bumps] @ self._whitening.T
        bumps = Bumps(self._centres, heights, heights.sum(axis=1), _GAMMA)
        return additive, Member(columns, self.scaled.scaler.weighted(self._stretch), bumps)

    def _ramp_heights(self, X: np.ndarray) -> np.ndarray:
        heights = X.take(self._ramp_columns, axis=1)
        return np.minimum(np.maximum(heights, self._ramp_starts, out=heights), self._ramp_ends, out=heights)


def _bumps(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    exponents = X @ (2 * _GAMMA * centres.T)
    exponents -= _GAMMA * np.einsum("ij,ij->i", centres, centres)
    exponents -= _GAMMA * np.einsum("ij,ij->i", X, X)[:, None]
    return np.exp(exponents, out=exponents)
