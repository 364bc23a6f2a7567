"""The choice of columns that the usual classifiers share, when a model may use only a few."""

import numpy as np

from swarmdx.engine.folds import Split
from swarmdx.messages import plural
from swarmdx.model.record import Step
from swarmdx.model.training_set import TrainingSet
from swarmdx.stats.metrics import class_separation

_CANDIDATES = 300
_MOST_DEVIATIONS = 4.0


def panel(data: TrainingSet, rows: np.ndarray | None = None) -> np.ndarray:
    """The columns to use, chosen on `rows`, which are by default the learning rows."""
    if not data.must_select:
        return np.arange(data.X.shape[1])
    rows = np.flatnonzero(data.learning) if rows is None else rows
    X, y, size = (
        data.X[rows],
        np.unique(data.y[rows], return_inverse=True)[1],
        data.settings.max_features or 0,
    )
    merits = np.bincount(data.features, np.where(data.kept, np.inf, class_separation(X, y)))
    candidates = np.argsort(-merits, kind="stable")[: max(_CANDIDATES, size)]
    columns = np.flatnonzero(np.isin(data.features, candidates))
    return columns[_forward(X[:, columns], y, data.features[columns], data.kept[columns], size)]


def fold_panels(data: TrainingSet, splits: list[Split]) -> list[tuple[np.ndarray, list[Split]]]:
    """Columns, with the folds that use them. A fold chooses its own, or its risks would be too extreme."""
    if not data.must_select:
        return [(panel(data), splits)]
    return [(panel(data, split[0]), [split]) for split in splits]


def panel_steps(data: TrainingSet) -> tuple[Step, ...]:
    """What to say of the choice, if there was one."""
    if not data.must_select:
        return ()
    text = plural(
        "{count} measurement was chosen by forward selection, which was repeated in each inner fold.",
        "{count} measurements were chosen by forward selection, which was repeated in each inner fold.",
        data.settings.max_features or 0,
    )
    return (Step("selection", text),)


def _forward(X: np.ndarray, y: np.ndarray, features: np.ndarray, kept: np.ndarray, size: int) -> np.ndarray:
    """Add the feature that explains most of what is left of the classes, by least squares."""
    X = ((X - X.mean(axis=0)) / (X.std(axis=0) + 1e-100)).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    X, classes = X - X.mean(axis=0), np.eye(y.max() + 1)[y]
    # The small ridge keeps a near-copy of a chosen column from looking new.
    products = X.T @ X + 0.01 * len(y) * np.eye(X.shape[1])
    explained, left = X.T @ classes, classes.var(axis=0).sum() * len(y)
    features, chosen = np.unique(features, return_inverse=True)[1], np.zeros(X.shape[1], dtype=bool)
    for _ in range(size):
        # Each column explains a little by chance, which would favour a category with many labels.
        gains = np.square(explained).sum(axis=1) / np.maximum(products.diagonal(), 1e-12) - left / len(y)
        best = np.bincount(features, np.where(chosen, -np.inf, np.where(kept, np.inf, gains))).argmax()
        for column in np.flatnonzero(features == best):
            slopes = products[column] / products[column, column]
            left -= np.square(explained[column]).sum() / products[column, column]
            explained, products = (each - np.outer(slopes, each[column]) for each in (explained, products))
            chosen[column] = True
    return chosen
