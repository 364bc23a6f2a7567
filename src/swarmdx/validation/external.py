"""A frozen model on other patients: a study's validation cohort, or the table of `evaluate`."""

from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import structs

from swarmdx.audit.dataset import Dataset
from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding
from swarmdx.messages import message, quoted
from swarmdx.model.fitted import Model
from swarmdx.model.registry import BASELINES
from swarmdx.model.training import Trained
from swarmdx.model.versions import versions
from swarmdx.stats.estimates import METRICS, Metrics
from swarmdx.stats.predictions import Predictions
from swarmdx.stats.prevalence import shift_risk
from swarmdx.validation.against import ScoreRisks, check_scores
from swarmdx.validation.assessment import Evidence, assess, model_summary, table_one_columns
from swarmdx.validation.characteristics import characteristics
from swarmdx.validation.findings import cohort_findings
from swarmdx.validation.hold_out import HeldOut
from swarmdx.validation.nested import Validation
from swarmdx.validation.participants import IN_DEVELOPMENT, TOO_LITTLE_KNOWN, independent_units, without_rows
from swarmdx.validation.recognition import TrainingSample
from swarmdx.validation.result.study import FORMAT, EvaluationResult, HoldOut
from swarmdx.validation.scores import ScoreCalibration, learn_calibration
from swarmdx.validation.shift import cohort_shift, share_trained_on
from swarmdx.validation.subgroups import partitions


def hold_out_evidence(held: HeldOut, development: Evidence, done: Validation) -> Evidence:
    """The predictions of the final model, baselines and score calibrations for the validation cohort."""
    trained = dict(zip(done.methods, done.final.trained, strict=True))
    own = done.final.trained[0]
    withheld = done.final.model.too_little_known(own.inputs(held.cohort.X))
    cohort = _judgeable(held.cohort, withheld)
    scores = {
        name: ScoreRisks(score.calibration.risks(cohort.against[name])[None], score.calibration)
        for name, score in development.scores.items()
    }
    return Evidence(
        cohort=cohort,
        predictions=_predict(own, cohort),
        subgroups=partitions(cohort, [each.column for each in development.subgroups], development.subgroups),
        scores=scores,
        baselines={name: _predict(trained[name], cohort) for name in BASELINES},
        excluded={IN_DEVELOPMENT: held.shared_rows, TOO_LITTLE_KNOWN: int(withheld.sum())},
    )


def hold_out_result(
    held: HeldOut,
    evidence: Evidence,
    development: Dataset,
    own: Trained,
    model: Model,
    important: Sequence[str],
) -> HoldOut:
    """Everything that the report says of the validation cohort."""
    cohort = evidence.cohort
    columns, shown = table_one_columns(cohort, important)
    both = (development, cohort)
    between = characteristics(
        ((cohort.schema.columns[at], np.concatenate([each.X[:, at] for each in both])) for at in columns),
        np.repeat([0, 1], [len(each.y) for each in both]),
        2,
        np.concatenate([development.patients, cohort.patients + len(development.y)]),
        shown,
    )
    return HoldOut(
        **structs.asdict(assess(evidence, model, important=important)),
        split=held.split,
        between_cohorts=between,
        cohort_shift=cohort_shift(model, own.inputs(cohort.X), cohort.patients),
        findings=cohort_findings(cohort, evidence.excluded[TOO_LITTLE_KNOWN], held.findings),
    )


def evaluation_evidence(model: Model, cohort: Dataset, subgroups: Sequence[str]) -> Evidence:
    """The model's predictions as it issues them, and the existing scores' risks on the same scale."""
    withheld = model.too_little_known(cohort.X)
    cohort = _judgeable(cohort, withheld)
    learned = _stored_calibrations(model)
    check_scores(cohort, learned)
    scores = {}
    for name, marker in cohort.against.items():
        if name in learned:
            risks, share = learned[name].risks(marker), model.training_shares[1]
            scores[name] = ScoreRisks(
                shift_risk(risks, share, model.prevalence or share)[None], learned[name]
            )
        else:
            # Moved to the prevalence that the model assumes, or the score would win by knowing this cohort's.
            calibration = learn_calibration(marker, cohort.y)
            share = float(cohort.y[~np.isnan(marker.values)].mean())
            risks = shift_risk(calibration.risks(marker), share, model.prevalence or model.training_shares[1])
            scores[name] = ScoreRisks(risks[None], calibration, "cohort")
    excluded = {TOO_LITTLE_KNOWN: int(withheld.sum())}
    return Evidence(cohort, _predict(model, cohort), partitions(cohort, subgroups), scores, excluded=excluded)


def evaluation_result(model: Model, evidence: Evidence, sample: TrainingSample | None) -> EvaluationResult:
    """Everything that the report of `evaluate` says."""
    cohort, internal = evidence.cohort, model.study.metrics if model.study else {}
    return EvaluationResult(
        **structs.asdict(assess(evidence, model, as_issued=True)),
        format=FORMAT,
        model=model_summary(model),
        internal_metrics=Metrics(**internal) if set(internal) == set(METRICS) else None,
        cohort_shift=cohort_shift(model, cohort.X, cohort.patients),
        shared_with_training=share_trained_on(model, cohort.X, sample),
        findings=cohort_findings(cohort, evidence.excluded[TOO_LITTLE_KNOWN]),
        versions=versions(),
    )


def _predict(model: Model | Trained, cohort: Dataset) -> Predictions:
    probabilities = model.probabilities(cohort.X)
    return Predictions(
        cohort.y, independent_units(cohort), probabilities[None], model.decide(probabilities)[None]
    )


def _judgeable(cohort: Dataset, withheld: np.ndarray) -> Dataset:
    """The rows that get a risk, if they have two classes."""
    present = np.unique(cohort.y[~withheld])
    if len(present) > 1:
        return without_rows(cohort, withheld)
    if len(np.unique(cohort.y)) > 1:
        cause = message(
            "In {table}, so few of the model's measurements are filled in that no two classes get a risk.",
            table=cohort.name,
        )
    elif len(cohort.y):
        cause = message(
            "In this table every outcome is {label}, and judging a model takes at least two classes. To get "
            "risks without judging them, use swarmdx predict.",
            label=quoted(cohort.classes[cohort.y[0]]),
        )
    else:
        cause = message("In this table no row has an outcome. To get risks without one, use swarmdx predict.")
    raise InputError(Finding("one-class", STOP, cause))


def _stored_calibrations(model: Model) -> dict[str, ScoreCalibration]:
    try:
        return msgspec.convert(model.study.scores if model.study else {}, dict[str, ScoreCalibration])
    except msgspec.ValidationError:
        cause = message(
            "The model file's record of the existing scores is damaged. Copy the file again, or refit."
        )
        raise InputError(Finding("damaged-model", STOP, cause)) from None
