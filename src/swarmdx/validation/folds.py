"""The outer folds."""

import hashlib
from dataclasses import dataclass

import numpy as np

from swarmdx.audit.dataset import Dataset
from swarmdx.errors import InputError
from swarmdx.estimators.splits import stratified_folds
from swarmdx.findings import STOP, Finding, remedy
from swarmdx.messages import message, quoted
from swarmdx.settings import FoldSettings
from swarmdx.stats.clusters import count_patients
from swarmdx.tables.schema import Schema
from swarmdx.validation.participants import independent_units

SPLITTING, TRAINING, SHUFFLING, HOLDING_OUT, EXPLAINING = range(5)  # separate random streams


@dataclass(frozen=True, eq=False)
class Cohort:
    """What every task needs, and all that a cluster is sent: no ID and no left-out column."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None  # rows that share a fold
    patients: np.ndarray  # rows that are not independent
    schema: Schema
    classes: tuple[str, ...]
    keep: tuple[int, ...]
    folds: np.ndarray  # (repeats, rows): the fold in which each row is held out
    seed: int

    @property
    def n_folds(self) -> int:
        """Folds in each repeat."""
        return int(self.folds.max()) + 1

    def digest(self) -> str:
        """A hash of all of it."""
        digest = hashlib.sha256(repr((self.schema, self.classes, self.keep, self.seed)).encode())
        for array in (self.X, self.y, self.groups, self.patients, self.folds):
            digest.update(b"none" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()


def make_cohort(dataset: Dataset, settings: FoldSettings) -> Cohort:
    """Deal the rows into folds, keeping each patient's rows, or each centre's, together."""
    n_folds = _possible_folds(dataset, settings.folds)
    folds = [
        deal(dataset.y, dataset.groups, n_folds, derived_seed(settings.seed, SPLITTING, repeat))
        for repeat in range(settings.repeats)
    ]
    return Cohort(
        X=dataset.X,
        y=dataset.y,
        groups=dataset.groups,
        patients=independent_units(dataset),
        schema=dataset.schema,
        classes=dataset.classes,
        keep=dataset.keep,
        folds=np.array(folds),
        seed=settings.seed,
    )


def derived_seed(seed: int, *keys: int) -> int:
    """The seed of one part of a study."""
    return int(np.random.SeedSequence(seed, spawn_key=keys).generate_state(1)[0] >> 1)


def deal(y: np.ndarray, groups: np.ndarray | None, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold."""
    folds = np.empty(len(y), dtype=np.intp)
    for fold, (_, test) in enumerate(stratified_folds(y, groups, n_folds, seed)):
        folds[test] = fold
    return folds


def _possible_folds(dataset: Dataset, n_folds: int) -> int:
    """With fewer centres than folds, each is held out in turn."""
    groups = dataset.patients if dataset.groups is None else dataset.groups
    counts = [count_patients(groups[dataset.y == code]) for code in range(len(dataset.classes))]
    fewest = min(counts)
    if fewest >= (n_folds if dataset.centres is None else 2):
        return min(fewest, n_folds)
    label = quoted(dataset.classes[counts.index(fewest)])
    if dataset.centres is not None:
        cause = message(
            "Each centre of {column} stays in one fold, but only one has patients who are {label}, so no "
            "model could be tested on them. Leave out {--group}.",
            column=quoted(dataset.centres.column),
            label=label,
        )
        raise InputError(Finding("too-few-centres", STOP, cause, dataset.centres.column))
    cause = message(
        "{folds} folds need at least {folds} separate patients in each class, but {label} has {found}.",
        folds=n_folds,
        label=label,
        found=fewest,
    )
    fewer = (remedy(message("Use fewer folds."), folds=fewest),) if fewest > 2 else ()
    raise InputError(Finding("too-few-for-folds", STOP, cause, dataset.group_column, remedies=fewer))
