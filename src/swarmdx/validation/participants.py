"""Counting a cohort's patients, and the rows that are left out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from swarmdx.audit.dataset import Dataset
from swarmdx.messages import Message, message
from swarmdx.stats.clusters import count_patients
from swarmdx.validation.result.cohort import Data, Exclusion, Flow

TOO_LITTLE_KNOWN = message("Too few measurements for a risk")
IN_DEVELOPMENT = message("Also in the development cohort")
_NO_OUTCOME = message("No outcome recorded")
_OTHER_LABEL = message("Outcome in neither class")


def describe_data(dataset: Dataset) -> Data:
    """The `data` part of a result."""
    assert dataset.schema.outcome is not None
    y, classes, patients = dataset.y, dataset.classes, dataset.patients
    return Data(
        name=dataset.name,
        target=dataset.schema.outcome.column,
        classes=classes,
        positive=classes[1] if len(classes) == 2 else None,
        rows=len(y),
        class_rows=tuple(np.bincount(y, minlength=len(classes)).tolist()),
        patients=count_patients(patients),
        class_patients=class_patients(dataset),
        rows_without_outcome=dataset.rows_without_outcome,
        features=dataset.schema.names,
        missing_share=float(np.count_nonzero(np.isnan(dataset.X)) / max(dataset.X.size, 1)),
        left_out=dataset.left_out,
        group=dataset.group_column,
        groups=count_patients(patients if dataset.groups is None else dataset.groups),
        digest=dataset.digest,
    )


def class_patients(dataset: Dataset) -> tuple[int, ...]:
    """The separate patients in each class."""
    return tuple(count_patients(dataset.patients[dataset.y == code]) for code in range(len(dataset.classes)))


def independent_units(dataset: Dataset) -> np.ndarray:
    """What intervals count: patients, with copies of a row taken as one. A centre is many patients."""
    return dataset.patients if dataset.groups is None or dataset.centres else dataset.groups


def patient_flow(dataset: Dataset, excluded: Mapping[Message, int]) -> Flow:
    """From the rows that were read. `excluded` counts those left out for more than their outcome."""
    counts = {
        _NO_OUTCOME: dataset.rows_without_outcome - dataset.rows_other_label,
        _OTHER_LABEL: dataset.rows_other_label,
        **excluded,
    }
    steps = tuple(Exclusion(reason, int(rows)) for reason, rows in counts.items() if rows)
    return Flow(len(dataset.y) + sum(step.rows for step in steps), steps)


def without_rows(dataset: Dataset, excluded: np.ndarray) -> Dataset:
    """The rows where `excluded` is false."""
    if not excluded.any():
        return dataset
    kept = ~excluded
    arrays = {name: getattr(dataset, name) for name in ("X", "y", "groups", "patients", "rows")}
    return replace(
        dataset,
        **{name: values[kept] for name, values in arrays.items() if values is not None},
        centres=dataset.centres and replace(dataset.centres, codes=dataset.centres.codes[kept]),
        against={name: replace(each, values=each.values[kept]) for name, each in dataset.against.items()},
        labels=partial(_some_labels, dataset, kept),
    )


def _some_labels(dataset: Dataset, rows: np.ndarray, columns: Sequence[str]) -> dict[str, np.ndarray]:
    return {name: texts[rows] for name, texts in dataset.labels(columns).items()}
