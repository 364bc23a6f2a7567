"""What a method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from swarmdx.engine.folds import Split
from swarmdx.estimators.splits import stratified_folds
from swarmdx.model.fitted import Member
from swarmdx.model.recipe import Recipe
from swarmdx.optimize import make_optimizer

# Searches see at most this many rows, unless the recipe is exact.
SEARCH_ROWS = 2500


@dataclass(frozen=True, eq=False)
class Lesson:
    """Encoded training rows, and the demands on the method."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    features: np.ndarray  # for each column of X, from 0 upwards: a category's columns share a number
    kept: np.ndarray  # for each column of X, whether the recipe keeps it
    recipe: Recipe
    seed: int
    n_jobs: int | None

    @property
    def search_rows(self) -> int:
        return len(self.y) if self.recipe.exact else min(len(self.y), SEARCH_ROWS)

    @property
    def limits(self) -> dict[str, Any]:
        """The recipe's panel, as keywords for a selector."""
        keep = np.flatnonzero(self.kept).tolist()
        return {"feature_groups": self.features, "max_features": self.recipe.max_features, "keep": keep}

    def on(self, rows: np.ndarray) -> Self:
        """The same lesson with only these rows."""
        return replace(
            self, X=self.X[rows], y=self.y[rows], groups=None if self.groups is None else self.groups[rows]
        )

    def shuffled(self) -> Self:
        """In a table sorted by class, ties between equally near rows would all go to the first class."""
        return self.on(np.random.default_rng(self.seed).permutation(len(self.y)))

    def splits(self, n_folds: int) -> list[Split]:
        return stratified_folds(self.y, self.groups, n_folds, self.seed)


@dataclass(frozen=True, eq=False)
class SearchTrace:
    """One finished search, for the report. Its scores are optimistic."""

    name: str
    optimizer: str
    scoring: str
    history: np.ndarray  # the best so far; higher is better
    evaluations: int
    C: np.ndarray | None  # of each distinct candidate
    gamma: np.ndarray | None
    scores: np.ndarray
    best: dict[str, float]
    converged: bool


def optimizer_name(optimizer: Any) -> str:
    return type(make_optimizer(optimizer)).__name__


def trace_of(name: str, search: Any) -> SearchTrace:
    """The record of a fitted `SwarmSVC` or `SwarmSelector`."""
    params, tunes_svm = search.cv_results_["params"], "C" in search.best_params_
    C, gamma = (np.array([each[key] for each in params]) if tunes_svm else None for key in ("C", "gamma"))
    return SearchTrace(
        name=name,
        optimizer=optimizer_name(search.optimizer),
        scoring=search.scoring,
        history=search.history_ if tunes_svm else 1 - search.history_,
        evaluations=search.n_evaluations_,
        C=C,
        gamma=gamma,
        scores=search.cv_results_["mean_test_score"],
        best={key: value for key, value in search.best_params_.items() if key != "mask"},
        converged=getattr(search, "converged_", True),
    )


@dataclass(frozen=True, eq=False)
class Tuned:
    """A method whose searches are over. `fit` trains it, with the settings found, on any rows."""

    fit: Callable[[Lesson], tuple[Member, ...]]
    searches: list[SearchTrace]
