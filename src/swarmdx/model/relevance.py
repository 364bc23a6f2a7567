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
from swarmdx.model.tuning import Lesson
from swarmdx.stats.metrics import class_separation

MOST_FEATURES = 300
_TREES = 100
_PANEL_ROWS = 600


def weigh_columns(lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
    """The columns of X to use, and their random-forest importances."""
    limit = lesson.recipe.max_features
    columns, credence = np.arange(lesson.X.shape[1]), np.ones(lesson.X.shape[1])
    if lesson.features.max() >= MOST_FEATURES:
        separation = class_separation(lesson.X, lesson.y)
        columns, credence = _best(lesson, columns, separation, MOST_FEATURES), _credence(separation, lesson.y)
    merits = _importances(lesson, columns) * credence[columns]
    if limit is not None and limit < len(np.unique(lesson.features[columns])):
        columns = _panel(lesson, _best(lesson, columns, merits, 2 * limit + 2), limit)
        merits = _importances(lesson, columns)
    # A column that the user insists on must count, even where the forest ignores it.
    return columns, np.maximum(merits, lesson.kept[columns] * merits.mean() / 4)


def _credence(separation: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Near 1 for a separation beyond chance among so many columns, and near 0 for one that chance explains.

    The best few hundred of many noise columns all look useful to a forest, and would drown a real few.
    """
    p_values = beta.sf(separation, y.max() / 2, max(len(y) - y.max() - 1, 1) / 2)
    credence = np.maximum(1 - false_discovery_control(p_values), 0.05) ** 2
    return credence / credence.max()


def _importances(lesson: Lesson, columns: np.ndarray) -> np.ndarray:
    return importances(grow_forest(bin_columns(lesson.X[:, columns]), lesson.y, _TREES, lesson.seed))


def _best(lesson: Lesson, columns: np.ndarray, merits: np.ndarray, count: int) -> np.ndarray:
    """The columns of the `count` features with most merit, those to keep coming first."""
    feature_of = np.unique(lesson.features[columns], return_inverse=True)[1]
    totals = np.bincount(feature_of, np.where(lesson.kept[columns], np.inf, merits))
    chosen = np.argsort(-totals, kind="stable")[: max(count, len(lesson.recipe.keep))]
    return columns[np.isin(feature_of, chosen)]


def _panel(lesson: Lesson, columns: np.ndarray, size: int) -> np.ndarray:
    """Add the feature that most helps a cross-validated SVM, one at a time, so that none repeats another."""
    lesson = lesson.on(subsample(lesson.y, _PANEL_ROWS, np.random.default_rng(lesson.seed)))
    X, features = lesson.X[:, columns], lesson.features[columns]
    X, folds = Scalings(X).log.transform(X), flatten_splits(lesson.splits(5), len(X))
    engine = CrossValidatedSVM(X, lesson.y, folds, class_weight="balanced", share_distances=False)
    chosen = lesson.kept[columns]
    for _ in range(size - len(set(lesson.recipe.keep))):
        masks = chosen | (features == np.unique(features[~chosen])[:, None])
        gammas = untuned_gamma(masks @ X.var(axis=0)) / 2
        decisions = engine.solve(np.ones(len(masks)), gammas, masks).decisions
        chosen = masks[negative_brier(decisions, lesson.y, folds).mean(axis=1).argmax()]
    return columns[chosen]
