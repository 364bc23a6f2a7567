"""Ridge-penalised logistic regression, fitted to several sets of rows at once."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.optimize import minimize


def ridge_logistic_path(
    X: np.ndarray, y: np.ndarray, used: np.ndarray, Cs: Iterable[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each C in turn, coefficients (fits, outputs, columns) and intercepts, as in LogisticRegression.

    X is centred, and fit f learns from the rows marked in used[f].
    One search serves all fits, which is several times quicker than fitting each alone.
    """
    n, classes = len(y), y.max() + 1
    X, variances, axes = _principal_axes(X, n)
    X, variances = np.column_stack([X, np.ones(len(X))]), np.append(variances, n)
    penalised = np.arange(X.shape[1]) < X.shape[1] - 1
    outcomes = np.eye(classes)[:, None, y]
    weights = np.zeros((classes, len(used), X.shape[1]))

    def loss(flat: np.ndarray, penalties: np.ndarray, units: np.ndarray) -> tuple[float, np.ndarray]:
        w = flat.reshape(weights.shape) * units
        log_p = _log_probabilities(w, X[:n])
        errors = (np.exp(log_p) - outcomes) * used
        gradient = (errors.reshape(-1, n) @ X[:n]).reshape(w.shape) + penalties * w
        return (penalties * w * w).sum() / 2 - (log_p * outcomes * used).sum(), (gradient * units).ravel()

    for C in Cs:
        # Two classes have mirrored weights here, where scikit-learn penalises their difference.
        penalties = penalised / C * (2 if classes == 2 else 1)
        units = 1 / np.sqrt(variances / 10 + penalties)  # evens out the curvature
        found = minimize(
            loss, (weights / units).ravel(), (penalties, units), "L-BFGS-B", True, options={"gtol": 1e-2}
        )
        weights = found.x.reshape(weights.shape) * units
        fits = (np.diff(weights, axis=0) if classes == 2 else weights).transpose(1, 0, 2)
        yield fits[..., :-1] @ axes.T, fits[..., -1]


def _principal_axes(X: np.ndarray, n: int) -> tuple[np.ndarray, ...]:
    """X on the axes of its first n rows, and their sums of squares. A ridge fit needs no other direction."""
    rows, wide = X[:n], X.shape[1] > n
    squares, axes = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    real = squares > 1e-10 * squares[-1]
    squares, axes = squares[real], axes[:, real]
    axes = rows.T @ (axes / np.sqrt(squares)) if wide else axes
    return X @ axes, squares, axes


def _log_probabilities(weights: np.ndarray, X: np.ndarray) -> np.ndarray:
    logits = (weights.reshape(-1, X.shape[1]) @ X.T).reshape(*weights.shape[:2], len(X))
    logits -= logits.max(axis=0)
    return logits - np.log(np.exp(logits).sum(axis=0))
