"""Nested validation: the whole method is redone inside every outer fold, beside the baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from swarmdx.model.recipe import Recipe
from swarmdx.stats.performance import Predictions
from swarmdx.validation.baselines import BASELINES
from swarmdx.validation.checkpoints import Checkpoints
from swarmdx.validation.folds import Cohort, Final, FoldResult, Task, run_task
from swarmdx.validation.plan import Plan
from swarmdx.validation.tasks import Progress, run_tasks

SMALLER_PANELS = 4  # sizes tried below --max-features


@dataclass(frozen=True, eq=False)
class Validation:
    """Everything that the folds and the final fit produced."""

    cohort: Cohort
    final: Final
    folds: list[FoldResult]
    model: Predictions
    baselines: dict[str, Predictions]
    panels: dict[int, Predictions]  # by the most columns allowed; empty without --max-features
    shuffled_aucs: np.ndarray  # one for each permutation


def validate(
    cohort: Cohort,
    recipe: Recipe,
    plan: Plan,
    checkpoints: Path | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Validate `recipe`, and fit it on all rows. Folds already in the folder `checkpoints` are not redone."""
    final = Task(recipe)
    main = fold_tasks(cohort, recipe, baselines=BASELINES, importance=True)
    panels = {size: fold_tasks(cohort, smaller) for size, smaller in _panel_recipes(cohort, recipe).items()}
    shuffled = [
        [Task(recipe, fold=fold, shuffle=number) for fold in range(cohort.n_folds)]
        for number in range(1, plan.permutations + 1)
    ]
    extra = [task for tasks in (*panels.values(), *shuffled) for task in tasks]
    done = run_resumably(cohort, [final, *main, *extra], plan, checkpoints, progress)
    folds = [done[task] for task in main]
    model = assemble(cohort, folds)
    by_size = {size: assemble(cohort, [done[task] for task in tasks]) for size, tasks in panels.items()}
    if by_size and recipe.max_features:
        by_size = dict(sorted({**by_size, recipe.max_features: model}.items()))
    return Validation(
        cohort,
        done[final],
        folds,
        model,
        {name: assemble(cohort, folds, index) for index, name in enumerate(BASELINES, 1)},
        by_size,
        np.array([np.nanmean([done[task].auc for task in tasks]) for tasks in shuffled]),
    )


def fold_tasks(cohort: Cohort, recipe: Recipe, **extras: Any) -> list[Task]:
    """One task for each fold of each repeat."""
    return [
        Task(recipe, repeat, fold, **extras) for repeat, fold in np.ndindex(len(cohort.folds), cohort.n_folds)
    ]


def run_resumably(
    cohort: Cohort, tasks: Sequence[Task], plan: Plan, folder: Path | None, progress: Progress | None
) -> dict[Task, Any]:
    """Every task's result, from the checkpoints in `folder` where they have it."""
    store = Checkpoints(folder, cohort) if folder else None
    kept = {task: result for task in tasks if store and (result := store.load(task))}
    waiting = [task for task in tasks if task not in kept]

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(kept) + done, len(kept) + total)

    results = run_tasks(
        run_task,
        waiting,
        shared=cohort,
        jobs=plan.jobs,
        scheduler=plan.scheduler,
        progress=report,
        on_result=store.save if store else None,
    )
    return {**kept, **dict(zip(waiting, results, strict=True))}


def assemble(cohort: Cohort, results: Sequence[FoldResult], learner: int = 0) -> Predictions:
    """Join the results of `fold_tasks` for the recipe (`learner` 0) or one of its baselines."""
    probabilities = np.empty((*cohort.folds.shape, len(cohort.classes)))
    decisions = np.empty_like(cohort.folds)
    for (repeat, fold), result in zip(np.ndindex(len(cohort.folds), cohort.n_folds), results, strict=True):
        rows = cohort.folds[repeat] == fold
        probabilities[repeat, rows] = result.probabilities[learner]
        decisions[repeat, rows] = result.decisions[learner]
    return Predictions(cohort.y, cohort.patients, probabilities, decisions, cohort.folds)


def _panel_recipes(cohort: Cohort, recipe: Recipe) -> dict[int, Recipe]:
    """The recipe for a few smaller panels, and for all columns, to show what the limit costs."""
    limit, width = recipe.max_features, cohort.X.shape[1]
    if limit is None or limit >= width:
        return {}
    sizes = np.arange(max(len(recipe.keep), 1), limit + 1)
    if len(sizes) > SMALLER_PANELS + 1:
        sizes = np.geomspace(sizes[0], limit, SMALLER_PANELS + 1).round().astype(int)
    smaller = {size: replace(recipe, max_features=size) for size in sizes.tolist() if size < limit}
    return smaller | {width: replace(recipe, max_features=None)}
