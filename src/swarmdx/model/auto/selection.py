"""Which columns the committee uses."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmdx.model.auto.standouts import find_standouts, unit_columns
from swarmdx.model.auto.weights import product_effects
from swarmdx.model.methods.panels import panel
from swarmdx.model.training_set import TrainingSet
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
        self._standard = _standardised(data.X[sample])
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


def with_pair_kept(data: TrainingSet, sample: np.ndarray) -> TrainingSet:
    """`data`, with room saved in the panel for a square or a product that outdoes the panel's usual member.

    The forward selection that fills a panel sees straight lines only.
    """
    size = data.settings.max_features
    if size is None or not data.must_select or data.features.max() >= MOST_FEATURES:
        return data
    products, linear = product_effects(_standardised(data.X[sample]), data.y[sample])
    pair = np.unique(data.features[list(np.unravel_index(products.argmax(), products.shape))])
    kept = data.kept | np.isin(data.features, pair)
    is_worth_it = products.max() / len(pair) > linear / size and len(np.unique(data.features[kept])) <= size
    return replace(data, kept=kept) if is_worth_it else data


def _standardised(X: np.ndarray) -> np.ndarray:
    """In single precision, and held within a few deviations. X is used up."""
    X -= X.mean(axis=0)
    X /= np.sqrt(np.einsum("ij,ij->j", X, X) / len(X)) + 1e-100
    return X.astype(np.float32).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
