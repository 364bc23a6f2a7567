"""From a table to a validated model and its report: `fit`, `demo` and `study`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.model.fitted import Model
from swarmdx.model.recipe import Recipe
from swarmdx.model.storage import model_bytes
from swarmdx.model.summaries import StudySummary
from swarmdx.report.summary import study_html, study_text
from swarmdx.settings import DemoSettings, FitSettings, ModelSettings, Settings
from swarmdx.settings.study_file import STUDY_FILE, study_toml
from swarmdx.tables import Dataset, TableOptions, csv_text, load_dataset
from swarmdx.tables.sources import Source
from swarmdx.validation.evidence import prediction_table
from swarmdx.validation.folds import make_cohort
from swarmdx.validation.nested import validate
from swarmdx.validation.plan import Plan
from swarmdx.validation.results import study_results
from swarmdx.validation.subgroups import subgroup_labels
from swarmdx.validation.tasks import Progress
from swarmdx.workflows.output import MODEL, Outputs, check_folder, plain, start_folder, write_folder

DEMO_NAME, DEMO_TABLE = "Wisconsin Diagnostic Breast Cancer", "wisconsin.csv"
FEWEST_CLASS_ROWS = 5  # one for each of the default folds


@dataclass(frozen=True, eq=False, repr=False)
class Study(Outputs):
    """A validated model.

    Attributes:
        model: The whole method fitted to all rows.
        predictions: The out-of-fold results, as in predictions.csv.
    """

    result: dict[str, Any]
    model: Model
    predictions: pd.DataFrame
    settings: FitSettings
    inputs: tuple[object, ...] = ()
    language: str | None = None

    @property
    def metrics(self) -> dict[str, Any]:
        """Each measure's `value`, `low` and `high`, from the outer folds."""
        return self.results["metrics"]

    @property
    def summary(self) -> str:
        """The findings in a few sentences and one table."""
        return study_text(self.results)

    def files(self) -> dict[str, str | bytes]:
        # Imported here so that a study that is never saved does not wait for matplotlib.
        from swarmdx.report.render import render
        from swarmdx.report.study_page import study_page

        return render(study_page(self.results)) | {
            MODEL: model_bytes(self.model),
            "predictions.csv": csv_text(self.predictions),
            STUDY_FILE: study_toml(self.settings, *self.inputs[:1]),
        }

    def _repr_html_(self) -> str:
        return study_html(self.results)


def fit(
    table: Source,
    settings: FitSettings,
    out: Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Study:
    """Run a study. With the folder `out`, resume an interrupted one there and write the results."""
    if out:
        check_folder(out, inputs=[table], overwrite=overwrite)
    found = _run(table, settings, out, progress)
    if out:
        found.save(out, overwrite=overwrite)
    return found


def demo(
    settings: DemoSettings, out: Path, *, overwrite: bool = False, progress: Progress | None = None
) -> Study:
    """`fit` on the breast-cancer table that ships with scikit-learn, which is also saved for the examples."""
    from sklearn.datasets import load_breast_cancer

    source = load_breast_cancer(as_frame=True)
    table = source.data.assign(diagnosis=source.target_names[source.target])
    text, saved = csv_text(table), out / DEMO_TABLE
    # The demo replaces its own results unasked, but not a table that someone has edited.
    overwrite = overwrite or (saved.is_file() and saved.read_bytes() == text.encode())
    check_folder(out, overwrite=overwrite, names=[DEMO_TABLE])
    chosen = settings.part(FitSettings).changed({"target": "diagnosis", "positive": "malignant"})
    found = replace(_run(table, chosen, out, progress), inputs=(DEMO_TABLE,))
    found.results["data"]["name"] = DEMO_NAME
    write_folder(out, found.files() | {DEMO_TABLE: text}, found.results, overwrite=overwrite)
    return found


def recipe_of(settings: Settings) -> Recipe:
    return settings.part(ModelSettings).part(Recipe)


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


def _run(table: Source, settings: FitSettings, out: Path | None, progress: Progress | None) -> Study:
    options, recipe, plan = settings.part(TableOptions), recipe_of(settings), settings.part(Plan)
    dataset, recipe = load_for_study(table, options, recipe, plan)
    subgroups = subgroup_labels(dataset, plan.subgroups)
    cohort = make_cohort(dataset, plan)
    done = validate(cohort, recipe, plan, start_folder(out) if out else None, progress)
    model = done.final.model.at_prevalence(plan.prevalence)
    results = plain(study_results(dataset, recipe, plan, done, model, subgroups))
    model = replace(model, study=msgspec.convert({"metrics": results["metrics"]}, StudySummary))
    source = Path(table).expanduser().absolute() if isinstance(table, str | Path) else None
    predictions = prediction_table(done.model, dataset.rows, dataset.classes)
    return Study(results, model, predictions, settings, (source,), settings.language)
