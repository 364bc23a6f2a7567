"""How much a model's held-out AUC falls when one column is shuffled."""

from collections.abc import Callable

import numpy as np

from swarmdx.stats.metrics import class_separation, defined_mean, macro_auc

MOST_ROWS = 200  # held-out rows used in each fold, shared equally among the classes
MOST_COLUMNS = 60
BATCH_CELLS = 4_000_000

Rows = tuple[np.ndarray, np.ndarray]  # X and y


def permutation_importance(
    probabilities: Callable[[np.ndarray], np.ndarray], training: Rows, held_out: Rows, seed: int
) -> np.ndarray:
    """The fall in AUC for each column. Beyond `MOST_COLUMNS`, the least promising count as 0, untried."""
    rng = np.random.default_rng(seed)
    X, y = _some_rows(*held_out, rng)
    tried = _promising_columns(*training)
    intact = macro_auc(y, probabilities(X))
    falls = np.zeros(X.shape[1])
    per_batch = max(BATCH_CELLS // X.size, 1)
    for start in range(0, len(tried), per_batch):
        batch = tried[start : start + per_batch]
        copies = np.tile(X, (len(batch), 1, 1))
        for copy, column in zip(copies, batch, strict=True):
            rng.shuffle(copy[:, column])
        risks = probabilities(copies.reshape(-1, X.shape[1])).reshape(len(batch), len(X), -1)
        falls[batch] = [intact - macro_auc(y, each) for each in risks]
    return falls


def _some_rows(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Rows:
    """Rows drawn by class. The AUC does not depend on prevalence, so a rare class can be kept whole."""
    if len(y) <= MOST_ROWS:
        return X, y
    codes = np.unique(y)
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(y == code))[: MOST_ROWS // len(codes)] for code in codes]
    )
    return X[rows], y[rows]


def _promising_columns(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The columns whose class means lie furthest apart. Held-out rows would choose too flatteringly."""
    if X.shape[1] <= MOST_COLUMNS:
        return np.arange(X.shape[1])
    explained = class_separation(np.nan_to_num(X - defined_mean(X)), y)
    return np.argsort(-explained, kind="stable")[:MOST_COLUMNS]
