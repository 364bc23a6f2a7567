"""A validated study as plain data: the content of results.json."""

from typing import Any

import numpy as np
from msgspec.structs import asdict

from swarmdx.messages import paragraph
from swarmdx.model.fitted import Model
from swarmdx.model.recipe import Recipe
from swarmdx.model.versions import versions
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.calibration import cox_snell
from swarmdx.stats.design import max_cox_snell, permutation_p, riley_sizes, stability
from swarmdx.stats.intervals import fold_difference, fold_interval
from swarmdx.stats.performance import Predictions, performance
from swarmdx.stats.prevalence import shift_risk
from swarmdx.tables import Dataset
from swarmdx.tables.words import quoted
from swarmdx.validation.cohorts import characteristics, describe_data
from swarmdx.validation.evidence import FORMAT, decision_curves, describe_model, evidence, mean_roc
from swarmdx.validation.folds import FoldResult
from swarmdx.validation.importance import MOST_COLUMNS
from swarmdx.validation.nested import Validation
from swarmdx.validation.plan import Plan
from swarmdx.validation.subgroups import subgroup_results

COMPARED = ("auc", "sensitivity", "specificity", "brier")
EXAMPLE_RISKS = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9)
FEW = 20  # rows in a class, or groups
DEFAULT_R2_SHARE = 0.15  # Riley's advice when nothing better is known


def study_results(
    dataset: Dataset,
    recipe: Recipe,
    plan: Plan,
    done: Validation,
    model: Model,
    subgroups: dict[str, np.ndarray],
) -> dict[str, Any]:
    """Everything that the report says. `model` is the final model as it will be saved."""
    bootstrap = PatientBootstrap(done.cohort.patients, plan.seed)
    falls = np.array([fold.importance for fold in done.folds])
    leading = np.argsort(-np.nanmean(falls, axis=0), kind="stable")[:MOST_COLUMNS]
    names = dataset.schema.names
    results = {
        "format": FORMAT,
        "data": describe_data(dataset),
        **evidence(done.model, bootstrap, dataset.classes, plan.prevalence),
        "baselines": {name: performance(each, bootstrap).metrics for name, each in done.baselines.items()},
        "differences": {name: differences(done.model, each) for name, each in done.baselines.items()},
        "model": describe_model(model) | _describe_recipe(recipe, done),
        "warnings": study_warnings(dataset),
        "approximations": approximations(
            done.folds, [each.text() for each in done.final.trained.record.findings]
        ),
        "validation": describe_plan(plan) | {"thresholds": [fold.threshold for fold in done.folds]},
        "characteristics": characteristics(dataset, sorted(leading)),
        "importance": {names[i]: fold_interval(falls[:, i], plan.folds, share=False) for i in leading},
        "selection": _selection(done),
        "panels": [{"size": size, "auc": each.fold_estimate("auc")} for size, each in done.panels.items()],
        "searches": [asdict(search) for search in done.final.trained.record.searches],
        "optimism": _optimism(done, recipe),
        "sample_size": _sample_size(dataset, done.model),
        "subgroups": subgroup_results(done.model, subgroups, plan.seed),
        "permutation_test": _permutation_test(done) if plan.permutations else None,
        "versions": versions(),
    }
    return results | (_two_class_results(done, plan.prevalence) if len(dataset.classes) == 2 else {})


def differences(first: Predictions, second: Predictions) -> dict[str, Any]:
    """First minus second, fold by fold."""
    return {
        name: fold_difference(first.macro_scores(name), second.macro_scores(name), first.n_folds)
        for name in COMPARED
    }


def describe_plan(plan: Plan) -> dict[str, Any]:
    """The settings that shape the results."""
    return {"folds": plan.folds, "repeats": plan.repeats, "seed": plan.seed}


def study_warnings(dataset: Dataset) -> list[str]:
    """Warnings about a very small class or very few groups, then the audit's."""
    sizes, found = np.bincount(dataset.y), []
    if sizes.min() < FEW:
        smallest = quoted(dataset.classes[sizes.argmin()])
        found.append(f"Only {sizes.min()} rows are {smallest}, so every figure is uncertain.")
    if dataset.groups is not None and (groups := len(np.unique(dataset.groups))) < FEW:
        found.append(f"There are only {groups} groups, so the intervals are rough, and may be too narrow.")
    return found + dataset.warnings


