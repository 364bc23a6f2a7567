"""A model's measures with their intervals, each by the method that is valid for it.

With more than two classes, each class is judged against the rest and the results are averaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.intervals import Estimate, delong, estimate, fold_interval, percentile_interval, wilson
from swarmdx.stats.metrics import auc, confusion_cells, defined_mean, judged_classes, proportions, rates
from swarmdx.stats.prevalence import predictive_values

METRICS = (
    *("auc", "accuracy", "sensitivity", "specificity", "ppv", "npv"),
    *("f1", "youden", "brier", "calibration_slope"),
)
BY_FOLD = ("auc", "accuracy", "sensitivity", "specificity", "youden", "brier")
WHY_UNDEFINED = {
    "ppv": "Undefined: no row was called positive.",
    "npv": "Undefined: no row was called negative.",
    "calibration_slope": "Undefined: the risks separate the classes completely, or do not vary.",
}
Scores = dict[str, np.ndarray]  # measure -> (folds or resamples, judged classes)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Held-out predictions for n rows and k classes, made once in each of r repeats."""

    y: np.ndarray  # (n,) class codes
    patients: np.ndarray  # (n,) rows with one number are not independent
    probabilities: np.ndarray  # (r, n, k)
    decisions: np.ndarray  # (r, n) class codes
    folds: np.ndarray | None = None  # (r, n); None for a fixed model on new patients

    @property
    def codes(self) -> range:
        """The classes that are judged."""
        return judged_classes(self.probabilities.shape[2])

    @property
    def n_folds(self) -> int:
        """Folds in each repeat."""
        return 1 if self.folds is None else int(self.folds.max()) + 1

    def each_fold(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The outcomes, probabilities and decisions of every fold of every repeat."""
        for repeat, (probabilities, decisions) in enumerate(
            zip(self.probabilities, self.decisions, strict=True)
        ):
            for fold in range(self.n_folds):
                rows = slice(None) if self.folds is None else self.folds[repeat] == fold
                yield self.y[rows], probabilities[rows], decisions[rows]

    def subset(self, rows: np.ndarray) -> "Predictions":
        """Some rows' predictions, pooled, because a subgroup is too small to judge fold by fold."""
        return Predictions(
            self.y[rows], self.patients[rows], self.probabilities[:, rows], self.decisions[:, rows]
        )

    @cached_property
    def fold_scores(self) -> Scores:
        """The measures of `BY_FOLD` in each fold. Pooling folds would bias the AUC."""
        scores = [
            [_score(y == code, probabilities[:, code], decisions == code) for code in self.codes]
            for y, probabilities, decisions in self.each_fold()
        ]
        return {name: np.array([[each[name] for each in fold] for fold in scores]) for name in BY_FOLD}

    def macro_scores(self, name: str) -> np.ndarray:
        """One measure of `BY_FOLD` in each fold, over all classes."""
        if name == "accuracy":
            return np.array([np.mean(y == decisions) for y, _, decisions in self.each_fold()])
        return defined_mean(self.fold_scores[name], axis=1)

    def fold_estimate(self, name: str, index: int | None = None) -> Estimate:
        """One measure of `BY_FOLD` with the corrected interval, over all judged classes or for one."""
        scores = self.macro_scores(name) if index is None else self.fold_scores[name][:, index]
        return fold_interval(scores, self.n_folds, share=name != "youden")


class Performance(NamedTuple):
    """`metrics` holds the measures of `METRICS`, and `per_class` the same for each judged class."""

    metrics: dict[str, Estimate]
    per_class: list[dict[str, Estimate]]
    calibration_intercept: Estimate


def performance(predictions: Predictions, bootstrap: PatientBootstrap) -> Performance:
    """Judge `predictions`; `bootstrap` must resample their patients."""
    draws = _draws(predictions, bootstrap)
    metrics = {name: _estimate(name, predictions, draws, None) for name in METRICS}
    per_class = [
        {name: _estimate(name, predictions, draws, index) for name in METRICS}
        for index in range(len(predictions.codes) if len(predictions.codes) > 1 else 0)
    ]
    return Performance(metrics, per_class, _estimate("calibration_intercept", predictions, draws, None))


def predictive_estimates(
    predictions: Predictions, bootstrap: PatientBootstrap, prevalences: list[float]
) -> list[tuple[Estimate, Estimate]]:
    """The PPV and NPV of two-class `predictions` at each prevalence."""
    each = [bootstrap.rates(predictions.y == 1, decisions == 1) for decisions in predictions.decisions]
    both = [np.mean([found[name] for found in each], axis=0) for name in ("sensitivity", "specificity")]
    return [
        (percentile_interval(ppv[0], ppv[1:]), percentile_interval(npv[0], npv[1:]))
        for ppv, npv in (predictive_values(both[0], both[1], prevalence) for prevalence in prevalences)
    ]


def _score(case: np.ndarray, risk: np.ndarray, called: np.ndarray) -> dict[str, float]:
    counts = confusion_cells(case, called).sum(axis=1)
    return {**rates(*counts), "auc": auc(case, risk), "brier": np.mean((risk - case) ** 2)}


def _draws(predictions: Predictions, bootstrap: PatientBootstrap) -> Scores:
    """Every measure in the data and in each resample, pooled within a repeat and averaged over repeats."""

    def one(case: np.ndarray, risk: np.ndarray, called: np.ndarray) -> Scores:
        found = bootstrap.rates(case, called) | bootstrap.calibration(case, risk)
        if predictions.folds is None:
            found |= {"auc": bootstrap.auc(case, risk), "brier": bootstrap.mean((risk - case) ** 2)}
        return found

    y = predictions.y
    each = [
        [one(y == code, probabilities[:, code], decisions == code) for code in predictions.codes]
        for probabilities, decisions in zip(predictions.probabilities, predictions.decisions, strict=True)
    ]
    draws = {
        name: defined_mean(np.array([[found[name] for found in repeat] for repeat in each])).T
        for name in each[0][0]
    }
    draws["overall_accuracy"] = bootstrap.mean((predictions.decisions == y).mean(axis=0))[:, None]
    return draws


def _estimate(name: str, predictions: Predictions, draws: Scores, index: int | None) -> Estimate:
    """One measure for the judged class at `index`, or over all of them."""
    codes = predictions.codes if index is None else predictions.codes[index : index + 1]
    found = _resampled(name, predictions, draws, index)
    value = found["value"]
    if value is None:
        return estimate(np.nan, note=WHY_UNDEFINED.get(name, "Undefined: a class has no rows here."))
    unaveraged = len(codes) == 1 or name == "accuracy"
    textbook = unaveraged and _is_independent_test_set(predictions)
    if name == "auc" and textbook:
        return delong(predictions.y == codes[0], predictions.probabilities[0, :, codes[0]])
    if not (denominators := _denominators(name, predictions, codes)):
        return found
    if textbook or found["low"] is None or found["high"] is None:
        patients = np.mean([len(np.unique(predictions.patients[rows])) for rows in denominators])
        return estimate(value, *wilson(value, float(patients)))
    # Folds can agree by luck, but no share is known better than its count of rows allows.
    low, high = wilson(value, float(np.mean([rows.sum() for rows in denominators])))
    return estimate(value, low, high) if unaveraged and high - low > found["high"] - found["low"] else found


def _resampled(name: str, predictions: Predictions, draws: Scores, index: int | None) -> Estimate:
    """From the folds where the measure is stable in one fold, and otherwise from the bootstrap."""
    if predictions.folds is not None and name in BY_FOLD:
        return predictions.fold_estimate(name, index)
    values = draws["overall_accuracy" if name == "accuracy" and index is None else name]
    values = values.mean(axis=1) if index is None else values[:, index]
    return percentile_interval(values[0], values[1:])


def _is_independent_test_set(predictions: Predictions) -> bool:
    once = predictions.folds is None and len(predictions.decisions) == 1
    return once and len(np.unique(predictions.patients)) == len(predictions.y)


def _denominators(name: str, predictions: Predictions, codes: range) -> list[np.ndarray]:
    """The rows that a measure is a share of, for each class and repeat; none if it is not a plain share."""
    tables = (
        proportions(*confusion_cells(predictions.y == code, decisions == code))
        for code in codes
        for decisions in predictions.decisions
    )
    return [parts[name][1] for parts in tables if name in parts]
