"""Which columns the committee uses, and how much each counts before the evidence is weighed."""

from typing import NamedTuple

import numpy as np

from swarmdx.model.auto.standouts import chance_limit, find_standouts, unit_columns
from swarmdx.model.methods.panels import panel
from swarmdx.model.training_set import TrainingSet
from swarmdx.stats.metrics import class_separation
from swarmdx.stats.softmax import class_targets

MOST_FEATURES = 300
_MOST_DEVIATIONS = 4.0


class Choice(NamedTuple):
    """Columns of the training set, as chosen on some of its rows."""

    columns: np.ndarray
    standouts: (
        np.ndarray
    )  # for each: a further prior variance if its effect stands out from chance, or else 0


class Chooser:
    """Chooses columns on any part of the training rows, looking only at those in a `sample`."""

    def __init__(self, data: TrainingSet, sample: np.ndarray) -> None:
        self._data, self._sample = data, sample
        X = data.X[sample]
        X -= X.mean(axis=0)
        X /= np.sqrt(np.einsum("ij,ij->j", X, X) / len(X)) + 1e-100
        self._standard = X.astype(np.float32).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        offered = min(data.features.max() + 1, data.settings.max_features or np.inf)
        self.screens = bool(offered > MOST_FEATURES)

    def choose(self, train: np.ndarray) -> Choice:
        """The panel if one is demanded, cut to the features that best separate the classes if it is wide."""
        data, columns, seen = self._data, panel(self._data, train), np.isin(self._sample, train)
        X = unit_columns(
            self._standard[seen].take(columns, axis=1) if data.must_select else self._standard[seen]
        )
        targets = unit_columns(class_targets(data.y[self._sample[seen]]).T.astype(np.float32))
        # The columns of a panel have all been picked already, so chance would pass for standing out.
        standouts = np.zeros(len(columns)) if data.must_select else find_standouts(X, targets)
        if not self.screens:
            return Choice(columns, standouts)
        passed = self._screen(columns, np.where(standouts > 0, np.inf, np.square(targets.T @ X).sum(axis=0)))
        return Choice(columns[passed], standouts[passed])

    def at_random(self, rng: np.random.Generator) -> Choice:
        """As many features as screening passes, drawn blind, so that they flatter no fit to these rows."""
        columns = np.flatnonzero(
            self._screen(np.arange(len(self._data.kept)), rng.random(len(self._data.kept)))
        )
        return Choice(columns, np.zeros(len(columns)))

    def _screen(self, columns: np.ndarray, merits: np.ndarray) -> np.ndarray:
        """Which columns belong to the best features, or to those that must be kept."""
        features = np.unique(self._data.features[columns], return_inverse=True)[1]
        best = np.zeros(features.max() + 1)
        np.maximum.at(best, features, np.where(self._data.kept[columns], np.inf, merits))
        count = max(MOST_FEATURES, int(np.isinf(best).sum()))
        return np.isin(features, np.argsort(-best, kind="stable")[:count])


def main_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Shares of the prior variance: half spread evenly, and half by how far the class means lie apart."""
    return (1 / X.shape[1] + as_shares(class_separation(X.astype(float), y))) / 2


def with_interactions(weights: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`weights`, raised for columns that matter through a square or a product, which class means hide.

    Each product is score-tested against the residuals of a linear fit, and counts by its excess over chance.
    """
    X, targets = X - X.mean(axis=0), class_targets(y).T.astype(np.float32)
    targets = (targets - targets.mean(axis=0)) / targets.std(axis=0)
    ridge = 0.1 * len(X) * np.eye(X.shape[1], dtype=np.float32)
    fitted, squares = X @ np.linalg.solve(X.T @ X + ridge, X.T @ targets), X * X
    chi_squares = np.zeros(ridge.shape)
    for residuals in (targets - fitted).T:
        chi_squares += np.square((X.T * residuals) @ X) / ((squares.T * residuals**2) @ squares + 1e-9)
    excess = np.maximum(chi_squares.max(axis=1) - chance_limit(chi_squares.size / 2, targets.shape[1]), 0)
    return as_shares(weights * (np.square(fitted).sum() + 1) + excess)


def as_shares(weights: np.ndarray) -> np.ndarray:
    """Scaled to sum to 1. Weights that are all 0 become even."""
    return (weights + 1e-30) / (weights + 1e-30).sum()
