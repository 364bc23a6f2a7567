"""`compare`: methods or optimisers on shared folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmdx.errors import InputError
from swarmdx.report.comparison_page import comparison_page, comparison_text
from swarmdx.report.render import render
from swarmdx.settings import CompareSettings
from swarmdx.tables import TableOptions
from swarmdx.tables.sources import Source
from swarmdx.validation.baselines import BASELINES, COMPARATORS
from swarmdx.validation.comparison import compare_recipes, contenders
from swarmdx.validation.folds import make_cohort
from swarmdx.validation.plan import Plan
from swarmdx.validation.tasks import Progress
from swarmdx.workflows.fit import load_for_study, recipe_of
from swarmdx.workflows.output import Outputs, check_folder, plain, start_folder


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Outputs):
    """Contenders on shared folds."""

    result: dict[str, Any]
    inputs: tuple[object, ...] = ()
    language: str | None = None

    @property
    def summary(self) -> str:
        return comparison_text(self.results)

    def files(self) -> dict[str, str | bytes]:
        return render(comparison_page(self.results))


def compare(
    tables: Sequence[Source],
    settings: CompareSettings,
    out: Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Compare contenders. With the folder `out`, resume an interrupted run there and write the results."""
    (table,) = tables
    options, recipe, plan = settings.part(TableOptions), recipe_of(settings), settings.part(Plan)
    methods, optimizers, comparators = settings.methods, settings.optimizers, settings.comparators
    for name in comparators:
        if name not in (*BASELINES, *COMPARATORS):
            raise InputError(
                f"There is no comparator called {name!r}. Choose from: {', '.join(COMPARATORS)}."
            )
    if out:
        check_folder(out, inputs=[table], overwrite=overwrite)
    dataset, recipe = load_for_study(table, options, recipe, plan)
    recipes, cohort = contenders(recipe, methods, optimizers), make_cohort(dataset, plan)
    results = plain(
        compare_recipes(dataset, cohort, recipes, comparators, plan, out and start_folder(out), progress)
    )
    found = Comparison(results, (table,), settings.language)
    if out:
        found.save(out, overwrite=overwrite)
    return found
