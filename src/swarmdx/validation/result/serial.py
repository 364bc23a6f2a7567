"""Results as JSON, and back."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from swarmdx.errors import InputError
from swarmdx.findings import Finding
from swarmdx.messages import Message, message
from swarmdx.stats.estimates import Differences, Metrics, Record, defined


def as_json(value: Any) -> Any:
    """A result as strict JSON data. Messages become sentences in the current language.

    A record's `findings` stay data, with their sentences beside them under `warnings`.
    """
    if isinstance(value, float):
        return defined(value)
    if isinstance(value, Message):
        return str(value)
    if isinstance(value, Finding):
        return msgspec.json.decode(msgspec.json.encode(value))
    if isinstance(value, Struct):
        return _record_as_json(value)
    if isinstance(value, Mapping):
        return {key: as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    return value


def _record_as_json(record: Struct) -> dict[str, Any]:
    omitted = _omitted_defaults(type(record))
    fields = structs.asdict(record)
    data = {
        name: as_json(each) for name, each in fields.items() if name not in omitted or each != omitted[name]
    }
    if "findings" in fields:
        data["warnings"] = [finding.text() for finding in fields["findings"]]
    return data


@cache
def _omitted_defaults(kind: type[Struct]) -> dict[str, Any]:
    optional = [field for field in structs.fields(kind) if not field.required]
    return {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in optional
        if kind.__struct_config__.omit_defaults
    }


class SavedData(Record, frozen=True):
    """The cohort of saved results."""

    name: str
    rows: int
    patients: int
    classes: tuple[str, ...]
    class_rows: tuple[int, ...]
    positive: str | None
    target: str | None = None


class SavedHoldOut(Record, frozen=True):
    """The validation cohort of saved results."""

    data: SavedData
    metrics: Metrics


class SavedResults(Record, frozen=True):
    """The part of results.json that every version of `fit` and `evaluate` has written."""

    format: int
    data: SavedData
    metrics: Metrics
    warnings: tuple[str, ...]
    files: tuple[str, ...]
    versions: dict[str, str]
    baselines: dict[str, Metrics] = msgspec.field(default_factory=dict)
    differences: dict[str, Differences] = msgspec.field(default_factory=dict)
    approximations: tuple[str, ...] = ()
    hold_out: SavedHoldOut | None = None


def read_results(folder: Path) -> SavedResults:
    """The results of `fit` or `evaluate` in `folder`."""
    try:
        return msgspec.json.decode((folder / "results.json").read_bytes(), type=SavedResults)
    except (OSError, msgspec.DecodeError):
        raise InputError(
            message("{folder} holds no finished results of fit or evaluate.", folder=str(folder))
        ) from None
