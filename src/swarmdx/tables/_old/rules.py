"""The user's options for single columns, matched to a table."""

import re
from dataclasses import dataclass, field

import numpy as np

from swarmdx.errors import InputError
from swarmdx.tables._old.numbers import parse_number
from swarmdx.tables._old.options import TableOptions
from swarmdx.tables._old.table import Table
from swarmdx.tables._old.words import key, quoted

_RANGE = re.compile(r"\s*,?(?P<column>.+?)=(?P<low>[^:=,]*):(?P<high>[^:=,]*)")


@dataclass
class Rules:
    """`--categorical`, `--missing` and `--range`, by the column's index."""

    categorical: set[int]
    missing: dict[int | None, list[str]] = field(default_factory=dict)  # None stands for every column
    ranges: dict[int, tuple[float | None, float | None]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, options: TableOptions) -> "Rules":
        """Resolve the options, refusing any that names no column."""
        rules = cls({*table.categorical, *table.find_all(options.categorical, "--categorical")})
        for entry in options.missing:
            rules._add_missing(table, entry)
        for entry in options.ranges:
            rules._add_ranges(table, entry)
        return rules

    def missing_in(self, index: int) -> tuple[str, ...]:
        """The keys of the values that the user calls missing in one column."""
        return (*self.missing.get(None, ()), *self.missing.get(index, ()))

    def _add_missing(self, table: Table, entry: str) -> None:
        name, _, value = entry.rpartition("=")
        if name and table.named(name) is not None:
            self.missing.setdefault(table.named(name), []).extend(map(key, value.split(",")))
            return
        index = None  # in "a=0,99,b=0" a bare value belongs to the column before it
        for piece in entry.split(","):
            name, _, value = piece.rpartition("=")
            index = table.find(name, "--missing") if name else index
            self.missing.setdefault(index, []).append(key(value))

    def _add_ranges(self, table: Table, entry: str) -> None:
        wrong = InputError(f"--range takes COLUMN=LOW:HIGH, such as age=0:110, not {quoted(entry)}.")
        if _RANGE.sub("", entry).strip():
            raise wrong
        for found in _RANGE.finditer(entry):
            try:
                low, high = (float(end) if end.strip() else None for end in found.group("low", "high"))
            except ValueError:
                raise wrong from None
            ends = [end for end in (low, high) if end is not None]
            if not np.isfinite(ends).all() or ends != sorted(ends):
                raise wrong
            self.ranges[table.find(found["column"], "--range")] = (low, high)


def ruled_out(
    values: np.ndarray, missing: tuple[str, ...], floor: float | None, ceiling: float | None
) -> np.ndarray:
    """Which numbers count as missing: those among `missing`, and those beyond the limits."""
    found = np.zeros(len(values), dtype=bool)
    for number in map(parse_number, missing):
        if number and not (number.censored or number.unit):
            found |= values == number.value
    if floor is not None:
        found |= values < floor
    if ceiling is not None:
        found |= values > ceiling
    return found
