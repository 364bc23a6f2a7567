"""A trained model: plain arrays, and all that turns a patient's measurements into a risk."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from swarmdx.engine.machines import Machine
from swarmdx.engine.pairs import pair_probabilities
from swarmdx.errors import InputError
from swarmdx.model.encoding import Encoder
from swarmdx.model.explain import contributions
from swarmdx.model.scaling import Scaler
from swarmdx.stats.prevalence import check_prevalence, shift_risk
from swarmdx.tables import Schema, read_patients

_BATCH_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Member:
    """One voter of a committee."""

    columns: np.ndarray  # of the encoded table
    scaler: Scaler
    machine: Machine
    weights: np.ndarray  # of its score for each pair of classes

    def scores(self, encoded: np.ndarray) -> np.ndarray:
        """Its weighted vote on each pair of classes, (rows, pairs)."""
        return self.machine.scores(self.scaler.transform(encoded.take(self.columns, axis=1))) * self.weights


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A diagnostic model. `predict`, `predict_proba` and `explain` take a DataFrame or a table's path."""

    schema: Schema
    classes: tuple[str, ...]  # with two, the positive one is second
    method: str
    encoder: Encoder
    members: tuple[Member, ...]
    sigmoids: np.ndarray  # (pairs, 2): from the committee's scores to risks at the training prevalence
    sharpness: float  # with several classes, the power to which their probabilities are raised
    training_threshold: float | None  # None with several classes
    training_shares: tuple[float, ...]
    background: np.ndarray
    prevalence: float | None = None
    metrics: dict[str, Any] = field(default_factory=dict)
    profile: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<swarmdx {self.method} model of {' / '.join(self.classes)}, on {len(self.features)} features>"
        )

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that the model needs."""
        return self.schema.names

    @property
    def classes_(self) -> np.ndarray:
        """The labels in the order of `predict_proba`, typed as pandas would read them."""
        if set(self.classes) == {"False", "True"}:
            return np.array(self.classes) == "True"
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in self.classes)
        return np.array(self.classes, dtype=object).astype(np.int64 if whole else object)

    @property
    def training_prevalence(self) -> float:
        """The share of the training rows that were cases."""
        return self.training_shares[1]

    @property
    def threshold(self) -> float | None:
        """A risk at or above this is called positive. None with several classes."""
        return None if self.training_threshold is None else float(self._shifted(self.training_threshold))

    @property
    def prevalence_note(self) -> str:
        """The sentence that goes with every display of a probability."""
        if len(self.classes) > 2:
            shares = zip(self.classes, self.training_shares, strict=True)
            mix = ", ".join(f"{label} {_percent(share)}" for label, share in shares)
            return f"Probabilities hold for the training sample's mix of classes: {mix}."
        sample = f"{_percent(self.training_prevalence)} of the training sample were cases"
        if self.prevalence is None:
            return f"Probabilities hold where the condition is as common as in training: {sample}."
        return f"Probabilities are shifted to a prevalence of {_percent(self.prevalence)}; {sample}."

    def at_prevalence(self, prevalence: float | None) -> Self:
        """The model where this share are cases. Risks and threshold move together, so no label changes."""
        if prevalence is None:
            return self
        if len(self.classes) > 2:
            raise InputError("--prevalence needs a model with two classes. Leave it out.")
        check_prevalence(prevalence)
        return replace(self, prevalence=float(prevalence))

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes), from an array of the schema's columns: categories as codes, blanks as NaN."""
        size = max(_BATCH_CELLS // len(self.encoder.sources), 1)
        batches = (
            self.encoder.transform(X[start : start + size]) for start in range(0, max(len(X), 1), size)
        )
        scores = [np.sum([member.scores(rows) for member in self.members], axis=0) for rows in batches]
        probabilities = pair_probabilities(np.concatenate(scores), self.sigmoids, self.sharpness)
        if self.prevalence is None:
            return probabilities
        risks = self._shifted(probabilities[:, 1])
        return np.column_stack([1 - risks, risks])

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Class codes: by the threshold, or the likeliest of several classes."""
        return decide(probabilities, self.threshold)

    def predict_proba(self, table: Any) -> np.ndarray:
        """One column for each of `classes_`."""
        return self.probabilities(read_patients(table, self.schema).X)

    def predict(self, table: Any) -> np.ndarray:
        return self.classes_[self.decide(self.predict_proba(table))]

    def explain(self, table: Any) -> pd.DataFrame:
        """How much each measurement moved each row's risk. With the column `baseline` they sum to it.

        The risk is the positive class's or, among several classes, that of the row's predicted class.
        """
        X = read_patients(table, self.schema).X
        baselines, shares = self.contributions(X, self.decide(self.probabilities(X)))
        index = table.index if isinstance(table, pd.DataFrame) else None
        return pd.DataFrame(np.column_stack([baselines, shares]), index, ["baseline", *self.features])

    def contributions(self, X: np.ndarray, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`explain` for an array: each row's baseline, and its (rows, features) shares."""
        explained = self.explained(predictions)
        baselines, shares = contributions(self.probabilities, X, self.background)
        return baselines[explained], shares[np.arange(len(X)), :, explained]

    def explained(self, predictions: np.ndarray) -> np.ndarray:
        """The class whose risk is explained for each row."""
        return np.ones_like(predictions) if len(self.classes) == 2 else predictions

    def save(self, path: str | Path) -> None:
        """Write the model file, which only its owner can read."""
        from swarmdx.model.storage import save_model  # storage needs this class

        save_model(self, Path(path))

    def _shifted(self, risks: Any) -> Any:
        return (
            risks if self.prevalence is None else shift_risk(risks, self.training_prevalence, self.prevalence)
        )


def decide(probabilities: np.ndarray, threshold: float | None) -> np.ndarray:
    if threshold is None:
        return probabilities.argmax(axis=1)
    return (probabilities[:, 1] >= threshold).astype(np.intp)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
