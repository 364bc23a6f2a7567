"""`swarmdx predict`: a saved model's risks for new patients."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from swarmdx.errors import InputError
from swarmdx.files import write_atomic
from swarmdx.findings import NOTE, Finding
from swarmdx.messages import Message
from swarmdx.model.fitted import Model
from swarmdx.model.storage import load_model
from swarmdx.settings import PredictSettings
from swarmdx.tables import Patients, TableOptions, csv_text, read_patients
from swarmdx.tables.sources import Source
from swarmdx.tables.words import counted, printable
from swarmdx.tables.writing import BYTE_ORDER_MARK
from swarmdx.workflows.output import check_file


@dataclass(frozen=True)
class Assessment:
    """What a model says about some patients."""

    probabilities: np.ndarray  # (patients, classes)
    predictions: np.ndarray  # codes into the model's classes
    baselines: np.ndarray | None = None
    contributions: np.ndarray | None = None  # (patients, features)


@dataclass(frozen=True)
class Predicted:
    csv: str
    findings: list[Finding]


def predict(
    model_path: Path,
    table: Source,
    settings: PredictSettings,
    out: Path | None = None,
    *,
    overwrite: bool = False,
) -> Predicted:
    """The table with its risks as CSV, also written to `out` if given, and remarks for whoever asked."""
    if out is not None:
        _check_out(out, [model_path, table], overwrite)
    model = load_model(model_path).at_prevalence(settings.prevalence)
    patients = read_patients(table, model.schema, settings.part(TableOptions))
    added = _added_columns(model, patients, assess(model, patients, explain=settings.explain))
    text = csv_text(_beside(patients.cells, added))
    remarks = [*patients.warnings, *_flag_remarks(patients), printable(model.prevalence_note)]
    if out is not None:
        try:
            write_atomic(out, text)
        except OSError as error:
            raise InputError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
        remarks.append(f"Wrote {counted(len(patients.X), 'row')} to {out}.")
    findings = [Finding("remark", NOTE, Message("{text}", {"text": remark})) for remark in remarks]
    return Predicted(text.removeprefix(BYTE_ORDER_MARK), findings)


def assess(model: Model, patients: Patients, *, explain: bool) -> Assessment:
    """Apply the model. The command, the form and the JSON endpoint all come through here."""
    probabilities = model.probabilities(patients.X)
    predictions = model.decide(probabilities)
    explanation = model.contributions(patients.X, predictions) if explain else ()
    return Assessment(probabilities, predictions, *explanation)


def _check_out(out: Path, inputs: list[object], overwrite: bool) -> None:
    check_file(out, inputs=inputs, overwrite=overwrite)
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".swarmdx"):
        raise InputError("The risks are written as CSV. Give --out a name that ends in .csv.")


def _added_columns(model: Model, patients: Patients, assessment: Assessment) -> pd.DataFrame:
    columns: dict[str, object] = {}
    if len(model.classes) == 2:
        columns["probability"] = assessment.probabilities[:, 1]
    else:
        columns |= zip(
            [f"probability_{label}" for label in model.classes], assessment.probabilities.T, strict=True
        )
    columns["prediction"] = np.array(model.classes, dtype=object)[assessment.predictions]
    columns["notes"] = patients.notes
    if assessment.contributions is not None:
        columns["baseline"] = assessment.baselines
        columns |= zip(
            [f"contribution_{name}" for name in model.features], assessment.contributions.T, strict=True
        )
    return pd.DataFrame(columns)


def _beside(cells: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both frames side by side. The user's own "notes" is kept, under a name that cannot be mistaken."""
    ours, taken = set(added.columns), {*cells.columns, *added.columns}
    renamed = {}
    for name in ours.intersection(cells.columns):
        renamed[name] = f"{name} (input)"
        while renamed[name] in taken:
            renamed[name] += " (input)"
    return pd.concat([cells.rename(columns=renamed), added], axis=1)


def _flag_remarks(patients: Patients) -> list[str]:
    flagged = len(set().union(*patients.flags.values()))
    if not flagged:
        return []
    return [
        f"{flagged:,} of {counted(len(patients.X), 'row')} had a value that is missing, unseen or outside "
        "the training range. The column 'notes' says which."
    ]
