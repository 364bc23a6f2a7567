"""Lasso-penalised logistic regression by proximal Newton steps on a working set (Friedman et al. 2010).

It minimises the mean log loss plus penalty * sum(factor * |coefficient|). Two classes have one row of
coefficients, and more have one each.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from swarmdx.engine.descent import descend
from swarmdx.stats.softmax import class_targets, information, losses_and_risks, prior_logits

_TOLERANCE = 3e-3  # on the optimality conditions, as a share of the penalty
_MOST_STEPS, _MOST_HALVINGS = 50, 20
_FEWEST_ENTERING = 10


def largest_penalty(X: np.ndarray, y: np.ndarray) -> float:
    """The least penalty that leaves every coefficient at zero."""
    targets = class_targets(y)
    return max(float(np.abs((targets - targets.mean(axis=1, keepdims=True)) @ X).max()) / len(y), 1e-6)


def lasso_logistic_path(
    X: np.ndarray, y: np.ndarray, penalties: Iterable[float], factors: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of a falling series of penalties, the coefficients (outputs, columns) and the intercepts."""
    columns, targets = np.vstack([X.T, np.ones(len(X))]), class_targets(y)
    weights = np.zeros((len(targets), len(columns)))
    weights[:, -1] = prior_logits(y)
    for penalty in penalties:
        limits = np.append(penalty * factors, 0)
        _solve(columns, targets, weights, limits, _TOLERANCE * penalty)
        yield weights[:, :-1].copy(), weights[:, -1].copy()


def _solve(
    columns: np.ndarray, targets: np.ndarray, weights: np.ndarray, limits: np.ndarray, tolerance: float
) -> None:
    """Move `weights` to the optimum, in place."""
    loss, risks = _objective(columns, targets, weights, limits)
    for _ in range(_MOST_STEPS):
        slopes = (risks - targets) @ columns.T / targets.shape[1]
        excess = np.where(weights == 0, np.abs(slopes) - limits, np.abs(slopes + np.sign(weights) * limits))
        if excess.max() <= tolerance:
            return
        output, column = _working_set(weights, excess)
        start = weights[output, column]
        hessian = information(columns[column], risks, output) / targets.shape[1] + 1e-9 * np.eye(len(start))
        moved = descend(hessian, slopes[output, column], limits[column], start, tolerance / 4)
        for halving in range(_MOST_HALVINGS):
            weights[output, column] = start + (moved - start) / 2**halving
            new_loss, risks = _objective(columns, targets, weights, limits)
            if new_loss <= loss:
                break
        loss = new_loss


def _objective(
    columns: np.ndarray, targets: np.ndarray, weights: np.ndarray, limits: np.ndarray
) -> tuple[float, np.ndarray]:
    """The penalised loss, and the probabilities (outputs, rows)."""
    used = np.flatnonzero(weights.any(axis=0))
    losses, risks = losses_and_risks(weights[:, used] @ columns[used], targets)
    return losses.mean() + (np.abs(weights[:, used]) * limits[used]).sum(), risks


def _working_set(weights: np.ndarray, excess: np.ndarray) -> tuple[np.ndarray, ...]:
    """The intercepts, the coefficients in use, and as many again of those that most want to enter."""
    working = weights != 0
    working[:, -1] = True
    waiting = np.flatnonzero((excess > 0) & ~working)
    working.flat[waiting[np.argsort(-excess.flat[waiting])[: max(working.sum(), _FEWEST_ENTERING)]]] = True
    return np.nonzero(working)
