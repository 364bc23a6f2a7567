"""A frozen model on another cohort."""

from typing import Any

import numpy as np
from msgspec import to_builtins

from swarmdx.errors import InputError
from swarmdx.model.fitted import Model
from swarmdx.model.versions import versions
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.performance import Predictions
from swarmdx.tables import Patients
from swarmdx.validation.cohorts import cohort_shift, describe_classes, shared_rows
from swarmdx.validation.evidence import FORMAT, decision_curves, describe_model, evidence

ADVISED_ROWS = 100  # in each class: the usual minimum for an external validation


def with_outcome(cohort: Patients) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have an outcome, and those outcomes."""
    assert cohort.y is not None
    return cohort.y >= 0, cohort.y[cohort.y >= 0]


def predict_cohort(model: Model, cohort: Patients) -> Predictions:
    """The model's predictions for the rows that have an outcome."""
    known, y = with_outcome(cohort)
    if len(np.unique(y)) < 2:
        found = f"every outcome is {model.classes[y[0]]!r}" if len(y) else "no row has an outcome"
        raise InputError(
            f"In this table {found}, and judging a model takes at least two classes. "
            "To get risks without judging them, use swarmdx predict."
        )
    probabilities = model.probabilities(cohort.X[known])
    patients = np.arange(len(y)) if cohort.groups is None else cohort.groups[known]
    return Predictions(y, patients, probabilities[None], model.decide(probabilities)[None])


def external_results(model: Model, cohort: Patients, predictions: Predictions, name: str) -> dict[str, Any]:
    """The content of results.json."""
    known, y = with_outcome(cohort)
    X = cohort.X[known]
    overlap = shared_rows(to_builtins(model.profile), X) if model.profile else 0.0
    results = {
        "format": FORMAT,
        "data": {
            "name": name,
            "rows": len(y),
            "rows_without_outcome": np.sum(~known),
            "patients": len(np.unique(predictions.patients)),
            **describe_classes(y, model.classes),
            "features": model.features,
        },
        **evidence(predictions, PatientBootstrap(predictions.patients, 0), model.classes, model.prevalence),
        "model": describe_model(model),
        "internal_metrics": model.metrics,
        "cohort_shift": cohort_shift(to_builtins(model.profile), X, model.schema) if model.profile else [],
        "shared_with_training": overlap,
        "warnings": [*cohort.warnings, *_size_warning(y, model.classes)],
        "versions": versions(),
    }
    if len(model.classes) == 2:
        results["decision_curves"] = decision_curves({"model": predictions})
    return results


def _size_warning(y: np.ndarray, classes: tuple[str, ...]) -> list[str]:
    sizes = np.bincount(y, minlength=len(classes))
    if sizes.min() >= ADVISED_ROWS:
        return []
    return [
        f"The class {classes[sizes.argmin()]!r} has {sizes.min()} rows. An external validation is usually "
        f"advised to have at least {ADVISED_ROWS} in each class."
    ]
