"""Ridge-penalised logistic regression, fitted to several sets of rows at once."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from swarmdx.stats.sampling import some_rows
from swarmdx.stats.softmax import class_targets, information, losses_and_risks, prior_logits

_TOLERANCE = 0.02  # on the gradient, in about standard errors of the coefficients
_MOST_WHITENED = 400  # coefficients of one fit
_CURVATURE_CELLS = 1_500_000
_BATCH_CELLS = 60_000  # logits that stay in the processor's cache

Transform = Callable[[np.ndarray], np.ndarray]


def ridge_logistic_path(
    X: np.ndarray, y: np.ndarray, used: np.ndarray, Cs: Iterable[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each C in turn, coefficients (fits, outputs, columns) and intercepts, as in LogisticRegression.

    X is centred, and fit f learns from the rows marked in used[f]. One search serves all fits, which is
    several times quicker than fitting each alone.
    """
    axes = _principal_axes(X)
    columns, targets = np.ones((axes.shape[1] + 1, len(X))), class_targets(y)
    np.matmul(axes.T, X.T, out=columns[:-1])
    weights = np.zeros((len(targets), len(used), len(columns)))
    weights[..., -1] = np.column_stack([prior_logits(y[marks > 0]) for marks in used])
    for C in Cs:
        weights = _solve(columns, targets, used, weights, np.append(np.full(len(columns) - 1, 1 / C), 0))
        fits = weights.transpose(1, 0, 2)
        yield fits[..., :-1] @ axes.T, fits[..., -1]


def _principal_axes(X: np.ndarray) -> np.ndarray:
    """The directions in which the rows vary. A ridge fit needs no other."""
    wide = X.shape[1] > len(X)
    squares, axes = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    real = squares > 1e-10 * max(squares[-1], 1e-100)
    return X.T @ (axes[:, real] / np.sqrt(squares[real])) if wide else axes[:, real]


def _solve(
    columns: np.ndarray, targets: np.ndarray, used: np.ndarray, start: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """The weights (outputs, fits, columns), by L-BFGS in coordinates where the loss is nearly round."""
    to_steps, to_slopes = _whitening(columns, targets, used[-1], start[:, -1], penalties)
    at_once = max(_BATCH_CELLS // (len(targets) * len(used)), 256)

    def objective(position: np.ndarray) -> tuple[float, np.ndarray]:
        weights = start + to_steps(position)
        slopes = penalties * weights
        loss, flat = np.vdot(slopes, weights) / 2, weights.reshape(-1, len(columns))
        for rows in (slice(first, first + at_once) for first in range(0, used.shape[1], at_once)):
            logits = (flat @ columns[:, rows]).reshape(*weights.shape[:2], -1)
            losses, errors = losses_and_risks(logits, targets[:, rows])
            errors -= targets[:, None, rows]
            errors *= used[:, rows]
            loss += np.vdot(losses, used[:, rows])
            slopes += (errors.reshape(len(flat), -1) @ columns[:, rows].T).reshape(slopes.shape)
        return loss, to_slopes(slopes)

    options = {"gtol": _TOLERANCE, "ftol": 1e-12}
    return start + to_steps(
        minimize(objective, np.zeros(start.size), method="L-BFGS-B", jac=True, options=options).x
    )


def _whitening(
    columns: np.ndarray, targets: np.ndarray, marks: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> tuple[Transform, Transform]:
    """Maps from the new coordinates to steps, and from slopes back. One fit's curvature serves all."""
    outputs, width = weights.shape
    rows = np.flatnonzero(marks)
    sample = rows[some_rows(len(rows), max(_CURVATURE_CELLS // weights.size, 2000))]
    seen, scale = columns[:, sample], len(rows) / len(sample)
    risks = losses_and_risks(weights @ seen, targets[:, sample])[1]
    # With several classes the intercepts can all move together at no cost, so they get a little curvature.
    floor = np.where(penalties > 0, penalties, 0.1)
    if weights.size > _MOST_WHITENED:
        units = 1 / np.sqrt(scale * (risks * (1 - risks)) @ np.square(seen).T + floor)[:, None]
        return lambda flat: flat.reshape(outputs, -1, width) * units, lambda slopes: (slopes * units).ravel()
    hessian = scale * information(np.tile(seen, (outputs, 1)), risks, np.arange(outputs).repeat(width))
    root = np.linalg.cholesky(hessian + np.diag(np.tile(floor, outputs)))
    inverse = solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)
    return (
        lambda flat: (
            (flat.reshape(-1, weights.size) @ inverse).reshape(-1, outputs, width).transpose(1, 0, 2)
        ),
        lambda slopes: (slopes.transpose(1, 0, 2).reshape(-1, weights.size) @ inverse.T).ravel(),
    )
