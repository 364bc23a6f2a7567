"""The model file: a zip of one JSON document and NumPy arrays. Loading it runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import fields
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from swarmdx.engine.machines import NeighbourMachine, SupportVectorMachine
from swarmdx.errors import InputError
from swarmdx.files import write_atomic
from swarmdx.model.encoding import Encoder
from swarmdx.model.fitted import Member, Model
from swarmdx.model.scaling import Scaler
from swarmdx.model.soundness import check_model
from swarmdx.tables import Schema

FORMAT = 1
MAX_BYTES = 2**30
MAX_DOCUMENT_BYTES = 2**26
_DOCUMENT = "model.json"
_PARTS: dict[str, Any] = {
    "model": Model,
    "encoder": Encoder,
    "member": Member,
    "scaler": Scaler,
    "svm": SupportVectorMachine,
    "neighbours": NeighbourMachine,
}
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, TypeError, ValueError, AttributeError,
    ArithmeticError, RuntimeError, SyntaxError, TokenError,
)  # fmt: skip


def model_bytes(model: Model) -> bytes:
    """The file's content. The same model always gives the same bytes."""
    arrays: dict[str, bytes] = {}
    document = {"product": "swarmdx", "format": FORMAT, "model": _flatten(model, arrays)}
    entries = {_DOCUMENT: json.dumps(document, default=lambda value: value.tolist()).encode(), **arrays}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def save_model(model: Model, path: Path) -> None:
    write_atomic(path, model_bytes(model), private=True)


def load_model(path: str | Path) -> Model:
    """Open a model file, or the one in a results folder."""
    path = Path(path).expanduser()
    path = path / "model.swarmdx" if path.is_dir() else path
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(
            f"Cannot open the model {path}: {error.strerror}. Give the model.swarmdx that `fit` wrote."
        ) from None
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            model = _rebuild(_read_document(archive, path)["model"], archive)
        check_model(model)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{path} is not a swarmdx model file, or is damaged or cut short. "
            "Give the model.swarmdx that `swarmdx fit` wrote, or copy it again."
        ) from None
    return model


def _read_document(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_BYTES or archive.getinfo(_DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{path} is too large for a swarmdx model: it unpacks to {size / 2**20:,.0f} MB. The limit is "
            f"{MAX_BYTES // 2**20:,} MB, {MAX_DOCUMENT_BYTES // 2**20} MB of it text. Is it the right file?"
        )
    document = json.loads(_read(archive, _DOCUMENT))
    if document["product"] != "swarmdx" or document["format"] < 1:
        raise ValueError("not our format")
    if document["format"] > FORMAT:
        raise InputError(
            f"{path} was saved by a newer swarmdx, in format {document['format']}; this one reads up to "
            f"format {FORMAT}. Upgrade swarmdx."
        )
    return document


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """An entry's content, never unpacking more than its declared size."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("not our compression")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _flatten(value: Any, arrays: dict[str, bytes]) -> Any:
    """Plain data for JSON. Arrays go into `arrays`, and leave their names behind."""
    if isinstance(value, np.ndarray):
        buffer, name = io.BytesIO(), f"arrays/{len(arrays)}.npy"
        np.save(buffer, np.ascontiguousarray(value, dtype="<f8" if value.dtype.kind == "f" else "<i8"))
        arrays[name] = buffer.getvalue()
        return {"array": name}
    if isinstance(value, tuple):
        return [_flatten(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"data": value}
    if isinstance(value, Schema):
        return {"schema": value.to_dict()}
    for kind, part in _PARTS.items():
        if isinstance(value, part):
            return {
                kind: {field.name: _flatten(getattr(value, field.name), arrays) for field in fields(value)}
            }
    return value


def _rebuild(value: Any, archive: zipfile.ZipFile, read: set[str] | None = None) -> Any:
    read = set() if read is None else read
    if isinstance(value, list):
        return tuple(_rebuild(item, archive, read) for item in value)
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "array":
        if content in read:  # or a small file could fill the memory
            raise ValueError("an array is used twice")
        read.add(content)
        return _array(_read(archive, content))
    if kind == "data":
        return dict(content)
    if kind == "schema":
        return Schema.from_dict(content)
    return _PARTS[kind](**{name: _rebuild(item, archive, read) for name, item in content.items()})


def _array(content: bytes) -> np.ndarray:
    """Unlike `np.load`, this allocates nothing on the word of the header."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if fortran or dtype.str not in ("<f8", "<i8"):
        raise ValueError("not our kind of array")
    return np.frombuffer(content, dtype, prod(shape), stream.tell()).reshape(shape)
