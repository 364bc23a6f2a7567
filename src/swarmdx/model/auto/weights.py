"""How much each column counts in the kernel members, before the evidence is weighed."""

import numpy as np

from swarmdx.engine.forest import bin_columns, grow_forest, importances
from swarmdx.model.auto.standouts import chance_limit
from swarmdx.stats.metrics import class_separation, macro_auc
from swarmdx.stats.softmax import class_targets

_TREES, _DEPTH, _MOST_TRUST = 30, 4, 0.9


def main_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Shares of the prior variance: half spread evenly, and half by how far the class means lie apart."""
    return (1 / X.shape[1] + as_shares(class_separation(X.astype(float), y))) / 2


def with_interactions(weights: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`weights`, raised for columns that matter through a square or a product, which class means hide."""
    products, linear = product_effects(X, y)
    return as_shares(weights * (linear + 1) + products.max(axis=1))


def product_effects(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The chi-square beyond chance of each two columns' product, and that of a linear fit to them all.

    Each product gets a score test against that fit's residuals. The columns have deviations of about 1.
    """
    X, targets = X - X.mean(axis=0), class_targets(y).T.astype(np.float32)
    targets = (targets - targets.mean(axis=0)) / targets.std(axis=0)
    ridge = 0.1 * len(X) * np.eye(X.shape[1], dtype=np.float32)
    fitted, squares = X @ np.linalg.solve(X.T @ X + ridge, X.T @ targets), X * X
    chi_squares = np.zeros(ridge.shape)
    for residuals in (targets - fitted).T:
        chi_squares += np.square((X.T * residuals) @ X) / ((squares.T * residuals**2) @ squares + 1e-9)
    excess = np.maximum(chi_squares - chance_limit(chi_squares.size / 2, targets.shape[1]), 0)
    return excess, float(np.square(fitted).sum())


def with_forest(
    weights: np.ndarray, X: np.ndarray, y: np.ndarray, patients: np.ndarray, seed: int
) -> np.ndarray:
    """`weights`, drawn towards a small forest's importances as far as it predicts patients it has not seen.

    Where the outcome is clear a forest knows best which columns matter. Where it is not, they are noise.
    """
    patients = np.unique(patients, return_inverse=True)[1]
    forest = grow_forest(bin_columns(X), y, _TREES, seed, _DEPTH, patients=patients)
    votes = forest.votes + 1e-9
    trust = _MOST_TRUST * max(2 * macro_auc(y, votes / votes.sum(axis=1, keepdims=True)) - 1, 0) ** 2
    return (1 - trust) * weights + trust * importances(forest)


def as_shares(weights: np.ndarray) -> np.ndarray:
    """Scaled to sum to 1. Weights that are all 0 become even."""
    return (weights + 1e-30) / (weights + 1e-30).sum()
