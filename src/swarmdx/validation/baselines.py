"""The usual classifiers, trained on the same rows as our model, with thresholds set in the same way."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from swarmdx.engine.fitness import accuracy
from swarmdx.engine.folds import Split, flatten_splits
from swarmdx.engine.forest import bin_columns, grow_forest
from swarmdx.engine.pairs import pair_probabilities
from swarmdx.engine.sigmoid import fit_pair_sigmoids
from swarmdx.engine.svm import CrossValidatedSVM, fit_svm
from swarmdx.estimators.splits import stratified_folds
from swarmdx.estimators.svm_space import untuned_gamma
from swarmdx.model.encoding import fit_encoder
from swarmdx.model.fitted import decide
from swarmdx.model.recipe import Recipe
from swarmdx.model.threshold import choose_threshold
from swarmdx.stats.ridge import ridge_logistic_path
from swarmdx.tables import Schema

BASELINES = ("logistic", "svm", "forest")
COMPARATORS = ("grid-svm", "tree", "network")
TITLES = {
    "logistic": "Logistic regression",
    "svm": "Untuned SVM",
    "forest": "Random forest",
    "grid-svm": "Grid-searched SVM",
    "tree": "Decision tree",
    "network": "Neural network",
}
GRID_C, GRID_GAMMA = 2.0 ** np.arange(-5, 16, 2), 2.0 ** np.arange(-15, 4, 2)
_LOGISTIC_C = 10.0 ** np.arange(-3, 2.1, 1)
_TREES = 200

# Out-of-fold probabilities for the training rows, and probabilities for the test rows.
Probabilities = tuple[np.ndarray, np.ndarray]
Learner = Callable[[np.ndarray, np.ndarray, list[Split], np.ndarray, int], Probabilities]


def run_baseline(
    name: str,
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    schema: Schema,
    X_test: np.ndarray,
    recipe: Recipe,
    seed: int,
    shares: tuple[float, ...] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities and predictions for `X_test`. Give the classes' true `shares` if X was drawn by class."""
    encoder = fit_encoder(X, schema, flag_blanks=True)
    X, X_test = encoder.transform(X), encoder.transform(X_test)
    centres, deviations = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 1e-100, X.std(axis=0), np.inf)
    X, X_test = (X - centres) / deviations, (X_test - centres) / deviations
    inner, outer = _LEARNERS[name](X, y, stratified_folds(y, groups, 5, seed), X_test, seed)
    if shares is not None:
        inner, outer = (_normalised(each * shares / np.bincount(y)) for each in (inner, outer))
    return outer, decide(outer, choose_threshold(inner, y, recipe.sensitivity))


def _logistic(
    X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray, _seed: int
) -> Probabilities:
    """Ridge-penalised, with the penalty that cross-validates best by log loss."""
    folds = flatten_splits(splits, len(y))
    fold_of = folds.counts.argmin(axis=0)
    rows, used = np.arange(len(y)), np.vstack([folds.counts, np.ones(len(y))])
    best_fit, best = -np.inf, (np.empty(0), np.empty(0))
    for probabilities in ridge_logistic_path(np.vstack([X, X_test]), y, used, _LOGISTIC_C):
        inner = probabilities[fold_of, rows]
        fit = np.log(inner[rows, y] + 1e-12).sum()
        if fit <= best_fit:  # a weaker penalty would only overfit more
            break
        best_fit, best = fit, (inner, probabilities[-1, len(y) :])
    return best


def _best_svm(
    C: np.ndarray, gamma: np.ndarray, X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray
) -> Probabilities:
    folds = flatten_splits(splits, len(y))
    engine = CrossValidatedSVM(X, y, folds, share_distances=len(gamma) > 1)
    decisions = np.concatenate([engine.solve(np.full(len(gamma), c), gamma).decisions for c in C])
    best = accuracy(decisions, y, folds).mean(axis=1).argmax()
    scores = decisions[best][np.argsort(folds.test_rows)]
    machine, sigmoids = (
        fit_svm(X, y, C[best // len(gamma)], gamma[best % len(gamma)]),
        fit_pair_sigmoids(scores, y),
    )
    return pair_probabilities(scores, sigmoids), pair_probabilities(machine.scores(X_test), sigmoids)


def _svm(X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray, _seed: int) -> Probabilities:
    return _best_svm(np.ones(1), untuned_gamma(X.var(axis=0).sum(keepdims=True)), X, y, splits, X_test)


def _grid_svm(
    X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray, _seed: int
) -> Probabilities:
    return _best_svm(GRID_C, GRID_GAMMA, X, y, splits, X_test)


def _forest(
    X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray, seed: int
) -> Probabilities:
    # The threshold comes from a smaller forest in each fold: out-of-bag rows would not respect groups.
    codes = bin_columns(np.concatenate([X, X_test]), len(X))
    inner = np.empty((len(y), y.max() + 1))
    for train, test in splits:
        inner[test] = grow_forest(codes[:, np.append(train, test)], y[train], _TREES // 5, seed).votes[
            len(train) :
        ]
    return _normalised(inner), _normalised(grow_forest(codes, y, _TREES, seed).votes[len(y) :])


def _through_sklearn(estimator: Any) -> Learner:
    def learn(
        X: np.ndarray, y: np.ndarray, splits: list[Split], X_test: np.ndarray, seed: int
    ) -> Probabilities:
        model, inner = clone(estimator).set_params(random_state=seed), np.empty((len(y), y.max() + 1))
        for train, test in splits:
            inner[test] = model.fit(X[train], y[train]).predict_proba(X[test])
        return inner, model.fit(X, y).predict_proba(X_test)

    return learn


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


NETWORK = MLPClassifier((10,), activation="logistic", solver="lbfgs", alpha=1.0, max_iter=2000, tol=1e-3)
_LEARNERS: dict[str, Learner] = {
    "logistic": _logistic,
    "svm": _svm,
    "forest": _forest,
    "grid-svm": _grid_svm,
    "tree": _through_sklearn(DecisionTreeClassifier()),
    "network": _through_sklearn(NETWORK),
}
