"""`compare`: methods or optimisers on shared folds."""

from collections.abc import Sequence
from pathlib import Path

from swarmdx.errors import InputError
from swarmdx.model.recipe import Recipe
from swarmdx.report.comparison_page import comparison_page, comparison_text
from swarmdx.report.render import render
from swarmdx.tables import TableOptions
from swarmdx.tables.sources import Source
from swarmdx.validation.baselines import BASELINES, COMPARATORS
from swarmdx.validation.comparison import compare_recipes, contenders
from swarmdx.validation.folds import make_cohort
from swarmdx.validation.plan import Plan
from swarmdx.validation.tasks import Progress
from swarmdx.workflows.fit import load_for_study
from swarmdx.workflows.output import check_folder, plain, start_folder, write_folder


def compare(
    table: Source,
    out: Path,
    options: TableOptions,
    recipe: Recipe,
    plan: Plan,
    *,
    methods: Sequence[str] = (),
    optimizers: Sequence[str] = (),
    comparators: Sequence[str] = (),
    overwrite: bool = False,
    progress: Progress | None = None,
) -> str:
    """Compare contenders into the folder `out`, resuming an interrupted run, and return the summary."""
    for name in comparators:
        if name not in (*BASELINES, *COMPARATORS):
            raise InputError(
                f"There is no comparator called {name!r}. Choose from: {', '.join(COMPARATORS)}."
            )
    check_folder(out, inputs=[table], overwrite=overwrite)
    dataset, recipe = load_for_study(table, options, recipe, plan)
    recipes, cohort = contenders(recipe, methods, optimizers), make_cohort(dataset, plan)
    results = plain(compare_recipes(dataset, cohort, recipes, comparators, plan, start_folder(out), progress))
    write_folder(out, render(comparison_page(results)), results, inputs=[table], overwrite=overwrite)
    return f"{comparison_text(results)}\n\nReport: {out / 'report.html'}"
