"""A file's cells before and after its header is found. Nothing is typed yet."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from swarmdx.errors import InputError
from swarmdx.tables._old.schema import Reading
from swarmdx.tables._old.words import key, listing, number_text, quoted, split_lists

Row = tuple[str, ...]  # unlike lists, tuples of text cost the garbage collector nothing
Rows = list[Row]


@dataclass
class Grid:
    """The rows of a file that are not blank, as text."""

    rows: Rows
    lines: list[int]  # where each row starts in the file, from 1
    reading: Reading
    numeric: Collection[int] = ()  # columns where the file stores numbers as such, so 1.234 is never 1234
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of data rows. A column is an array of text, or of numbers if its source was typed."""

    names: list[str]
    columns: list[np.ndarray]
    rows: np.ndarray  # each row's place among the data rows, from 1
    lines: np.ndarray | None = None
    reading: Reading = field(default_factory=Reading)
    numeric: Collection[int] = ()
    notes: list[str] = field(default_factory=list)
    categorical: frozenset[int] = frozenset()  # columns that the source itself declares to be categories

    def texts(self, index: int) -> list[str]:
        """The cells of one column as text."""
        column = self.columns[index]
        return column.tolist() if column.dtype == object else list(map(number_text, column.tolist()))

    def take(self, chosen: np.ndarray) -> "Table":
        """The rows where `chosen` is true."""
        if chosen.all():
            return self
        return replace(
            self,
            columns=[column[chosen] for column in self.columns],
            rows=self.rows[chosen],
            lines=None if self.lines is None else self.lines[chosen],
        )

    def place(self, position: int) -> str:
        """Where a row is, in words."""
        row = f"row {self.rows[position]}"
        return row if self.lines is None else f"{row} (line {self.lines[position]} of the file)"

    def named(self, name: str) -> int | None:
        """The column of this name, if there is just one. An exact match beats one up to case and spacing."""
        if name in self._by_name:
            return self._by_name[name]
        matches = self._by_key.get(_name_key(name), [])
        return matches[0] if len(matches) == 1 else None

    def find(self, name: str, option: str) -> int:
        """The column that the user gave to `option`, by name or by its number from 1."""
        index = self.named(name)
        if index is not None:
            return index
        number = name.strip()
        if number.isdecimal() and len(number) < 9 and 1 <= int(number) <= len(self.names):
            return int(number) - 1
        raise InputError(f"{option}: the table has no column {quoted(name)}. {self.suggest(name)}")

    def find_all(self, entries: Iterable[str], option: str) -> list[int]:
        """The columns in comma-separated lists, each once."""
        names = split_lists(entries, lambda name: self.named(name) is not None)
        return list(dict.fromkeys(self.find(name, option) for name in names))

    def suggest(self, name: str) -> str:
        """A sentence to help someone who asked for a column that is not there."""
        if self.reading.width is not None:
            return (
                f"It has no header, so its columns go by number, from 1 to {len(self.names)}. "
                "If it does have one, give its line with --header."
            )
        close = [
            self.names[self._by_key[match][0]] for match in get_close_matches(_name_key(name), self._by_key)
        ]
        guess = f"Did you mean {' or '.join(map(quoted, close))}? " if close else ""
        return f"{guess}Its columns are {listing([quoted(name) for name in self.names], 40)}."

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            indices.setdefault(_name_key(name), []).append(index)
        return indices


def _name_key(name: str) -> str:
    return key(name.replace("_", " "))
