"""Checking that a loaded model's parts fit together. Compiled code trusts its shapes, so nothing else may."""

from typing import Any

import numpy as np

from swarmdx.engine.machines import NeighbourMachine, SupportVectorMachine
from swarmdx.model.encoding import Encoder
from swarmdx.model.fitted import Member, Model
from swarmdx.model.scaling import Scaler
from swarmdx.tables import Schema


def check_model(model: Any) -> None:
    """Raise ValueError unless `model` is a `Model` that can predict."""
    _require(
        isinstance(model, Model) and isinstance(model.schema, Schema) and isinstance(model.encoder, Encoder)
    )
    _require(
        all(
            isinstance(part, tuple) and part for part in (model.classes, model.members, model.training_shares)
        )
    )
    _require(all(isinstance(text, str) for text in (model.method, *model.classes)))
    _require(all(isinstance(part, dict) for part in (model.metrics, model.profile, model.versions)))
    classes, columns = len(model.classes), len(model.schema.columns)
    _require(classes >= 2 and len(model.training_shares) == classes)
    _require(
        (model.training_threshold is None) == (classes > 2) and (classes == 2 or model.prevalence is None)
    )
    shares = (*model.training_shares, model.training_threshold, model.prevalence)
    _require(all(share is None or 0 < share < 1 for share in shares) and None not in model.training_shares)
    _require(0 < model.sharpness < 10)
    _numbers(model.sigmoids, classes * (classes - 1) // 2, 2)
    _require(isinstance(model.background, np.ndarray) and model.background.dtype.kind == "f")
    _numbers(np.nan_to_num(model.background, posinf=np.inf, neginf=-np.inf), None, columns)
    encoded = _indices(model.encoder.sources, columns)
    _numbers(model.encoder.roles, encoded)
    _numbers(model.encoder.fills, encoded)
    for member in model.members:
        _check_member(member, encoded, classes, len(model.sigmoids))


def _check_member(member: Any, encoded: int, classes: int, pairs: int) -> None:
    _require(isinstance(member, Member) and isinstance(member.scaler, Scaler))
    width, machine = _indices(member.columns, encoded), member.machine
    _numbers(member.scaler.knots, width, None)
    _numbers(member.scaler.values, *member.scaler.knots.shape)
    _numbers(member.weights, None)
    _require(member.scaler.knots.shape[1] >= 2 and len(member.weights) in (1, pairs))
    _numbers(machine.vectors, None, width)
    if isinstance(machine, SupportVectorMachine):
        _numbers(machine.coefficients, pairs, len(machine.vectors))
        _numbers(machine.intercepts, pairs)
        _require(isinstance(machine.manhattan, bool) and 0 < machine.gamma < 1e100)
    else:
        _require(
            isinstance(machine, NeighbourMachine) and isinstance(machine.k, int) and 0 < machine.k <= 1000
        )
        _require(
            _indices(machine.labels, classes) == len(machine.vectors) and machine.labels.max() == classes - 1
        )


def _numbers(array: Any, *shape: int | None) -> None:
    """None stands for any length but 0."""
    _require(isinstance(array, np.ndarray) and array.ndim == len(shape) and array.size > 0)
    _require(all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)))
    _require(np.abs(array).max() <= 1e120)


def _indices(array: Any, limit: int) -> int:
    _numbers(array, None)
    _require(array.dtype.kind == "i" and array.min() >= 0 and array.max() < limit)
    return len(array)


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("The model's parts do not fit together.")
