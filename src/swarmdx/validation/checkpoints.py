"""Finished folds kept on disk, so that an interrupted study resumes where it stopped."""

import hashlib
import io
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from swarmdx.files import write_atomic
from swarmdx.model.versions import versions
from swarmdx.validation.folds import Cohort, FoldResult, Task


class Checkpoints:
    """One private file for each fold, named by a hash of all that its result depends on."""

    def __init__(self, folder: Path, cohort: Cohort) -> None:
        self._folder = folder
        self._study = hashlib.sha256(repr((versions(), cohort.schema, cohort.classes, cohort.seed)).encode())
        for array in (cohort.X, cohort.y, cohort.patients, cohort.folds):
            self._study.update(np.ascontiguousarray(array).data)

    def load(self, task: Task) -> FoldResult | None:
        """The stored result of `task`; None if there is none, or it is damaged."""
        try:
            with self._path(task).open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
                return FoldResult(*(arrays[name] for name in FoldResult._fields))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None

    def save(self, task: Task, result: object) -> None:
        """Store a fold's result. The final fit is not stored: it is cheap beside the folds."""
        if isinstance(result, FoldResult):
            stream = io.BytesIO()
            np.savez(stream, **result._asdict())
            write_atomic(self._path(task), stream.getvalue(), private=True)

    def _path(self, task: Task) -> Path:
        name = self._study.copy()
        name.update(repr(task).encode())
        return self._folder / f"{name.hexdigest()}.npz"
