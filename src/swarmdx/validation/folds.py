"""The outer folds, and the work done in each: train a whole method, then predict the held-out rows."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swarmdx.errors import InputError
from swarmdx.estimators.splits import stratified_folds
from swarmdx.model.fitted import Model
from swarmdx.model.recipe import Recipe
from swarmdx.model.training import Trained, Trainer
from swarmdx.settings import ModelSettings
from swarmdx.stats.design import permute_between_patients
from swarmdx.stats.metrics import macro_auc, macro_brier
from swarmdx.tables import Dataset, Schema
from swarmdx.validation.importance import permutation_importance
from swarmdx.validation.plan import Plan

SPLITTING, TRAINING, SHUFFLING = range(3)  # separate random streams


@dataclass(frozen=True, eq=False)
class Cohort:
    """What every task needs, and all that a cluster is sent: no ID and no left-out column."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    schema: Schema
    classes: tuple[str, ...]
    folds: np.ndarray  # (repeats, rows): the fold in which each row is held out
    seed: int

    @property
    def n_folds(self) -> int:
        """Folds in each repeat."""
        return int(self.folds.max()) + 1

    @property
    def patients(self) -> np.ndarray:
        """One number for each set of rows that belong together."""
        return np.arange(len(self.y)) if self.groups is None else self.groups


@dataclass(frozen=True, eq=False)
class Task:
    """Train `recipe` without one fold, or on all rows when `fold` is None."""

    recipe: Recipe
    repeat: int = 0
    fold: int | None = None
    baselines: tuple[str, ...] = ()
    importance: bool = False
    shuffle: int = 0  # from 1: the permutation of the outcomes to use in place of the real ones


class FoldResult(NamedTuple):
    """One fold's outcome, as arrays alone so that it can be stored without pickle.

    The first three have an entry for the recipe, then one for each of the task's baselines.
    """

    probabilities: np.ndarray
    decisions: np.ndarray
    seconds: np.ndarray
    auc: np.ndarray
    inner: np.ndarray  # the AUC and Brier score, cross-validated on the rows that the search saw
    fitness: np.ndarray  # the search's best score, then the same measure on the held-out rows
    threshold: np.ndarray  # NaN with several classes
    columns: np.ndarray
    evaluations: np.ndarray
    importance: np.ndarray
    notes: np.ndarray


class Final(NamedTuple):
    trained: Trained
    model: Model


def _trainer(
    cohort: Cohort, recipe: Recipe, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None, seed: int
) -> Trainer:
    settings = ModelSettings(**{name: getattr(recipe, name) for name in ModelSettings.options()})
    return Trainer(X, y, cohort.schema, cohort.classes, settings, seed, groups=groups, keep=recipe.keep)


def make_cohort(dataset: Dataset, plan: Plan) -> Cohort:
    """Deal the rows into folds, keeping each patient's rows together."""
    _check_class_sizes(dataset, plan.folds)
    folds = [
        _deal(dataset.y, dataset.groups, plan.folds, _seed(plan.seed, SPLITTING, repeat))
        for repeat in range(plan.repeats)
    ]
    return Cohort(
        dataset.X, dataset.y, dataset.groups, dataset.schema, dataset.classes, np.array(folds), plan.seed
    )


def run_task(cohort: Cohort, task: Task) -> FoldResult | Final:
    """Carry out one task. Its seed depends on the study's seed and the fold alone."""
    if task.fold is None:
        trainer = _trainer(cohort, task.recipe, cohort.X, cohort.y, cohort.groups, cohort.seed)
        trained = trainer.train()
        return Final(trained, trainer.model(trained))
    y, folds = cohort.y, cohort.folds[task.repeat]
    if task.shuffle:
        seed = _seed(cohort.seed, SHUFFLING, task.shuffle)
        y = permute_between_patients(y, cohort.groups, np.random.default_rng(seed))
        folds = _deal(y, cohort.groups, cohort.n_folds, seed)
    return _run_fold(
        cohort, task, y, folds == task.fold, _seed(cohort.seed, TRAINING, task.repeat, task.fold)
    )


