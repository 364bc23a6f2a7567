"""Which columns the default method uses, and how much each counts."""

import numpy as np
from scipy.stats import beta, false_discovery_control

from swarmdx.engine.fitness import negative_brier
from swarmdx.engine.folds import flatten_splits
from swarmdx.engine.forest import bin_columns, grow_forest, importances
from swarmdx.engine.svm import CrossValidatedSVM
from swarmdx.estimators.splits import subsample
from swarmdx.estimators.svm_space import untuned_gamma
from swarmdx.model.scaling import Scalings
from swarmdx.model.training_set import TrainingSet
from swarmdx.stats.metrics import class_separation

MOST_FEATURES = 300
_TREES = 100
_PANEL_ROWS = 600


def weigh_columns(data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """The columns of X to use, and their random-forest importances."""
    limit = data.settings.max_features
    columns, discounts = np.arange(data.X.shape[1]), np.ones(data.X.shape[1])
    if data.features.max() >= MOST_FEATURES:
        separation = class_separation(data.X, data.y)
        columns, discounts = _best(data, columns, separation, MOST_FEATURES), _discounts(separation, data.y)
    merits = _importances(data, columns) * discounts[columns]
    if limit is not None and limit < len(np.unique(data.features[columns])):
        columns = _panel(data, _best(data, columns, merits, 2 * limit + 2), limit)
        merits = _importances(data, columns)
    # A column that the user insists on must count, even where the forest ignores it.
    return columns, np.maximum(merits, data.kept[columns] * merits.mean() / 4)


def _discounts(separation: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Near 1 for a separation beyond chance among so many columns, and near 0 for one that chance explains.

    The best few hundred of many noise columns all look useful to a forest, and would drown a real few.
    """
    p_values = beta.sf(separation, y.max() / 2, max(len(y) - y.max() - 1, 1) / 2)
    discounts = np.maximum(1 - false_discovery_control(p_values), 0.05) ** 2
    return discounts / discounts.max()


def _importances(data: TrainingSet, columns: np.ndarray) -> np.ndarray:
    return importances(grow_forest(bin_columns(data.X[:, columns]), data.y, _TREES, data.seed))


def _best(data: TrainingSet, columns: np.ndarray, merits: np.ndarray, count: int) -> np.ndarray:
    """The columns of the `count` features with most merit, those to keep coming first."""
    feature_of = np.unique(data.features[columns], return_inverse=True)[1]
    totals = np.bincount(feature_of, np.where(data.kept[columns], np.inf, merits))
    chosen = np.argsort(-totals, kind="stable")[: max(count, _kept_count(data))]
    return columns[np.isin(feature_of, chosen)]


def _panel(data: TrainingSet, columns: np.ndarray, size: int) -> np.ndarray:
    """Add the feature that most helps a cross-validated SVM, one at a time, so that none repeats another."""
    data = data.subset(subsample(data.y, _PANEL_ROWS, np.random.default_rng(data.seed)))
    X, features = data.X[:, columns], data.features[columns]
    X, folds = Scalings(X).log.transform(X), flatten_splits(data.splits(5), len(X))
    engine = CrossValidatedSVM(X, data.y, folds, class_weight="balanced", share_distances=False)
    chosen = data.kept[columns]
    for _ in range(size - _kept_count(data)):
        masks = chosen | (features == np.unique(features[~chosen])[:, None])
        gammas = untuned_gamma(masks @ X.var(axis=0)) / 2
        decisions = engine.solve(np.ones(len(masks)), gammas, masks).decisions
        chosen = masks[negative_brier(decisions, data.y, folds).mean(axis=1).argmax()]
    return columns[chosen]


def _kept_count(data: TrainingSet) -> int:
    return len(np.unique(data.features[data.kept]))
