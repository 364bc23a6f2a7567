"""From a table to a validated model and its report: `fit`, `demo` and `study`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from swarmdx.errors import InputError
from swarmdx.model.fitted import Model
from swarmdx.model.recipe import Recipe
from swarmdx.model.storage import model_bytes
from swarmdx.report.summary import study_html, study_text
from swarmdx.tables import Dataset, TableOptions, csv_text, load_dataset
from swarmdx.tables.sources import Source
from swarmdx.validation.cohorts import profile
from swarmdx.validation.evidence import prediction_table
from swarmdx.validation.folds import make_cohort
from swarmdx.validation.nested import validate
from swarmdx.validation.plan import Plan
from swarmdx.validation.results import study_results
from swarmdx.validation.subgroups import subgroup_labels
from swarmdx.validation.tasks import Progress
from swarmdx.workflows.output import MODEL, check_folder, earlier_results, plain, start_folder, write_folder

Names = str | int | Sequence[str | int] | None

DEMO_NAME, DEMO_TABLE = "Wisconsin Diagnostic Breast Cancer", "wisconsin.csv"
FEWEST_CLASS_ROWS = 5  # one for each of the default folds


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A validated model.

    Attributes:
        results: What results.json holds.
        model: The whole method fitted to all rows.
        predictions: The out-of-fold results, as in predictions.csv.
        source: The table's path, if it had one, so that saving never replaces it.
    """

    results: dict[str, Any]
    model: Model
    predictions: pd.DataFrame
    source: Path | None = None

    @property
    def metrics(self) -> dict[str, Any]:
        """Each measure's `value`, `low` and `high`, from the outer folds."""
        return self.results["metrics"]

    @property
    def summary(self) -> str:
        """The findings in a few sentences and one table."""
        return study_text(self.results)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the report, results, model, predictions, figures and tables into `folder`."""
        out = Path(folder).expanduser()
        write_folder(out, _files(self), self.results, inputs=[self.source], overwrite=overwrite)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return study_html(self.results)


def study(
    table: Source,
    target: str | int,
    *,
    positive: Names = None,
    negative: Names = None,
    group: str | int | None = None,
    drop: Names = None,
    keep: Names = None,
    allow: Names = None,
    method: str = "auto",
    optimizer: Any = None,
    max_features: int | None = None,
    undersample: bool = False,
    sensitivity: float | None = None,
    exact: bool = False,
    prevalence: float | None = None,
    subgroups: Sequence[str] = (),
    permutations: int = 0,
    folds: int = 5,
    repeats: int = 3,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Study:
    """Validate a method on a table by nested cross-validation, and fit it to all rows.

    `table` is a path or a DataFrame, and `target` its outcome column. The other arguments are the options of
    `swarmdx fit`. `reading` takes those that say how to read the table: `sheet`, `encoding`, `header`,
    `separator`, `decimal`, `categorical`, `missing` and `ranges`. `progress` is called with the number of
    finished tasks and their total. Nothing is written until `save` is called.

    Example:
        found = study("patients.csv", "diagnosis", positive="cancer")
        print(found.metrics["auc"])
        found.save("results")
    """
    reading |= {
        "positive": positive,
        "negative": negative,
        "group": group,
        "drop": drop,
        "keep": keep,
        "allow": allow,
    }
    options = TableOptions(target=target, **reading)
    recipe = Recipe(
        method=method,
        optimizer=optimizer,
        max_features=max_features,
        undersample=undersample,
        sensitivity=sensitivity,
        exact=exact,
    )
    plan = Plan(folds, repeats, seed, jobs, scheduler, prevalence, subgroups, permutations)
    return _run(table, options, recipe, plan, None, progress)


def fit(
    table: Source,
    out: Path,
    options: TableOptions,
    recipe: Recipe,
    plan: Plan,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> str:
    """Run a study into the folder `out`, resuming an interrupted one, and return its summary."""
    check_folder(out, inputs=[table], overwrite=overwrite)
    found = _run(table, options, recipe, plan, out, progress)
    found.save(out, overwrite=overwrite)
    return _closing_text(found, out)


def demo(out: Path, plan: Plan, *, overwrite: bool = False, progress: Progress | None = None) -> str:
    """`fit` on the breast-cancer table that ships with scikit-learn, which is also saved for the examples."""
    from sklearn.datasets import load_breast_cancer

    overwrite = overwrite or earlier_results(out).get("data", {}).get("name") == DEMO_NAME
    check_folder(out, overwrite=overwrite, names=[DEMO_TABLE])
    source = load_breast_cancer(as_frame=True)
    table = source.data.assign(diagnosis=source.target_names[source.target])
    found = _run(
        table, TableOptions(target="diagnosis", positive=("malignant",)), Recipe(), plan, out, progress
    )
    found.results["data"]["name"] = DEMO_NAME
    write_folder(out, _files(found) | {DEMO_TABLE: csv_text(table)}, found.results, overwrite=overwrite)
    return _closing_text(found, out)


def load_for_study(
    table: Source, options: TableOptions, recipe: Recipe, plan: Plan
) -> tuple[Dataset, Recipe]:
    """Read and audit the table, and fit the recipe's kept columns to it."""
    dataset = load_dataset(table, options, min_class_rows=FEWEST_CLASS_ROWS)
    for option, value in (("--prevalence", plan.prevalence), ("--sensitivity", recipe.sensitivity)):
        if value is not None and len(dataset.classes) > 2:
            raise InputError(
                f"{option} needs two classes, but the outcome has {len(dataset.classes)}. "
                f"Name the labels that count as cases with --positive, or leave out {option}."
            )
    return dataset, replace(recipe, keep=dataset.keep)


def _run(
    table: Source,
    options: TableOptions,
    recipe: Recipe,
    plan: Plan,
    out: Path | None,
    progress: Progress | None,
) -> Study:
    dataset, recipe = load_for_study(table, options, recipe, plan)
    subgroups = subgroup_labels(dataset, plan.subgroups)
    cohort = make_cohort(dataset, plan)
    done = validate(cohort, recipe, plan, start_folder(out) if out else None, progress)
    model = done.final.model.at_prevalence(plan.prevalence)
    results = plain(study_results(dataset, recipe, plan, done, model, subgroups))
    training = plain(profile(dataset.X[:, done.final.columns], model.schema))
    model = replace(model, metrics=results["metrics"], profile=training)
    source = Path(table).expanduser().absolute() if isinstance(table, str | Path) else None
    return Study(results, model, prediction_table(done.model, dataset.rows, dataset.classes), source)


def _files(found: Study) -> dict[str, str | bytes]:
    # Imported here so that a study that is never saved does not wait for matplotlib.
    from swarmdx.report.render import render
    from swarmdx.report.study_page import study_page

    files = render(study_page(found.results))
    return files | {MODEL: model_bytes(found.model), "predictions.csv": csv_text(found.predictions)}


def _closing_text(found: Study, out: Path) -> str:
    return f"{found.summary}\n\nReport: {out / 'report.html'}\nModel:  {out / MODEL}"
