"""All that is said about a model's predictions in one cohort, whether from folds or from new patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.special import logit

from swarmdx.audit.dataset import Dataset
from swarmdx.messages import Message
from swarmdx.model.fitted import Model
from swarmdx.stats.calibration import calibration_intercept
from swarmdx.stats.differences import differences
from swarmdx.stats.estimates import Estimate, Metrics
from swarmdx.stats.performance import performance
from swarmdx.stats.predictions import Predictions
from swarmdx.stats.shares import predictive_estimates
from swarmdx.stats.verdicts import judge
from swarmdx.validation.against import ScoreRisks, compare_with_score
from swarmdx.validation.characteristics import characteristics
from swarmdx.validation.curves import Rescaling, cohort_curves, decision_curves, roc_curve
from swarmdx.validation.interval_methods import interval_methods
from swarmdx.validation.participants import describe_data, patient_flow
from swarmdx.validation.result.assessment import Assessment, PredictiveValues
from swarmdx.validation.result.curves import RiskScale
from swarmdx.validation.result.procedure import ModelSummary
from swarmdx.validation.subgroups import Partition, centre_results, subgroup_results

USUAL_PREVALENCES = (0.01, 0.05, 0.1, 0.2, 0.5)
MOST_CHARACTERISTICS = 60


@dataclass(frozen=True, eq=False)
class Evidence:
    """A cohort, and everyone's predictions for it."""

    cohort: Dataset
    predictions: Predictions
    subgroups: Sequence[Partition]
    scores: Mapping[str, ScoreRisks]
    baselines: Mapping[str, Predictions] = field(default_factory=dict)
    excluded: Mapping[Message, int] = field(default_factory=dict)  # rows with an outcome, by reason


def assess(
    evidence: Evidence, model: Model, *, as_issued: bool = False, important: Sequence[str] = ()
) -> Assessment:
    """Judge the predictions of `model`, or of its method in folds.

    They are at the training prevalence, unless they are `as_issued` by a model that has been shifted. Of a
    wide table, Table 1 shows the columns that are `important`.
    """
    cohort, predictions = evidence.cohort, evidence.predictions
    classes, y, data = cohort.classes, cohort.y, describe_data(cohort)
    metrics, intercept = performance(predictions), calibration_intercept(predictions, predictions.codes)
    rescaling = None
    if model.prevalence is not None and not as_issued:
        rescaling = Rescaling(model.training_shares[1], model.prevalence)
    if len(classes) == 2:
        particular = _of_two_classes(evidence, model, rescaling, metrics, intercept)
    else:
        per_class = {label: performance(predictions, code) for code, label in enumerate(classes)}
        particular = {"per_class": per_class, "against": {}, "existing_scores": {}}
    columns, shown = table_one_columns(cohort, important)
    return Assessment(
        data=data,
        flow=patient_flow(cohort, evidence.excluded),
        characteristics=characteristics(
            ((cohort.schema.columns[at], cohort.X[:, at]) for at in columns),
            y,
            len(classes),
            cohort.patients,
            shown,
        ),
        metrics=metrics,
        calibration_intercept=intercept,
        verdict=judge(metrics, intercept),
        majority_accuracy=max(data.class_rows) / len(y),
        no_information_brier=float(np.mean([np.var(y == code) for code in predictions.codes])),
        confusion=tuple(map(tuple, predictions.confusion.tolist())),
        curves=cohort_curves(predictions, classes, rescaling),
        subgroups=subgroup_results(cohort, predictions, evidence.subgroups),
        centres=centre_results(cohort, predictions),
        baselines={name: performance(each) for name, each in evidence.baselines.items()},
        differences={name: differences(predictions, each) for name, each in evidence.baselines.items()},
        interval_methods=interval_methods(predictions, compared=bool(evidence.baselines or evidence.scores)),
        **particular,
    )


def table_one_columns(
    cohort: Dataset, important: Sequence[str]
) -> tuple[list[int], Literal["all", "important", "first"]]:
    """The columns to describe, in the table's order, and how they were chosen."""
    names = cohort.schema.names
    if len(names) <= MOST_CHARACTERISTICS:
        return list(range(len(names))), "all"
    if important:
        return sorted(map(names.index, important[:MOST_CHARACTERISTICS])), "important"
    return list(range(MOST_CHARACTERISTICS)), "first"


def model_summary(model: Model) -> ModelSummary:
    """The `model` part of a result."""
    return ModelSummary(*(getattr(model, name) for name in ModelSummary.__struct_fields__))


def _of_two_classes(
    evidence: Evidence, model: Model, rescaling: Rescaling | None, metrics: Metrics, intercept: Estimate
) -> dict[str, Any]:
    predictions = evidence.predictions
    threshold = model.training_threshold if rescaling else model.threshold
    assert threshold is not None
    compared = {
        name: compare_with_score(
            evidence.cohort, predictions, score, threshold, rescaling, in_model=name in model.features
        )
        for name, score in evidence.scores.items()
    }
    rivals = {name: each for name, each in evidence.baselines.items() if name == "logistic"}
    prevalences = sorted({*USUAL_PREVALENCES, model.prevalence or USUAL_PREVALENCES[0]})
    return {
        "against": {name: pair[0] for name, pair in compared.items()},
        "existing_scores": {name: pair[1] for name, pair in compared.items()},
        "risk_scale": _risk_scale(predictions, model, rescaling, intercept),
        "baseline_rocs": {name: roc_curve(each) for name, each in evidence.baselines.items()},
        "decision_curves": decision_curves({"model": predictions, **rivals}, rescaling),
        "predictive_values": tuple(
            PredictiveValues(each, *predictive_estimates(metrics.sensitivity, metrics.specificity, each))
            for each in prevalences
        ),
    }


def _risk_scale(
    predictions: Predictions, model: Model, rescaling: Rescaling | None, intercept: Estimate
) -> RiskScale:
    prevalence, share = model.prevalence or model.training_shares[1], float(predictions.y.mean())
    # With the same kinds of case and control, this gap would be the whole of the calibration intercept.
    gap = float(logit(share) - logit(rescaling.source if rescaling else prevalence))
    is_off = intercept.value is not None and intercept.against(0) in ("higher", "lower")
    return RiskScale(
        prevalence=prevalence,
        shifted=model.prevalence is not None,
        reweighted=rescaling is not None,
        cohort_share=share,
        explains_intercept=is_off and gap / (intercept.value or 1) > 0.5,
    )
