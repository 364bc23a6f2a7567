"""Lasso-penalised logistic regression by proximal Newton steps on a working set (Friedman et al. 2010).

It minimises the mean log loss plus penalty * sum(factor * |coefficient|). Two classes have one row of
coefficients, and more have one each.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from swarmdx.engine.compiler import compiled

# Given the coefficients and each column's steepest slope, the columns that may be used.
Admit = Callable[[np.ndarray, np.ndarray], np.ndarray]

_TOLERANCE = 1e-3  # on the optimality conditions, as a share of the penalty
_MOST_STEPS, _MOST_SWEEPS, _MOST_HALVINGS = 50, 500, 20
_FEWEST_ENTERING = 10


def largest_penalty(X: np.ndarray, y: np.ndarray) -> float:
    """The least penalty that leaves every coefficient at zero."""
    targets = _targets(y)
    return max(float(np.abs((targets - targets.mean(axis=1, keepdims=True)) @ X).max()) / len(y), 1e-6)


def lasso_logistic_path(
    X: np.ndarray, y: np.ndarray, penalties: Iterable[float], factors: np.ndarray, admit: Admit | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each of a falling series of penalties, the coefficients (outputs, columns) and the intercepts."""
    columns, targets = np.vstack([X.T, np.ones(len(X))]), _targets(y)
    weights, logs = np.zeros((len(targets), len(columns))), np.log(np.bincount(y))
    weights[:, -1] = np.diff(logs) if len(targets) == 1 else logs - logs.mean()
    for penalty in penalties:
        limits = np.append(penalty * factors, 0)
        _solve(columns, targets, weights, limits, _TOLERANCE * penalty, admit)
        yield weights[:, :-1].copy(), weights[:, -1].copy()


def _targets(y: np.ndarray) -> np.ndarray:
    classes = y.max() + 1
    return (y == np.arange(int(classes == 2), classes)[:, None]).astype(float)


def _solve(
    columns: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    limits: np.ndarray,
    tolerance: float,
    admit: Admit | None,
) -> None:
    """Move `weights` to the optimum, in place."""
    loss, risks = _objective(columns, targets, weights, limits)
    for _ in range(_MOST_STEPS):
        slopes = (risks - targets) @ columns.T / targets.shape[1]
        excess = np.where(weights == 0, np.abs(slopes) - limits, np.abs(slopes + np.sign(weights) * limits))
        if admit is not None:
            excess[:, :-1] *= admit(weights[:, :-1], np.abs(slopes[:, :-1]).max(axis=0))
        if excess.max() <= tolerance:
            return
        output, column = _working_set(weights, excess)
        start, moved = weights[output, column], weights[output, column]
        hessian = _hessian(columns[column], risks, output)
        _descend(hessian, slopes[output, column], limits[column], moved, tolerance / 4)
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
    logits = weights[:, used] @ columns[used]
    top = np.maximum(logits[0], 0) if len(logits) == 1 else logits.max(axis=0)
    odds = np.exp(logits - top)
    totals = odds[0] + np.exp(-top) if len(logits) == 1 else odds.sum(axis=0)
    loss = ((np.log(totals) + top).sum() - np.vdot(targets, logits)) / targets.shape[1]
    return loss + (np.abs(weights[:, used]) * limits[used]).sum(), odds / totals


def _working_set(weights: np.ndarray, excess: np.ndarray) -> tuple[np.ndarray, ...]:
    """The intercepts, the coefficients in use, and as many again of those that most want to enter."""
    working = weights != 0
    working[:, -1] = True
    waiting = np.flatnonzero((excess > 0) & ~working)
    working.flat[waiting[np.argsort(-excess.flat[waiting])[: max(working.sum(), _FEWEST_ENTERING)]]] = True
    return np.nonzero(working)


def _hessian(columns: np.ndarray, risks: np.ndarray, output: np.ndarray) -> np.ndarray:
    """Of the mean log loss, for coefficients in order of their `output`."""
    if len(risks) == 1:
        weighted = columns * np.sqrt(risks * (1 - risks))
        hessian = weighted @ weighted.T
    else:
        weighted = columns * risks[output]
        hessian = -(weighted @ weighted.T)
        ends = output.searchsorted(np.arange(len(risks) + 1))
        for block in map(slice, ends[:-1], ends[1:]):
            hessian[block, block] += weighted[block] @ columns[block].T
    return hessian / columns.shape[1] + 1e-9 * np.eye(len(hessian))


@compiled
def _descend(
    hessian: np.ndarray, slopes: np.ndarray, limits: np.ndarray, weights: np.ndarray, tolerance: float
) -> None:
    """Coordinate descent on the quadratic model, with soft thresholding."""
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for j in range(len(weights)):
            pull = weights[j] * hessian[j, j] - slopes[j]
            change = np.sign(pull) * max(abs(pull) - limits[j], 0.0) / hessian[j, j] - weights[j]
            if change != 0:
                weights[j] += change
                largest = max(largest, abs(change) * hessian[j, j])
                for k in range(len(weights)):
                    slopes[k] += change * hessian[j, k]
        if largest <= tolerance:
            break