def _run_fold(
    cohort: Cohort, task: Task, outcomes: np.ndarray, held_out: np.ndarray, seed: int
) -> FoldResult:
    X, y, X_test, y_test = cohort.X[~held_out], outcomes[~held_out], cohort.X[held_out], outcomes[held_out]
    groups = None if cohort.groups is None else cohort.groups[~held_out]
    clock = [time.thread_time()]
    trainer = _trainer(cohort, task.recipe, X, y, groups, seed)
    trained = model = trainer.train()
    columns, risks = trained.columns, trained.probabilities(X_test)
    predictions = [(risks, trained.decide(risks))]
    clock.append(time.thread_time())
    X, learned_y = X[trained.rows], y[trained.rows]
    trainer = _trainer(
        cohort,
        replace(task.recipe, max_features=None, undersample=False),
        cohort.X[~held_out],
        y,
        groups,
        seed,
    )
    for name in task.baselines:
        baseline = trainer.train(name)
        predictions.append((each := baseline.probabilities(X_test), baseline.decide(each)))
        clock.append(time.thread_time())
    importance = np.zeros(X.shape[1] if task.importance else 0)
    if task.importance:
        training, testing = (X[:, columns], learned_y), (X_test[:, columns], y_test)
        importance[columns] = permutation_importance(model.function.probabilities, training, testing, seed)
    inner_rows, inner_risks = trained.inner
    return FoldResult(
        probabilities=np.array([probabilities for probabilities, _ in predictions], dtype=float),
        decisions=np.array([decisions for _, decisions in predictions], dtype=np.intp),
        seconds=np.diff(clock),
        auc=np.array(macro_auc(y_test, risks)),
        inner=np.array([score(y[inner_rows], inner_risks) for score in (macro_auc, macro_brier)]),
        fitness=np.array(_fitness(trained, y_test, risks)),
        threshold=np.array(model.threshold, dtype=float),
        columns=np.asarray(columns),
        evaluations=np.array([search.evaluations for search in trained.record.searches]),
        importance=importance,
        notes=np.array([each.text() for each in trained.record.findings], dtype=str),
    )


def _fitness(trained: Trained, y: np.ndarray, risks: np.ndarray) -> tuple[float, float]:
    if not trained.record.searches:
        return np.nan, np.nan
    scoring = trained.record.searches[-1].scoring
    best = max(np.nanmax(search.scores) for search in trained.record.searches if search.scoring == scoring)
    if scoring == "accuracy":
        return best, float(np.mean(risks.argmax(axis=1) == y))
    if scoring == "neg_brier_score" and risks.shape[1] == 2:
        return -best, macro_brier(y, risks)
    return np.nan, np.nan


def _seed(*keys: int) -> int:
    return int(np.random.SeedSequence(keys[0], spawn_key=keys[1:]).generate_state(1)[0] >> 1)


def _deal(y: np.ndarray, groups: np.ndarray | None, n_folds: int, seed: int) -> np.ndarray:
    folds = np.empty(len(y), dtype=np.intp)
    for fold, (_, test) in enumerate(stratified_folds(y, groups, n_folds, seed)):
        folds[test] = fold
    return folds


def _check_class_sizes(dataset: Dataset, n_folds: int) -> None:
    for code, label in enumerate(dataset.classes):
        rows = np.flatnonzero(dataset.y == code)
        found = len(rows if dataset.groups is None else np.unique(dataset.groups[rows]))
        if found < n_folds:
            units = "rows" if dataset.groups is None else "separate patients or groups"
            fewer = f", or give --folds {found}" if found > 2 else ""
            raise InputError(
                f"{n_folds} folds need at least {n_folds} {units} in each class, but {label!r} has {found}. "
                f"Add more{fewer}."
            )
