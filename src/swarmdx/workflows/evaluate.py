"""`evaluate`: external validation of a frozen model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from swarmdx.model.fitted import Model
from swarmdx.model.storage import load_model
from swarmdx.report.evaluation_page import evaluation_page, evaluation_text
from swarmdx.report.render import render
from swarmdx.settings import EvaluateSettings
from swarmdx.tables import TableOptions, csv_text, read_patients
from swarmdx.tables.sources import Source, source_name
from swarmdx.validation.evidence import prediction_table
from swarmdx.validation.external import external_results, predict_cohort, with_outcome
from swarmdx.workflows.output import MODEL, Outputs, check_folder, plain


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Outputs):
    """A frozen model on another cohort."""

    result: dict[str, Any]
    predictions: pd.DataFrame
    inputs: tuple[object, ...] = ()
    language: str | None = None

    @property
    def summary(self) -> str:
        return evaluation_text(self.results)

    def files(self) -> dict[str, str | bytes]:
        return render(evaluation_page(self.results)) | {"predictions.csv": csv_text(self.predictions)}


def evaluate(
    model: Model | str | Path,
    table: Source,
    settings: EvaluateSettings,
    out: Path | None = None,
    *,
    overwrite: bool = False,
) -> Evaluation:
    """Judge the model on `table`, and write the results into the folder `out` if given."""
    inputs: tuple[object, ...] = (table,)
    if not isinstance(model, Model):
        inputs += (model, Path(model) / MODEL)  # the model may be given by its folder
        model = load_model(model)
    if out:
        check_folder(out, inputs=inputs, overwrite=overwrite)
    model = model.at_prevalence(settings.prevalence)
    cohort = read_patients(table, model.schema, settings.part(TableOptions), with_outcome=True)
    predictions = predict_cohort(model, cohort)
    results = plain(external_results(model, cohort, predictions, source_name(table)))
    known, _ = with_outcome(cohort)
    rows = prediction_table(predictions, cohort.rows[known], model.classes)
    found = Evaluation(results, rows, inputs, settings.language)
    if out:
        found.save(out, overwrite=overwrite)
    return found
