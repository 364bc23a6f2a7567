"""The five published methods, each a short pipeline of our estimators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from swarmdx.engine.machines import Machine, NeighbourMachine
from swarmdx.engine.svm import fit_svm
from swarmdx.estimators.forest_weighter import ForestWeighter
from swarmdx.estimators.rfe import SVMRFE
from swarmdx.estimators.selector import SwarmSelector
from swarmdx.estimators.splits import proportional_sample
from swarmdx.estimators.svc import SwarmSVC
from swarmdx.model import auto
from swarmdx.model.fitted import Member
from swarmdx.model.recipe import Recipe
from swarmdx.model.scaling import linear_scaler
from swarmdx.model.tuning import Lesson, Tuned, optimizer_name, trace_of
from swarmdx.optimize import Optimizer


@dataclass(frozen=True)
class PublishedMethod:
    scale: Any
    select: Any
    classify: Any
    folds: int
    description: str


_WIDE = {"C_range": (0.01, 100.0), "gamma_range": (0.01, 100.0)}
PUBLISHED = {
    "pawoa-svm": PublishedMethod(
        MinMaxScaler(),
        "passthrough",
        SwarmSVC("pawoa", population=30, iterations=50, **_WIDE),  # type: ignore[arg-type]
        5,
        "Columns were scaled to [0, 1], and an RBF support vector machine was fitted.",
    ),
    "rfe-gwo-svc": PublishedMethod(
        MinMaxScaler(),
        SVMRFE(step="auto", size_svm=(2.0, 1.0)),
        SwarmSVC("gwo", population=10, iterations=20, **_WIDE),  # type: ignore[arg-type]
        5,
        "Columns were scaled to [0, 1] and ranked by recursive elimination with a linear support vector "
        "machine. An RBF one was fitted to the smallest subset with the best cross-validated accuracy.",
    ),
    "gwo-svm": PublishedMethod(
        MinMaxScaler(),
        "passthrough",
        SwarmSVC("gwo", population=30, iterations=100, C_range=(0.001, 1500.0), gamma_range=(0.001, 1000.0)),
        5,
        "Columns were scaled to [0, 1], and an RBF support vector machine was fitted.",
    ),
    "bewoa-knn": PublishedMethod(
        MinMaxScaler(),
        SwarmSelector(),
        KNeighborsClassifier(5),
        10,
        "Columns were scaled to [0, 1], and patients were classified by their 5 nearest neighbours.",
    ),
    "pso-fwsvm": PublishedMethod(
        MinMaxScaler((-1, 1)),
        ForestWeighter(),
        SwarmSVC("apso", population=20, iterations=100, C_range=(0.1, 100.0), gamma_range=(0.01, 1000.0)),
        3,
        "Columns were scaled to [-1, 1], then screened and weighted by random-forest importance, "
        "and an RBF support vector machine was fitted.",
    ),
}


def paper_pipeline(
    method: str,
    *,
    cv: Any = None,
    random_state: int | None = None,
    optimizer: str | Optimizer | None = None,
    **settings: Any,
) -> Pipeline:
    """A published method, unfitted, with the steps "scale", "select" and "classify".

    Each setting goes to every step that has a parameter of that name.
    """
    published = PUBLISHED[method]
    settings |= {"cv": published.folds if cv is None else cv, "random_state": random_state}
    if optimizer is not None:
        settings["optimizer"] = optimizer
    pipeline = clone(Pipeline([(step, getattr(published, step)) for step in ("scale", "select", "classify")]))
    return pipeline.set_params(
        **{
            name: settings[key]
            for name in pipeline.get_params()
            if (key := name.partition("__")[2]) in settings
        }
    )


def tune(lesson: Lesson) -> Tuned:
    """Run the searches of the lesson's method."""
    return auto.tune(lesson) if lesson.recipe.method == "auto" else _tune_published(lesson)


def _tune_published(lesson: Lesson) -> Tuned:
    recipe = lesson.recipe
    rows = proportional_sample(lesson.y, lesson.search_rows, np.random.default_rng(lesson.seed))
    lesson = lesson.on(rows).shuffled()
    cv = lesson.splits(PUBLISHED[recipe.method].folds)
    pipeline = paper_pipeline(
        recipe.method,
        cv=cv,
        random_state=lesson.seed,
        optimizer=recipe.optimizer,
        n_jobs=lesson.n_jobs,
        **recipe.budget(1),
    )
    scale, select, classify = pipeline.named_steps.values()
    if select != "passthrough":
        select.set_params(**lesson.limits)
    elif recipe.max_features is not None:  # the method has no selection of its own, so its search takes it on
        classify.set_params(select_features=True, **lesson.limits)
    pipeline.fit(lesson.X, lesson.y)

    everything = np.ones(lesson.X.shape[1], dtype=bool)
    columns = np.flatnonzero(getattr(select, "support_", everything))
    columns = columns[getattr(classify, "support_mask_", slice(None))]
    scaler = linear_scaler(scale.data_min_[columns], scale.data_max_[columns], scale.feature_range)
    scaler = scaler.weighted(getattr(select, "weights_", everything)[columns])
    fit_machine = _machine_like(classify)

    def fit(lesson: Lesson) -> tuple[Member, ...]:
        lesson = lesson.shuffled()
        machine = fit_machine(scaler.transform(lesson.X[:, columns]), lesson.y)
        return (Member(columns, scaler, machine, np.ones(1)),)

    return Tuned(fit, [trace_of(recipe.method, _search_step(pipeline))])


def _machine_like(classifier: Any) -> Callable[[np.ndarray, np.ndarray], Machine]:
    if isinstance(classifier, SwarmSVC):
        return lambda X, y: fit_svm(X, y, classifier.best_params_["C"], classifier.best_params_["gamma"])
    return lambda X, y: NeighbourMachine(X, y, classifier.n_neighbors)


def _search_step(pipeline: Pipeline) -> Any:
    return next(step for _, step in pipeline.steps if hasattr(step, "optimizer"))


def describe(recipe: Recipe, n_features: int) -> str:
    """The method, as sentences for a paper."""
    sentences = ["Missing numbers were replaced by the training median, and categories were one-hot encoded."]
    if recipe.undersample:
        sentences.append(
            "The larger classes were randomly undersampled for training, but not for calibration."
        )
    if recipe.method == "auto":
        sentences.append(auto.describe(recipe, n_features))
    else:
        search = _search_step(paper_pipeline(recipe.method, optimizer=recipe.optimizer))
        sought = "Features" if isinstance(search, SwarmSelector) else "C and gamma, on log scales,"
        budget = (
            f"{recipe.evaluations} evaluations" if recipe.evaluations else f"{search.iterations} iterations"
        )
        sentences += [
            PUBLISHED[recipe.method].description,
            f"{sought} were chosen by the {optimizer_name(search.optimizer)} optimiser "
            f"(population {search.population}, {budget}) on {search.cv}-fold cross-validated accuracy.",
        ]
    if recipe.max_features is not None:
        sentences.append(f"At most {recipe.max_features} features were used.")
    sentences.append("Probabilities were calibrated by Platt scaling of out-of-fold scores.")
    return " ".join(sentences)
