"""The default method: a class-weighted committee of swarm-tuned SVMs, each with its own view of the table."""

import numpy as np

from swarmdx.engine.forest import bin_columns, grow_forest, importances
from swarmdx.engine.svm import fit_svm
from swarmdx.estimators.splits import subsample
from swarmdx.estimators.svc import SwarmSVC
from swarmdx.model.fitted import Member
from swarmdx.model.recipe import Recipe
from swarmdx.model.scaling import rank_scaler, standard_scaler
from swarmdx.model.tuning import Lesson, Tuned, trace_of

VIEWS = {"standard": (standard_scaler, "rbf"), "rank": (rank_scaler, "laplacian")}


def tune(lesson: Lesson) -> Tuned:
    rows = subsample(lesson.y, lesson.search_rows, np.random.default_rng(lesson.seed))

    def weigh(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        merit = importances(grow_forest(bin_columns(X), y, 100, lesson.seed))
        totals = np.bincount(lesson.sources, merit)
        totals[list(lesson.recipe.keep)] = np.inf
        columns = np.flatnonzero(np.isin(lesson.sources, np.argsort(-totals)[: lesson.recipe.max_features or 200]))
        return columns, np.sqrt(merit[columns])

    columns, weights = weigh(lesson.X[rows], lesson.y[rows])
    searches = {}
    for name, (scale, kernel) in VIEWS.items():
        X = lesson.X[rows][:, columns]
        search = SwarmSVC(lesson.recipe.optimizer or "pso", population=8, iterations=6, kernel=kernel, scoring="neg_brier_score", class_weight="balanced", cv=lesson.splits(rows, 5), random_state=lesson.seed)
        searches[name] = search.set_params(**lesson.budget).fit(scale(X).weighted(weights).transform(X), lesson.y[rows])

    def fit(X: np.ndarray, y: np.ndarray) -> tuple[Member, ...]:
        columns, weights = weigh(X, y)
        members = []
        for name, (scale, kernel) in VIEWS.items():
            scaler = scale(X[:, columns]).weighted(weights)
            machine = fit_svm(scaler.transform(X[:, columns]), y, **searches[name].best_params_, class_weight="balanced", manhattan=kernel != "rbf")
            members.append(Member(columns, scaler, machine, np.ones(1)))
        return tuple(members)

    return Tuned(fit, [trace_of(*item) for item in searches.items()])


def describe(recipe: Recipe) -> str:
    return "A committee of support vector machines was fitted."