def approximations(folds: list[FoldResult], final_notes: list[str]) -> list[str]:
    """The final fit's notes, then the folds' own, leaving out those that differ only in their numbers."""
    distinct: dict[str, str] = {}
    for note in (*final_notes, *(str(note) for fold in folds for note in fold.notes)):
        distinct.setdefault("".join(filter(str.isalpha, note)), note)
    return list(distinct.values())


def _describe_recipe(recipe: Recipe, done: Validation) -> dict[str, Any]:
    return {
        "required_sensitivity": recipe.sensitivity,
        "undersample": recipe.undersample,
        "description": paragraph(step.text for step in done.final.trained.record.steps),
    }


def _two_class_results(done: Validation, prevalence: float | None) -> dict[str, Any]:
    share = float(done.cohort.y.mean())
    found = {
        "baseline_rocs": {name: mean_roc(each, 1) for name, each in done.baselines.items()},
        "decision_curves": decision_curves(
            {"model": done.model, "logistic": done.baselines["logistic"]}, prevalence
        ),
    }
    if prevalence is None:
        return found
    return found | {"shifted_risks": [[risk, shift_risk(risk, share, prevalence)] for risk in EXAMPLE_RISKS]}


def _selection(done: Validation) -> dict[str, Any] | None:
    """How often each column was chosen; None if the method uses them all."""
    names = done.cohort.schema.names
    chosen = np.zeros((len(done.folds), len(names)), dtype=bool)
    for mask, fold in zip(chosen, done.folds, strict=True):
        mask[fold.columns] = True
    if chosen.all():
        return None
    shares = chosen.mean(axis=0)
    order = np.argsort(-shares, kind="stable")
    return {
        "stability": stability(chosen),
        "mean_size": shares.sum(),
        "frequencies": {names[index]: shares[index] for index in order if shares[index]},
    }


def _optimism(done: Validation, recipe: Recipe) -> dict[str, Any]:
    """What the training rows promised, beside what the held-out rows gave."""
    inner_auc, inner_brier = np.array([fold.inner for fold in done.folds]).T
    pairs = {
        "auc": (inner_auc, done.model.macro_scores("auc")),
        "brier": (inner_brier, done.model.macro_scores("brier")),
    }
    sought, achieved = np.array([fold.fitness for fold in done.folds]).T
    # On rows drawn by class, the search's score is a different quantity from the held-out one.
    if not (
        np.isnan(sought).any()
        or recipe.undersample
        or [each.text() for each in done.final.trained.record.findings]
    ):
        pairs["fitness"] = (sought, achieved)
    return {
        name: {
            "search": np.nanmean(seen),
            "held_out": np.nanmean(true),
            "gap": fold_difference(seen, true, done.cohort.n_folds),
        }
        for name, (seen, true) in pairs.items()
    }


def _sample_size(dataset: Dataset, predictions: Predictions) -> dict[str, Any]:
    """Riley's criteria for the positive class, or with several classes for the rarest against the rest."""
    code = 1 if len(dataset.classes) == 2 else int(np.bincount(dataset.y).argmin())
    case = dataset.y == code
    share = float(case.mean())
    parameters = sum(max(len(column.levels) - 1, 1) for column in dataset.schema.columns)
    held_out = float(np.mean([cox_snell(case, risks[:, code]) for risks in predictions.probabilities]))
    r2 = max(held_out, DEFAULT_R2_SHARE * max_cox_snell(share))
    sizes = riley_sizes(parameters, r2, share)
    return {
        "class": dataset.classes[code],
        "parameters": parameters,
        "r2": r2,
        "r2_is_held_out": r2 == held_out,
        "criteria": sizes,
        "needed": max(sizes),
    }


def _permutation_test(done: Validation) -> dict[str, Any]:
    # Each permutation is validated once, so it is compared with one repeat and not with their steadier mean.
    observed = float(np.nanmean([fold.auc for fold in done.folds[: done.cohort.n_folds]]))
    return {
        "observed": observed,
        "shuffled": done.shuffled_aucs,
        "p": permutation_p(observed, done.shuffled_aucs),
    }
