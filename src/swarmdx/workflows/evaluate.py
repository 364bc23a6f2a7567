"""`evaluate`: external validation of a frozen model."""

from pathlib import Path

from swarmdx.model.storage import load_model
from swarmdx.report.evaluation_page import evaluation_page, evaluation_text
from swarmdx.report.render import render
from swarmdx.tables import TableOptions, csv_text, read_patients
from swarmdx.tables.sources import Source, source_name
from swarmdx.validation.evidence import prediction_table
from swarmdx.validation.external import external_results, predict_cohort, with_outcome
from swarmdx.workflows.output import MODEL, check_folder, plain, write_folder


def evaluate(
    model_path: Path,
    table: Source,
    out: Path,
    options: TableOptions,
    *,
    prevalence: float | None = None,
    overwrite: bool = False,
) -> str:
    """Judge the model on `table`, write the results into the folder `out`, and return the summary."""
    inputs = [model_path, Path(model_path) / MODEL, table]  # the model may be given by its folder
    check_folder(out, inputs=inputs, overwrite=overwrite)
    model = load_model(model_path).at_prevalence(prevalence)
    cohort = read_patients(table, model.schema, options, with_outcome=True)
    predictions = predict_cohort(model, cohort)
    results = plain(external_results(model, cohort, predictions, source_name(table)))
    known, _ = with_outcome(cohort)
    files = render(evaluation_page(results))
    files["predictions.csv"] = csv_text(prediction_table(predictions, cohort.rows[known], model.classes))
    write_folder(out, files, results, inputs=inputs, overwrite=overwrite)
    return f"{evaluation_text(results)}\n\nReport: {out / 'report.html'}"
