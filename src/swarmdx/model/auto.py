"""The default method: a committee of class-weighted, swarm-tuned SVMs, each with its own view of the data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swarmdx.engine.svm import fit_svm
from swarmdx.estimators.splits import subsample
from swarmdx.estimators.svc import SwarmSVC
from swarmdx.estimators.svm_space import RELATIVE_GAMMA, column_spreads, untuned_gamma
from swarmdx.model.fitted import Member
from swarmdx.model.recipe import Recipe
from swarmdx.model.relevance import MOST_FEATURES, weigh_columns
from swarmdx.model.scaling import Scaler, Scalings
from swarmdx.model.tuning import Lesson, SearchTrace, Tuned, optimizer_name, trace_of

_OPTIMIZER, _POPULATION, _ITERATIONS, _FOLDS = "pso", 8, 4, 5


@dataclass(frozen=True)
class View:
    name: str
    scaling: str
    power: float  # columns are multiplied by this power of their importance
    kernel: str
    C_range: tuple[float, float]
    gamma_range: tuple[float, float]  # in units of the untuned gamma


# With few cases a free search follows noise, so most members are held to one kind of fit: smooth or local.
_SMOOTH, _LOCAL, _FREE = ((0.5, 1.5), (0.25, 1.0)), ((0.5, 3.0), (1.0, 4.0)), ((0.3, 50.0), RELATIVE_GAMMA)
VIEWS = (
    View("trimmed", "trimmed", 0.5, "rbf", *_FREE),
    View("log scale, smooth", "log", 0.5, "rbf", *_SMOOTH),
    View("log scale, local", "log", 0.5, "rbf", *_LOCAL),
    # The Laplacian kernel can follow a sharp cut-off, as trees do.
    View("standard, Laplacian", "standard", 1.0, "laplacian", *_FREE),
    View("log scale, smooth Laplacian", "log", 0.5, "laplacian", *_SMOOTH),
    View("ranks, local Laplacian", "rank", 1.0, "laplacian", *_LOCAL),
)


def tune(lesson: Lesson) -> Tuned:
    """Search C and gamma for each view. Every later fit learns screening, weights and scalings anew."""
    searched = lesson.on(subsample(lesson.y, lesson.search_rows, np.random.default_rng(lesson.seed)))
    splits, settings = searched.splits(_FOLDS), {}
    searches: list[SearchTrace] = []
    for view, _, _, X, gamma in _look(searched):
        search = SwarmSVC(
            lesson.recipe.optimizer or _OPTIMIZER,
            population=_POPULATION,
            iterations=_ITERATIONS,
            C_range=view.C_range,
            gamma_range=(view.gamma_range[0] * gamma, view.gamma_range[1] * gamma),
            kernel=view.kernel,
            scoring="neg_brier_score",
            class_weight="balanced",
            cv=splits,
            n_jobs=lesson.n_jobs,
            random_state=np.random.default_rng([lesson.seed, len(searches)]),
        )
        best = search.set_params(**lesson.recipe.budget(len(VIEWS))).fit(X, searched.y).best_params_
        settings[view] = best["C"], best["gamma"] / gamma
        searches.append(trace_of(view.name, search))

    def fit(lesson: Lesson) -> tuple[Member, ...]:
        members = []
        for view, columns, scaler, X, gamma in _look(lesson):
            C, relative_gamma = settings[view]
            machine = fit_svm(
                X, lesson.y, C, relative_gamma * gamma,
                class_weight="balanced", manhattan=view.kernel == "laplacian",
            )  # fmt: skip
            members.append(Member(columns, scaler, machine, np.ones(1)))
        return tuple(members)

    return Tuned(fit, searches)


def _look(lesson: Lesson) -> Iterator[tuple[View, np.ndarray, Scaler, np.ndarray, float]]:
    """For each view: its columns, their scaler, the rows as it sees them, and the untuned gamma there."""
    columns, importances = weigh_columns(lesson)
    X = lesson.X[:, columns]
    scalings = Scalings(X)
    for view in VIEWS:
        scaler = getattr(scalings, view.scaling).weighted(importances**view.power)
        seen = scaler.transform(X)
        yield (
            view,
            columns,
            scaler,
            seen,
            untuned_gamma(column_spreads(seen, view.kernel == "laplacian").sum()),
        )


def describe(recipe: Recipe, n_features: int) -> str:
    """The method, as sentences for a paper."""
    sentences = ["Columns with frequent blanks also got a missing-value indicator."]
    if n_features > MOST_FEATURES:
        sentences.append(f"The {MOST_FEATURES} features that best separated the class means were kept.")
    if recipe.max_features:
        sentences.append("The panel was built by forward selection.")
    evaluations = recipe.budget(len(VIEWS)).get("max_evaluations", _POPULATION * (_ITERATIONS + 1))
    optimizer = optimizer_name(recipe.optimizer or _OPTIMIZER)
    sentences.append(
        f"The model was a committee of {len(VIEWS)} class-weighted support vector machines with RBF or "
        "Laplacian kernels, on log-scaled, trimmed, standardised or ranked columns weighted by random-forest "
        f"importance. Each member's C and gamma were chosen by the {optimizer} optimiser "
        f"({evaluations} evaluations) on the {_FOLDS}-fold cross-validated Brier score, and members "
        "were weighted by their out-of-fold Brier scores."
    )
    return " ".join(sentences)
