"""Bayesian logistic regression by Laplace's approximation (Rasmussen and Williams 2006, chapter 3).

With several classes, each is fitted against the rest, and all arrays have the output as their first axis.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_ROWS_AT_ONCE = 10_000
_MOST_STEPS, _MOST_HALVINGS = 25, 12
_TOLERANCE = 0.2  # in log likelihood
# Rows whose class is all but certain add next to nothing to the curvature, and most of its cost.
_LEAST_CURVATURE = 2e-4
# Rounding in single precision could otherwise leave the curvature of collinear features below zero.
_JITTER = 1e-5


class Gaussian(NamedTuple):
    """A belief about the coefficients."""

    mean: np.ndarray  # (outputs, features)
    precision: np.ndarray  # (outputs, features, features)


def posterior(
    features: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray,
    start: np.ndarray | None = None,
) -> Gaussian:
    """Learn from `rows`, under a prior with these `variances`. The first feature is the constant.

    A large table is read once, in random batches, each with the belief so far as its prior. So time grows
    only as the rows do, and memory not at all.
    """
    if start is None:
        cases = targets[:, rows].sum(axis=1) + 0.5
        start = np.zeros((len(targets), len(variances)))
        start[:, 0] = np.log(cases / (len(rows) + 1 - cases))
    belief = Gaussian(np.zeros_like(start), np.tile(np.diag(1 / variances), (len(start), 1, 1)))
    batches = -(-len(rows) // _ROWS_AT_ONCE)
    for batch in np.array_split(np.random.default_rng(0).permutation(rows), batches):
        belief = _update(belief, features(batch), targets[:, batch], weights[batch], start)
        start = belief.mean
    return belief


class Evidence:
    """The log marginal likelihood under any prior variances, up to a constant, and without refitting.

    It takes the likelihood to be as it is near one fit, where it is close to Gaussian.
    """

    def __init__(self, fit: Gaussian, variances: np.ndarray) -> None:
        outputs, size = fit.mean.shape
        # Bordered by the linear term, one Cholesky factor gives both the determinant and the quadratic form.
        self._bordered = np.full((outputs, size + 1, size + 1), 1e30)
        self._bordered[:, :-1, :-1] = fit.precision - np.diag(1 / variances)
        self._bordered[:, -1, :-1] = self._bordered[:, :-1, -1] = _times(fit.precision, fit.mean)

    def __call__(self, variances: np.ndarray) -> float:
        system, diagonal = self._bordered.copy(), np.arange(len(variances))
        system[:, diagonal, diagonal] += 1 / variances
        factors = np.linalg.cholesky(system)
        complexity = np.log(factors[:, diagonal, diagonal] * np.sqrt(variances)).sum()
        return float(np.square(factors[:, -1, :-1]).sum() / 2 - complexity)


def _update(
    prior: Gaussian, X: np.ndarray, targets: np.ndarray, weights: np.ndarray, mean: np.ndarray
) -> Gaussian:
    """Newton's method from `mean`, until the loss is as good as quadratic over a step."""

    def loss(mean: np.ndarray, logits: np.ndarray) -> np.ndarray:
        misfit = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
        return (
            misfit @ weights
            + ((mean - prior.mean) * _times(prior.precision, mean - prior.mean)).sum(axis=1) / 2
        )

    logits = (mean.astype(np.float32) @ X.T).astype(float)
    current = loss(mean, logits)
    for _ in range(_MOST_STEPS):
        risks = 0.5 + 0.5 * np.tanh(logits / 2)
        precision = prior.precision + [_curvature(X, each * (1 - each), weights) for each in risks]
        slope = (weights * (targets - risks)).astype(np.float32) @ X - _times(
            prior.precision, mean - prior.mean
        )
        step = np.linalg.solve(precision, slope[:, :, None])[:, :, 0]
        promised, change = current - (slope * step).sum(axis=1) / 2, step.astype(np.float32) @ X.T
        for _ in range(_MOST_HALVINGS):
            reached = loss(mean + step, logits + change)
            if not (overshot := reached > current + 1e-3).any():
                break
            step[overshot] /= 2
            change[overshot] /= 2
        mean, logits, current = mean + step, logits + change, reached
        if np.abs(reached - promised).max() < _TOLERANCE:
            break
    return Gaussian(mean, precision)


def _curvature(X: np.ndarray, spreads: np.ndarray, weights: np.ndarray) -> np.ndarray:
    doubtful = np.flatnonzero(spreads > _LEAST_CURVATURE * spreads.max())
    weighted = X.take(doubtful, axis=0)
    weighted *= np.sqrt((spreads * weights)[doubtful, None]).astype(np.float32)
    products = weighted.T @ weighted
    products.flat[:: len(products) + 1] *= 1 + _JITTER
    return products


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[:, :, None])[:, :, 0]
