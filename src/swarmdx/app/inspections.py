"""Each study's table as the audit sees it. The file is read once, however often a role changes."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from swarmdx.app.studies import Study
from swarmdx.audit.inspection import Inspection, inspect_table
from swarmdx.errors import InputError
from swarmdx.findings import STOP, Finding
from swarmdx.settings.reading import FileSettings
from swarmdx.tables.sources import open_table
from swarmdx.tables.table import Table

# The options that name columns, and so mean nothing once their column has gone.
_ONE_COLUMN = ("target", "group")
_COLUMN_LISTS = ("drop", "keep", "allow", "categorical", "against", "subgroups")

_one_at_a_time = threading.Lock()  # a second request waits for the first one's result


@dataclass(frozen=True)
class Inspected:
    """`inspection` is None when the file or the settings allow none, and `findings` then say why."""

    inspection: Inspection | None
    findings: tuple[Finding, ...]

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == STOP]


def inspected(study: Study) -> Inspected:
    with _one_at_a_time:
        return _inspect(study.table, study.settings)


def without_lost_columns(study: Study) -> dict[str, Any]:
    """The settings to change so that none names a column that the table no longer has."""
    settings = study.settings
    try:
        with _one_at_a_time:
            table = _table(study.table, settings)
    except InputError:
        return {}
    values: dict[str, Any] = {}
    for name in settings.options().keys() & {*_ONE_COLUMN, *_COLUMN_LISTS}:
        value = getattr(settings, name)
        if name in _COLUMN_LISTS:
            values[name] = tuple(column for column in value if table.named(column) is not None)
        elif value is not None and table.named(value) is None:
            values[name] = None
    return values


def forget_tables() -> None:
    """Keep no deleted patient in memory."""
    _open.cache_clear()
    _inspect.cache_clear()


def _table(path: Path, settings: Any) -> Table:
    """The outcome's name can tell the reader which sheet or line is meant, but seldom needs to."""
    layout = settings.part(FileSettings)
    table = _open(path, layout, None)
    if settings.target is None or table.named(settings.target) is not None:
        return table
    return _open(path, layout, settings.target)


@lru_cache(maxsize=2)
def _open(path: Path, layout: FileSettings, target: str | None) -> Table:
    return open_table(path, layout, target)


@lru_cache(maxsize=8)
def _inspect(path: Path, settings: Any) -> Inspected:
    try:
        inspection = inspect_table(_table(path, settings), settings, against=getattr(settings, "against", ()))
    except InputError as error:
        return Inspected(None, error.findings)
    return Inspected(inspection, inspection.findings)
