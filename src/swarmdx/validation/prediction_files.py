"""The predictions as tables, from which a reader can recompute every figure."""

import numpy as np

from swarmdx.audit.dataset import Dataset
from swarmdx.stats.predictions import Predictions
from swarmdx.tables.writing import csv_text
from swarmdx.validation.assessment import Evidence

Columns = dict[str, np.ndarray]


def prediction_table(predictions: Predictions, cohort: Dataset) -> Columns:
    """The columns of predictions.csv: 0 and 1 for two classes, and the labels for more."""
    return _places(predictions, cohort.rows, cohort.classes) | _answers(predictions, cohort.classes)


def prediction_files(evidence: Evidence, prefix: str = "") -> dict[str, str]:
    """The model's predictions, and for the same rows in the same order, those of the baselines and scores."""
    cohort = evidence.cohort
    rivals: Columns = {}
    for name, predictions in evidence.baselines.items():
        rivals |= {
            f"{name}_{heading}": each for heading, each in _answers(predictions, cohort.classes).items()
        }
    rivals |= {f"against_{name}_probability": score.risks.ravel() for name, score in evidence.scores.items()}
    files = {f"{prefix}predictions.csv": csv_text(prediction_table(evidence.predictions, cohort))}
    if rivals:
        places = _places(evidence.predictions, cohort.rows, cohort.classes)
        files[f"{prefix}baseline_predictions.csv"] = csv_text(places | rivals)
    return files


def _labels(classes: tuple[str, ...]) -> np.ndarray:
    return np.arange(2) if len(classes) == 2 else np.array(classes, dtype=object)


def _places(predictions: Predictions, rows: np.ndarray, classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    table = {"row": np.tile(rows, predictions.repeats)}
    if predictions.folds is not None:
        table["repeat"] = np.repeat(np.arange(predictions.repeats) + 1, len(rows))
        table["fold"] = predictions.folds.ravel() + 1
    return table | {"outcome": _labels(classes)[np.tile(predictions.y, predictions.repeats)]}


def _answers(predictions: Predictions, classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    risks = {
        "probability" if len(classes) == 2 else f"probability_{classes[code]}": predictions.probabilities[
            ..., code
        ].ravel()
        for code in predictions.codes
    }
    return risks | {"prediction": _labels(classes)[predictions.decisions.ravel()]}
