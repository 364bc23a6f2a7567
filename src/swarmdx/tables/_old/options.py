"""What the user may say about a table, overriding what the reader would decide."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from swarmdx.errors import InputError

LISTS = ("positive", "negative", "drop", "keep", "allow", "categorical", "missing", "ranges")
SINGLES = ("target", "group", "sheet", "encoding", "header", "separator", "decimal")


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. Every field is optional.

    A column is given by name, or by its number from 1 when no column has that name. A list may be one value,
    a sequence or a comma-separated string; a string is split only if no column or label is spelt that way.
    """

    target: str | int | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    group: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    header: str | None = None  # "none", "3" or "1-3"
    separator: str | None = None  # one character, "tab" or "space"
    decimal: str | None = None  # "." or ","
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # "VALUE" or "COLUMN=VALUE"
    ranges: tuple[str, ...] = ()  # "COLUMN=LOW:HIGH"

    def __post_init__(self) -> None:
        for name in LISTS:
            object.__setattr__(self, name, _as_texts(getattr(self, name)))
        for name in SINGLES:
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        self._check()

    def _check(self) -> None:
        if self.header is not None:
            header_lines(self.header)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.separator not in (None, "tab", "space") and not re.fullmatch(r"[^\r\n\"']", self.separator):
            raise InputError(f"--separator must be one character, 'tab' or 'space', not {self.separator!r}.")


def header_lines(header: str) -> range:
    """The lines, counted from 1, that a `--header` value names."""
    if header.strip().lower() == "none":
        return range(0)
    found = re.fullmatch(r"([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?", header.strip())
    lines = range(int(found[1]), int(found[2] or found[1]) + 1) if found else None
    if not lines:
        raise InputError(
            f"--header must be 'none', a line number such as 3, or lines such as 1-3, not {header!r}."
        )
    return lines


def _as_texts(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(text for text in map(str, values) if text.strip())
