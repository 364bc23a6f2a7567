"""Methods, optimisers and comparators on shared folds, with paired tests."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from swarmdx.model.recipe import METHODS, Recipe
from swarmdx.model.versions import versions
from swarmdx.stats.bootstrap import PatientBootstrap
from swarmdx.stats.intervals import fold_difference
from swarmdx.stats.performance import Predictions, performance
from swarmdx.stats.ranks import holm
from swarmdx.tables import Dataset
from swarmdx.validation.baselines import BASELINES, TITLES
from swarmdx.validation.cohorts import describe_data
from swarmdx.validation.evidence import FORMAT
from swarmdx.validation.folds import Cohort, FoldResult
from swarmdx.validation.nested import assemble, fold_tasks, run_resumably
from swarmdx.validation.plan import Plan
from swarmdx.validation.results import approximations, describe_plan, study_warnings
from swarmdx.validation.tasks import Progress

EVALUATIONS = 240  # unless the recipe sets a budget


def contenders(recipe: Recipe, methods: Sequence[str], optimizers: Sequence[str]) -> dict[str, Recipe]:
    """Every method with every optimiser, by label, at one budget and always with random search.

    With no optimisers, each method uses the recipe's or its own, and the first also runs with random search.
    """
    recipe = replace(recipe, evaluations=recipe.evaluations or EVALUATIONS)
    pairs: list[tuple[str, Any]]
    if optimizers:
        pairs = [(method, name) for method in methods or [recipe.method] for name in (*optimizers, "random")]
    else:
        methods = methods or METHODS
        pairs = [*((method, recipe.optimizer) for method in methods), (methods[0], "random")]
    return {
        f"{method} + {name}" if name else method: replace(recipe, method=method, optimizer=name)
        for method, name in pairs
    }


def compare_recipes(
    dataset: Dataset,
    cohort: Cohort,
    recipes: dict[str, Recipe],
    comparators: Sequence[str],
    plan: Plan,
    checkpoints: Path | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Validate every recipe, the baselines and `comparators`, and return the content of results.json."""
    others = tuple(dict.fromkeys((*BASELINES, *comparators)))
    first = next(iter(recipes))
    tasks = {
        label: fold_tasks(cohort, recipe, baselines=others if label == first else ())
        for label, recipe in recipes.items()
    }
    done = run_resumably(
        cohort, [task for each in tasks.values() for task in each], plan, checkpoints, progress
    )
    folds = {label: [done[task] for task in each] for label, each in tasks.items()}
    sources = {label: (folds[label], 0) for label in recipes}
    sources |= {TITLES[name]: (folds[first], index) for index, name in enumerate(others, 1)}
    predictions = {label: assemble(cohort, *source) for label, source in sources.items()}
    ranked = sorted(predictions, key=lambda label: -np.nanmean(predictions[label].macro_scores("auc")))
    bootstrap = PatientBootstrap(cohort.patients, plan.seed)
    return {
        "format": FORMAT,
        "data": describe_data(dataset),
        "validation": describe_plan(plan) | {"evaluations": recipes[first].evaluations},
        "contenders": {
            label: {"metrics": performance(predictions[label], bootstrap).metrics}
            | _effort(recipes.get(label), *sources[label])
            for label in ranked
        },
        "pairs": _paired_tests({label: predictions[label] for label in ranked}),
        "warnings": study_warnings(dataset),
        "approximations": approximations([fold for each in folds.values() for fold in each], []),
        "versions": versions(),
    }


def _effort(recipe: Recipe | None, folds: list[FoldResult], learner: int) -> dict[str, Any]:
    # The median leaves out the first fold's loading of compiled code.
    seconds = np.median([fold.seconds[learner] for fold in folds])
    if recipe is None:
        return {"method": None, "optimizer": None, "seconds": seconds, "evaluations": None}
    evaluations = np.mean([fold.evaluations.sum() for fold in folds])
    return {
        "method": recipe.method,
        "optimizer": recipe.optimizer,
        "seconds": seconds,
        "evaluations": evaluations,
    }


def _paired_tests(ranked: dict[str, Predictions]) -> list[dict[str, Any]]:
    """The difference in AUC between every two contenders, the higher first, corrected over all pairs."""
    scores = {label: each.macro_scores("auc") for label, each in ranked.items()}
    n_folds = next(iter(ranked.values())).n_folds
    pairs = list(combinations(ranked, 2))
    gaps = [fold_difference(scores[first], scores[second], n_folds) for first, second in pairs]
    corrected = holm([1.0 if gap["p"] is None else gap["p"] for gap in gaps])
    return [
        {"first": first, "second": second, "difference": gap, "p_holm": p}
        for (first, second), gap, p in zip(pairs, gaps, corrected, strict=True)
    ]
