"""The model's opinion of one patient: what the JSON endpoint returns and the page shows."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from swarmdx.model.fitted import Model
from swarmdx.tables import Column, read_patients
from swarmdx.tables.schema import NUMBER
from swarmdx.workflows.predict import assess

NOTICE = "For research use only. This is not a medical device, and does not replace clinical judgement."


class Opinion(BaseModel):
    """One patient's risk, with its explanation."""

    probability: float = Field(description="The risk of `outcome`.")
    outcome: str = Field(description="The positive class or, among several classes, the predicted one.")
    prediction: str = Field(description="The predicted class, in the training table's own label.")
    threshold: float | None = Field(description="From this risk up the prediction is positive.")
    probabilities: dict[str, float] = Field(description="The risk of each class.")
    baseline: float = Field(description="The mean risk of `outcome` over the model's synthetic background.")
    contributions: dict[str, float] = Field(description="By column. With `baseline` they sum to the risk.")
    notes: dict[str, str] = Field(description="By column: missing, unseen or outside the training range.")
    prevalence_note: str
    notice: str = NOTICE


class Refusal(BaseModel):
    """Why a request was not answered."""

    detail: str
    fields: dict[str, str] = Field(default={}, description="What is wrong with each bad value, by column.")


def opinion_of(model: Model, values: Mapping[str, Any]) -> Opinion:
    """Assess one patient as `swarmdx predict --explain` would. Raises `InputError` for a bad value."""
    patients = read_patients([dict(values)], model.schema)
    found = assess(model, patients, explain=True)
    assert found.baselines is not None and found.contributions is not None
    explained = model.explained(found.predictions)[0]
    return Opinion(
        probability=found.probabilities[0, explained],
        outcome=model.classes[explained],
        prediction=model.classes[found.predictions[0]],
        threshold=model.threshold,
        probabilities=dict(zip(model.classes, found.probabilities[0].tolist(), strict=True)),
        baseline=found.baselines[0],
        contributions=dict(zip(model.features, found.contributions[0].tolist(), strict=True)),
        notes={name: flags[0] for name, flags in patients.flags.items()},
        prevalence_note=str(model.prevalence_note),
    )


def patient_schema(model: Model) -> dict[str, Any]:
    """The JSON Schema of a request: one value for each column, null where it was not measured."""
    return {
        "type": "object",
        "properties": {column.name: _value_schema(column) for column in model.schema.columns},
        "required": list(model.features),
    }


def training_range(column: Column) -> str:
    """A numeric column's range, in words."""
    if column.low is None or column.high is None:
        return ""
    return f"Training range {column.low:g} to {column.high:g} {column.unit}".rstrip()


def _value_schema(column: Column) -> dict[str, Any]:
    if column.kind == NUMBER:
        return {"type": ["number", "string", "null"], "description": training_range(column)}
    return {"type": ["string", "null"], "enum": [*column.levels, None]}
