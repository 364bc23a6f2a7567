"""The work done in each fold: train whole methods, then predict the held-out rows."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from swarmdx.model.fitted import Model
from swarmdx.model.record import TrainingRecord
from swarmdx.model.training import Trained, Trainer
from swarmdx.settings import ModelSettings
from swarmdx.stats.clusters import count_patients
from swarmdx.stats.design import permute_between_patients
from swarmdx.stats.metrics import macro_auc, macro_brier
from swarmdx.validation.folds import SHUFFLING, TRAINING, Cohort, deal, derived_seed
from swarmdx.validation.importance import permutation_importance, promising_columns


@dataclass(frozen=True, eq=False)
class Task:
    """Train without one fold, or on all rows when `fold` is None."""

    settings: ModelSettings
    methods: tuple[Any, ...] = (None,)  # None stands for that of `settings`
    repeat: int = 0
    fold: int | None = None
    importance: bool = False  # of the first method
    shuffle: int = 0  # from 1: the permutation of the outcomes to use in place of the real ones


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One method in one fold."""

    probabilities: np.ndarray
    decisions: np.ndarray
    auc: float
    inner_auc: float  # cross-validated within the training rows, which any search has seen
    inner_brier: float
    threshold: float | None
    columns: np.ndarray  # those used
    seconds: float
    record: TrainingRecord
    importance: np.ndarray | None  # each column's fall in AUC and its variance; NaN if not tried


@dataclass(frozen=True, eq=False)
class FinalFit:
    """The task's methods trained on all rows, and the first as a model."""

    trained: list[Trained]
    model: Model


def run_task(cohort: Cohort, task: Task) -> list[FoldResult] | FinalFit:
    """Carry out one task. Its seed depends on the study's seed and the fold alone."""
    if task.fold is None:
        trainer = _trainer(cohort, cohort.y, slice(None), task.settings, cohort.seed)
        trained = [trainer.train(method) for method in task.methods]
        return FinalFit(trained, trainer.model(trained[0]))
    y, folds = cohort.y, cohort.folds[task.repeat]
    if task.shuffle:
        seed = derived_seed(cohort.seed, SHUFFLING, task.shuffle)
        y = permute_between_patients(y, cohort.groups, np.random.default_rng(seed))
        folds = deal(y, cohort.groups, cohort.n_folds, seed)
    return _run_fold(cohort, task, y, folds == task.fold)


def _trainer(
    cohort: Cohort, y: np.ndarray, rows: np.ndarray | slice, settings: ModelSettings, seed: int
) -> Trainer:
    groups = None if cohort.groups is None else cohort.groups[rows]
    if (
        groups is not None
        and min(count_patients(groups[y[rows] == code]) for code in range(len(cohort.classes))) < 2
    ):
        groups = cohort.patients[
            rows
        ]  # a class comes from one centre, so inner folds cannot keep centres whole
    return Trainer(
        cohort.X[rows],
        y[rows],
        cohort.schema,
        cohort.classes,
        settings,
        seed,
        groups=groups,
        patients=cohort.patients[rows],
        keep=cohort.keep,
    )


def _run_fold(cohort: Cohort, task: Task, outcomes: np.ndarray, held_out: np.ndarray) -> list[FoldResult]:
    assert task.fold is not None
    seed, training = derived_seed(cohort.seed, TRAINING, task.repeat, task.fold), np.flatnonzero(~held_out)
    trainer = _trainer(cohort, outcomes, training, task.settings, seed)
    X, y = cohort.X[held_out], outcomes[held_out]
    results: list[FoldResult] = []
    for method in task.methods:
        start = time.thread_time()
        trained = trainer.train(method)
        probabilities = trained.probabilities(X)
        seconds = time.thread_time() - start
        importance = None
        if task.importance and not results:
            tried = promising_columns(cohort.X, outcomes, training[trained.rows], trained.columns)
            falls = permutation_importance(
                trained.function.probabilities, trained.inputs(X), y, cohort.patients[held_out], tried, seed
            )
            importance = np.full((2, X.shape[1]), np.nan)
            importance[:, trained.columns[tried]] = falls
        inner_rows, inner = trained.inner
        results.append(
            FoldResult(
                probabilities=probabilities,
                decisions=trained.decide(probabilities),
                auc=macro_auc(y, probabilities),
                inner_auc=macro_auc(outcomes[training[inner_rows]], inner),
                inner_brier=macro_brier(outcomes[training[inner_rows]], inner),
                threshold=trained.threshold,
                columns=np.asarray(trained.columns),
                seconds=seconds,
                record=trained.record,
                importance=importance,
            )
        )
    return results
