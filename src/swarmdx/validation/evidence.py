"""What can be said about one set of held-out predictions, whether from folds or from a new cohort."""

from typing import Any

import numpy as np
import pandas as pd

from swarmdx.model.fitted import Model
from swarmdx.stats import curves
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.calibration import calibration_curve
from swarmdx.stats.metrics import confusion_matrix, defined_mean
from swarmdx.stats.performance import Predictions, performance, predictive_estimates
from swarmdx.stats.prevalence import shift_risk

FORMAT = 1
USUAL_PREVALENCES = (0.01, 0.05, 0.1, 0.2, 0.5)


def evidence(
    predictions: Predictions, bootstrap: PatientBootstrap, classes: tuple[str, ...], prevalence: float | None
) -> dict[str, Any]:
    """The measures, confusion matrix and curves, and for two classes the predictive values by prevalence."""
    y, repeats = predictions.y, len(predictions.decisions)
    judged = performance(predictions, bootstrap)
    found = {
        "metrics": judged.metrics,
        "calibration_intercept": judged.calibration_intercept,
        "majority_accuracy": np.bincount(y).max() / len(y),
        "no_information_brier": np.mean([np.var(y == code) for code in predictions.codes]),
        "confusion": confusion_matrix(y, predictions.decisions, len(classes)) / repeats,
        "curves": {
            "false_positive_rates": curves.FALSE_POSITIVE_RATES,
            "recalls": curves.RECALLS,
            "classes": {
                classes[c]: _class_curves(predictions, c) for c in predictions.codes if np.any(y == c)
            },
        },
    }
    if len(classes) > 2:
        return found | {"per_class": dict(zip(classes, judged.per_class, strict=True))}
    prevalences = sorted({*USUAL_PREVALENCES, prevalence or USUAL_PREVALENCES[0]})
    values = predictive_estimates(predictions, bootstrap, prevalences)
    rows = [
        {"prevalence": p, "ppv": ppv, "npv": npv} for p, (ppv, npv) in zip(prevalences, values, strict=True)
    ]
    return found | {"predictive_values": rows}


def mean_roc(predictions: Predictions, code: int) -> np.ndarray:
    """One class's ROC curve, averaged over the folds as the AUC is."""
    return defined_mean(
        np.array([curves.roc(y == code, risks[:, code]) for y, risks, _ in predictions.each_fold()])
    )


def decision_curves(models: dict[str, Predictions], prevalence: float | None = None) -> dict[str, Any]:
    """The net benefit of two-class models in their own rows, or with risks shifted to `prevalence`."""
    share = float(next(iter(models.values())).y.mean())
    prevalence = prevalence or share
    benefits = {}
    for name, predictions in models.items():
        case, risk = _pooled(predictions, 1)
        benefits[name] = curves.decision_curve(case, shift_risk(risk, share, prevalence), prevalence)
    treat_all = curves.net_benefit(1.0, 1.0, prevalence)
    return {
        "prevalence": prevalence,
        "thresholds": curves.THRESHOLDS,
        "treat_all": treat_all,
        "models": benefits,
    }


def describe_model(model: Model) -> dict[str, Any]:
    """The `model` part of results.json."""
    fields = ("method", "features", "threshold", "training_shares", "prevalence", "prevalence_note")
    return {name: getattr(model, name) for name in fields} | {"prevalence_note": str(model.prevalence_note)}


def prediction_table(predictions: Predictions, rows: np.ndarray, classes: tuple[str, ...]) -> pd.DataFrame:
    """The content of predictions.csv: 0 and 1 for two classes, and the labels for more."""
    repeats, binary = len(predictions.decisions), len(classes) == 2
    labels = np.arange(2) if binary else np.array(classes, dtype=object)
    table = {"row": np.tile(rows, repeats)}
    if predictions.folds is not None:
        table |= {
            "repeat": np.repeat(np.arange(repeats) + 1, len(rows)),
            "fold": predictions.folds.ravel() + 1,
        }
    table["outcome"] = labels[np.tile(predictions.y, repeats)]
    for code in predictions.codes:
        table["probability" if binary else f"probability_{classes[code]}"] = _pooled(predictions, code)[1]
    return pd.DataFrame(table | {"prediction": labels[predictions.decisions.ravel()]})


def _pooled(predictions: Predictions, code: int) -> tuple[np.ndarray, np.ndarray]:
    return np.tile(predictions.y == code, len(predictions.decisions)), predictions.probabilities[
        ..., code
    ].ravel()


def _class_curves(predictions: Predictions, code: int) -> dict[str, Any]:
    case, risk = _pooled(predictions, code)
    return {
        "share": case.mean(),
        "roc": mean_roc(predictions, code),
        "precision": curves.precision(case, risk),
        "calibration": calibration_curve(case, risk),
    }
