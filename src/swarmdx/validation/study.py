"""From a study's folds and final fit to its typed result."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from swarmdx.audit.dataset import Dataset
from swarmdx.model.fitted import Model
from swarmdx.model.registry import BASELINES
from swarmdx.model.specification import specification
from swarmdx.model.versions import versions
from swarmdx.settings import FitSettings
from swarmdx.stats.calibration import cox_snell, squared_errors
from swarmdx.stats.design import max_cox_snell, permutation_p, riley_sizes, stability
from swarmdx.stats.discrimination import auc_estimate
from swarmdx.stats.estimates import Estimate, defined
from swarmdx.stats.intervals import fold_difference, normal_interval
from swarmdx.stats.metrics import defined_mean
from swarmdx.stats.predictions import Predictions
from swarmdx.stats.prevalence import shift_risk
from swarmdx.stats.training_noise import paired_factor
from swarmdx.validation.against import ScoreRisks, learn_scores
from swarmdx.validation.assessment import Evidence, assess, model_summary
from swarmdx.validation.explanation import explain_model
from swarmdx.validation.findings import approximations, study_findings
from swarmdx.validation.importance import MOST_COLUMNS
from swarmdx.validation.nested import CrossValidation, Validation
from swarmdx.validation.result.assessment import Assessment
from swarmdx.validation.result.cohort import Data
from swarmdx.validation.result.procedure import (
    Design,
    Optimism,
    Panel,
    PermutationTest,
    Procedure,
    SampleSize,
    Selection,
)
from swarmdx.validation.result.study import FORMAT, FitResult
from swarmdx.validation.scores import cross_validated_risks
from swarmdx.validation.subgroups import Partition

EXAMPLE_RISKS = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9)
DEFAULT_R2_SHARE = 0.15  # Riley's advice when nothing better is known


def development_evidence(cohort: Dataset, done: Validation, subgroups: Sequence[Partition]) -> Evidence:
    """The held-out predictions of the model, the baselines and the existing scores."""
    predictions = done.own.predictions
    scores = {
        name: ScoreRisks(cross_validated_risks(cohort.against[name], predictions), calibration)
        for name, calibration in learn_scores(cohort).items()
    }
    baselines = {name: done.methods[name].predictions for name in BASELINES}
    return Evidence(cohort, predictions, subgroups, scores, baselines)


def fit_result(settings: FitSettings, done: Validation, evidence: Evidence, model: Model) -> FitResult:
    """Everything that the report says of the development cohort. `model` is as it will be saved."""
    dataset, own, final = evidence.cohort, done.own, done.final.trained[0]
    names = dataset.schema.names
    records = [final.record, *(fold.record for each in done.methods.values() for fold in each.folds)]
    importance = _importance(own, names)
    assessed = assess(evidence, model, important=important_columns(importance))
    return FitResult(
        **structs.asdict(assessed),
        format=FORMAT,
        model=model_summary(model),
        training=final.record,
        specification=specification(model),
        procedure=_procedure(dataset, settings),
        validation=Design(
            own.predictions.n_folds,
            settings.repeats,
            settings.seed,
            tuple(fold.threshold for fold in own.folds),
        ),
        findings=study_findings(dataset, records),
        approximations=approximations(records),
        importance=importance,
        explanation=explain_model(model, final.inputs, dataset, settings.seed),
        selection=_selection(own, names),
        panels=tuple(Panel(size, auc_estimate(each, each.codes)) for size, each in done.panels.items()),
        optimism=_optimism(own, assessed) if final.record.searches else {},
        sample_size=_sample_size(dataset, assessed.data, own.predictions),
        shifted_risks=tuple(
            (risk, float(shift_risk(risk, model.training_shares[1], model.prevalence)))
            for risk in EXAMPLE_RISKS
            if model.prevalence is not None
        ),
        permutation_test=_permutation_test(done) if done.shuffled_aucs else None,
        versions=versions(),
    )


def important_columns(importance: dict[str, Estimate]) -> list[str]:
    """Those whose shuffling lowered the AUC, the most important first."""
    return [name for name, fall in importance.items() if (fall.value or 0) > 0]


def _procedure(dataset: Dataset, settings: FitSettings) -> Procedure:
    return Procedure(
        keep=tuple(dataset.schema.names[index] for index in dataset.keep),
        allow=settings.allow,
        ranges=settings.ranges,
        missing=settings.missing,
        max_features=settings.max_features,
        undersample=settings.undersample,
        prevalence=settings.prevalence,
    )


def _importance(own: CrossValidation, names: tuple[str, ...]) -> dict[str, Estimate]:
    """A column counts as 0 in a fold that did not try it, and is left out if none did."""
    by_fold = np.array([fold.importance for fold in own.folds])
    tried = np.flatnonzero(~np.isnan(by_fold[:, 0]).all(axis=0))
    falls, variances = np.nan_to_num(by_fold[..., tried]).mean(axis=0)
    variances *= paired_factor(own.predictions) / own.predictions.n_folds  # repeats add no patients
    order = np.argsort(-falls, kind="stable")[:MOST_COLUMNS]
    return {names[tried[at]]: normal_interval(falls[at], variances[at]) for at in order}


def _selection(own: CrossValidation, names: tuple[str, ...]) -> Selection | None:
    chosen = np.zeros((len(own.folds), len(names)), dtype=bool)
    for mask, fold in zip(chosen, own.folds, strict=True):
        mask[fold.columns] = True
    if chosen.all():
        return None
    shares = chosen.mean(axis=0)
    order = np.argsort(-shares, kind="stable")
    frequencies = {names[index]: float(shares[index]) for index in order if shares[index]}
    return Selection(defined(stability(chosen)), float(shares.sum()), frequencies)


def _optimism(own: CrossValidation, assessed: Assessment) -> dict[str, Optimism]:
    """What the whole model promised within its training rows, beside what it gave in the held-out ones."""
    predictions = own.predictions
    assert predictions.folds is not None
    errors = squared_errors(predictions, predictions.codes)
    totals = np.concatenate([np.bincount(*each) for each in zip(predictions.folds, errors, strict=True)])
    pairs = {
        "auc": ([fold.inner_auc for fold in own.folds], predictions.fold_aucs),
        # Divided by the mean size of a fold, so that their mean is the Brier score of the other tables.
        "brier": (
            [fold.inner_brier for fold in own.folds],
            totals * predictions.n_folds / len(predictions.y),
        ),
    }
    return {
        name: Optimism(
            defined(defined_mean(np.array(promised))),
            assessed.metrics[name].value,
            fold_difference(promised - given, predictions.n_folds),
        )
        for name, (promised, given) in pairs.items()
    }


def _sample_size(cohort: Dataset, data: Data, predictions: Predictions) -> SampleSize:
    code = 1 if data.positive else int(np.argmin(data.class_patients))
    share = data.class_patients[code] / sum(data.class_patients)
    parameters = sum(max(len(column.levels) - 1, 1) for column in cohort.schema.columns)
    # Rows and patients can have different shares of cases, so R² is carried over as a share of its maximum.
    case, risk = predictions.pooled(code)
    held_out = cox_snell(case, risk) / max_cox_snell(float(case.mean()))
    r2 = max(held_out, DEFAULT_R2_SHARE) * max_cox_snell(share)
    sizes = riley_sizes(parameters, r2, share)
    return SampleSize(
        label=data.classes[code],
        parameters=parameters,
        r2=r2,
        r2_is_held_out=held_out >= DEFAULT_R2_SHARE,
        criteria=sizes,
        needed=max(sizes),
        met=data.patients >= max(sizes),
    )


def _permutation_test(done: Validation) -> PermutationTest:
    # Each permutation is validated once, so it is compared with one repeat and not with their steadier mean.
    observed = float(np.nanmean([fold.auc for fold in done.own.folds[: done.own.predictions.n_folds]]))
    return PermutationTest(
        observed, done.shuffled_aucs, permutation_p(observed, np.array(done.shuffled_aucs))
    )
