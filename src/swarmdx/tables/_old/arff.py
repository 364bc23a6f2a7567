"""Weka's ARFF files, including ones that Weka itself would refuse."""

import re

from swarmdx.errors import InputError
from swarmdx.tables._old.limits import check_shape
from swarmdx.tables._old.schema import Reading
from swarmdx.tables._old.table import Grid, Row

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_FIELD = re.compile(rf",\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*)")


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment declares a relation."""
    return re.match(r"(?:\s|%[^\n]*+)*+@relation\b", text, re.IGNORECASE) is not None


def read_arff(text: str, encoding: str) -> Grid:
    """The attributes' names as the first row, then the data. Types are left to the shared reader."""
    grid = Grid([()], [1], Reading(encoding=encoding, header="1"))
    check_shape(text.count("\n"), 1)
    names, in_data = [], False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("%"):
            continue
        if in_data:
            grid.rows.append(_data_row(line, number, grid))
            grid.lines.append(number)
        elif attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
        elif line.lower().startswith("@data"):
            grid.rows[0], in_data = tuple(names), True
    grid.numeric = range(len(names))
    return grid


def _data_row(line: str, number: int, grid: Grid) -> Row:
    if line.startswith("{"):
        raise InputError(f"Line {number} is in ARFF's sparse form. Save the table as dense ARFF or as CSV.")
    fields = [field.strip() for field in _FIELD.findall("," + line.rstrip(", \t"))]
    width = len(grid.rows[0])
    if len(fields) == 1 < width:  # Weka also takes spaces and tabs as separators
        fields = re.findall(rf"{_QUOTED}|\S+", line)
    # ARFF writes a missing value as "?", so an empty field can only be a doubled comma.
    if len(fields) > width and len(fields) - fields.count("") == width:
        fields = [field for field in fields if field]
        grid.notes.append(
            f"Data row {len(grid.rows)} (line {number} of the file) has a surplus empty field, which was "
            "skipped. Check that its values stand in the right columns."
        )
    if len(fields) != width:
        raise InputError(
            f"Line {number} has {len(fields)} values, but the file declares {width} attributes. "
            "Correct that line."
        )
    return tuple(map(_unquoted, fields))


def _unquoted(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", field[1:-1])
    return field
