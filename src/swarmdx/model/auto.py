"""The default method: a committee of class-weighted, swarm-tuned SVMs, each with its own view of the data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swarmdx.engine.svm import fit_svm
from swarmdx.estimators.splits import subsample
from swarmdx.estimators.svc import SwarmSVC
from swarmdx.estimators.svm_space import RELATIVE_GAMMA, column_spreads, untuned_gamma
from swarmdx.messages import message
from swarmdx.model.calibration import PLATT_STEP, calibrate
from swarmdx.model.learners import SupportVectors
from swarmdx.model.methods.base import Fit, Method, trace_of
from swarmdx.model.record import SearchTrace, Step
from swarmdx.model.relevance import MOST_FEATURES, weigh_columns
from swarmdx.model.risk import Member
from swarmdx.model.scaler import Scaler
from swarmdx.model.scaling import Scalings
from swarmdx.model.training_set import TrainingSet
from swarmdx.optimize import optimizer_label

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


def _fit(whole: TrainingSet) -> Fit:
    """Search C and gamma for each view. Every later fit learns screening, weights and scalings anew."""
    data = whole.learning_set()
    searched = data.subset(subsample(data.y, data.search_rows, np.random.default_rng(data.seed)))
    splits, settings = searched.splits(_FOLDS), {}
    searches: list[SearchTrace] = []
    for view, _, _, X, gamma in _views(searched):
        search = SwarmSVC(
            data.settings.optimizer or _OPTIMIZER,
            population=_POPULATION,
            iterations=_ITERATIONS,
            C_range=view.C_range,
            gamma_range=(view.gamma_range[0] * gamma, view.gamma_range[1] * gamma),
            kernel=view.kernel,
            scoring="neg_brier_score",
            class_weight="balanced",
            cv=splits,
            n_jobs=data.n_jobs,
            random_state=np.random.default_rng([data.seed, len(searches)]),
        )
        best = search.set_params(**data.budget(len(VIEWS))).fit(X, searched.y).best_params_
        settings[view] = best["C"], best["gamma"] / gamma
        searches.append(trace_of(view.name, search))

    def fit(data: TrainingSet) -> tuple[Member, ...]:
        members = []
        for view, columns, scaler, X, gamma in _views(data):
            C, relative_gamma = settings[view]
            machine = fit_svm(
                X, data.y, C, relative_gamma * gamma,
                class_weight="balanced", manhattan=view.kernel == "laplacian",
            )  # fmt: skip
            members.append(Member(columns, scaler, SupportVectors.of(machine)))
        return tuple(members)

    text = message(
        "The model was a committee of {members} class-weighted support vector machines, each tuned by the "
        "{optimizer} optimiser.",
        members=len(VIEWS),
        optimizer=optimizer_label(data.settings.optimizer or _OPTIMIZER),
    )
    steps, selected = (
        (Step("learner", text), PLATT_STEP),
        data.must_select or data.features.max() >= MOST_FEATURES,
    )
    return Fit(*calibrate(whole, fit), steps, tuple(searches), True, bool(selected), True)


def _views(data: TrainingSet) -> Iterator[tuple[View, np.ndarray, Scaler, np.ndarray, float]]:
    """For each view: its columns, their scaler, the rows as it sees them, and the untuned gamma there."""
    columns, importances = weigh_columns(data)
    X = data.X[:, columns]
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


class Auto(Method):
    def fit(self, data: TrainingSet) -> Fit:
        return _fit(data)


METHOD = Auto()
