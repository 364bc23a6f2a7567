"""Scoring out-of-fold pair scores (candidates, test rows, pairs), fold by fold. Higher is better."""

from collections.abc import Callable

import numpy as np

from swarmdx.engine.compiler import compiled
from swarmdx.engine.folds import Folds
from swarmdx.engine.pairs import class_count, class_pairs, winners
from swarmdx.engine.sigmoid import fit_sigmoids


def accuracy(scores: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    return _fold_means(winners(scores) == y[folds.test_rows], folds)


def balanced_accuracy(scores: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    truth, fold = y[folds.test_rows], np.repeat(np.arange(len(folds.counts)), np.diff(folds.edges))
    sizes = np.zeros((len(folds.counts), class_count(scores)))
    np.add.at(sizes, (fold, truth), 1)
    credit = 1 / (sizes[fold, truth] * np.count_nonzero(sizes, axis=1)[fold])
    return np.add.reduceat((winners(scores) == truth) * credit, folds.edges[:-1], axis=1)


def auc(scores: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    """The mean over the pairs of classes that a fold holds; NaN for a fold with one class."""
    out = np.empty((len(scores), len(folds.counts)))
    pairs = class_pairs(class_count(scores))
    _mean_auc(
        np.ascontiguousarray(scores), y[folds.test_rows], folds.edges, pairs, np.empty(scores.shape[1]), out
    )
    return out


def negative_brier(scores: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    """After Platt scaling of the pooled scores. A row is judged in each pair that holds its class."""
    truth, n_classes = y[folds.test_rows], class_count(scores)
    errors = np.zeros(scores.shape[:2])
    for pair, (first, second) in enumerate(class_pairs(n_classes)):
        rows = np.flatnonzero((truth == first) | (truth == second))
        values, positive = scores[:, rows, pair], truth[rows] == second
        slopes, intercepts = fit_sigmoids(values, positive)
        risks = 0.5 + 0.5 * np.tanh((values * slopes[:, None] + intercepts[:, None]) / 2)
        errors[:, rows] += (risks - positive) ** 2
    return -_fold_means(errors, folds) / (n_classes - 1)


FITNESSES: dict[str, Callable[[np.ndarray, np.ndarray, Folds], np.ndarray]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "roc_auc": auc,
    "neg_brier_score": negative_brier,
}
# These look at nothing but the signs of the pair scores.
BY_SIGNS = ("accuracy", "balanced_accuracy")


def _fold_means(values: np.ndarray, folds: Folds) -> np.ndarray:
    starts = folds.edges[:-1]
    return np.add.reduceat(values, starts, axis=1, dtype=np.float64) / (folds.edges[1:] - starts)


@compiled
def _mean_auc(
    scores: np.ndarray,
    truth: np.ndarray,
    edges: np.ndarray,
    pairs: np.ndarray,
    controls: np.ndarray,
    out: np.ndarray,
) -> None:
    for candidate in range(len(scores)):
        for fold in range(len(edges) - 1):
            summed = defined = 0.0
            for pair in range(len(pairs)):
                n_controls = n_cases = halves = 0
                for test in range(edges[fold], edges[fold + 1]):
                    controls[n_controls] = scores[candidate, test, pair]
                    n_controls += truth[test] == pairs[pair, 0]
                for test in range(edges[fold], edges[fold + 1]):
                    if truth[test] == pairs[pair, 1]:
                        n_cases += 1
                        case = scores[candidate, test, pair]
                        for control in range(n_controls):
                            halves += (case > controls[control]) + (case >= controls[control])
                if n_cases and n_controls:
                    summed, defined = summed + halves / (2 * n_cases * n_controls), defined + 1
            out[candidate, fold] = summed / defined
